import type { SearchPlace } from "./find_program.ts";
import type { Confiner } from "./spawn.ts";

/** This system's way to confine programs, or else why it has none. */
export type Confinement = { confiner: Confiner } | { confiner?: never; whyNot: string };

/** Finds out whether programs are confined here, given `LOOP_SANDBOX`. A confiner holds nothing until it is used. */
export async function confinementUnder(
  setting?: string,
  place: SearchPlace = {},
): Promise<Confinement> {
  if (setting === "0") return { whyNot: "LOOP_SANDBOX is 0" };
  try {
    const confiner = Deno.build.os === "darwin"
      ? await (await import("./sandbox_exec.ts")).openSandboxExec(place)
      : new (await import("./landlock.ts")).Landlock();
    return { confiner };
  } catch (error) {
    return { whyNot: (error as Error).message };
  }
}
