import * as z from "../files/zod.ts";
import { headOf } from "../git/repository.ts";

/** The shape of a `Moment`. */
export const momentSchema = z.object({ date: z.string(), commit: z.string().optional() });

/** The day on which something was done, and the commit that the project was at, if it had one. */
export type Moment = z.output<typeof momentSchema>;

/** The present moment for the project in `dir`. */
export async function momentIn(dir: string): Promise<Moment> {
  const commit = await headOf(dir);
  return { date: Temporal.Now.plainDateISO().toString(), ...commit && { commit } };
}
