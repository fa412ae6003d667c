import {
  type Conflict,
  type ConflictSide,
  PatchConflict,
} from "../../loop_script/patch/patch_conflict.ts";
import { type Block, heading, paragraph } from "../../text/document.ts";
import type { Invocation } from "../command.ts";
import { drawAhead } from "../terminal/confirm.ts";
import { print, streamOf } from "../terminal/print.ts";

/** Plans a patch. A person who is there to be asked settles each conflict, and `settled` gets their choice. */
export async function withSettling<Plan>(
  invocation: Invocation,
  { settled, plan }: { settled: Record<string, ConflictSide>; plan(): Promise<Plan> },
): Promise<Plan> {
  while (true) {
    try {
      return await plan();
    } catch (error) {
      const isAskable = invocation.interactive && !invocation.has("yes");
      if (!(error instanceof PatchConflict && isAskable)) throw error;
      for (const conflict of error.conflicts) {
        print(streamOf(invocation), "\n");
        drawAhead(invocation, describeConflict(conflict));
        settled[conflict.id] = await askSide(conflict);
      }
    }
  }
}

function describeConflict({ symbol, mine, answers }: Conflict): Block[] {
  const side = (who: string, code: string): Block[] =>
    code
      ? [paragraph(`${who}:`), { verbatim: code }]
      : [paragraph(`${who}: nothing, as it is deleted.`)];
  return [
    heading(2, `A conflict in ${symbol}`),
    ...side("Your edit", mine),
    ...side("What would be written", answers),
  ];
}

async function askSide({ isItem, answers }: Conflict): Promise<ConflictSide> {
  const { askOne } = await import("../terminal/ask.ts");
  return await askOne<ConflictSide>("Which is to stand?", [
    { value: "mine", label: "My edit" },
    { value: "answers", label: "The new version", hint: "a backup is kept" },
    ...isItem && answers ? [{ value: "both" as const, label: "Both" }] : [],
  ]);
}
