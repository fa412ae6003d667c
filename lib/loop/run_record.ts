import { join } from "node:path";
import { exists } from "../files/exists.ts";
import { jsonLinesIn } from "../files/json.ts";
import { LIMITS } from "../files/limits.ts";
import { readText } from "../files/read_text.ts";
import { z } from "../files/zod.ts";
import { RECORDS } from "../loop_script/paths.ts";

const step = { cycle: z.number(), phase: z.string(), seconds: z.number(), outcome: z.string() };

const entrySchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("start"), time: z.string(), agent: z.string(), resumed: z.boolean() }),
  z.object({
    type: z.literal("call"),
    ...step,
    task: z.string().nullable(),
    title: z.string().nullable(),
    tokens: z.object({ input: z.number(), output: z.number() }).nullable(),
    cost: z.number().nullable(),
  }),
  z.object({ type: z.literal("gate"), ...step, reason: z.string() }),
  z.object({ type: z.literal("end"), exit: z.number(), reason: z.string(), detail: z.string() }),
]);

/** One line of the record that loop.sh keeps. */
export type RecordEntry = z.output<typeof entrySchema>;

/** The record of the latest run, together with the runs that it resumed. */
export function readRunRecord(dir: string): RecordEntry[] {
  const path = join(dir, RECORDS, "loop.jsonl");
  if (!exists(path)) return [];
  // A line may be half written, by a loop that is running or one that was killed.
  const entries = jsonLinesIn(readText(path, { limit: LIMITS.report }), entrySchema);
  const fresh = entries.findLastIndex((entry) => entry.type === "start" && !entry.resumed);
  return entries.slice(Math.max(fresh, 0));
}
