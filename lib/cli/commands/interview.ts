import type { Answers } from "../../interview/answers/answers.ts";
import { createInterview, givenAnswers } from "../../interview/create_interview.ts";
import { describeProposal } from "../../interview/describe_interview.ts";
import { planPatch } from "../../interview/mod.ts";
import { LOOP_SH } from "../../loop_script/paths.ts";
import { paragraph } from "../../text/document.ts";
import { advance, startOptions } from "../session/advance.ts";
import { sourceOf } from "../session/locate.ts";
import type { Invocation, Output } from "../command.ts";

/** `riffloop interview` */
export async function interview(call: Invocation): Promise<Output> {
  const file = call.value("file") ?? LOOP_SH;
  const [answers, objective, draft] = ["answers", "objective", "draft"].map(call.value);
  if (answers && !objective && !draft && call.has("dry-run")) {
    return await dryRun(call, { file, answers: givenAnswers(".", answers).answers });
  }
  const request = { file, answers, from: sourceOf(call), objective, draft };
  return await runInterview(call, await createInterview(request, startOptions(call)));
}

/** Runs an interview: as a conversation on a terminal, and from its files anywhere else. */
export async function runInterview(call: Invocation, folder: string): Promise<Output> {
  if (!call.interactive || call.has("start-only")) return await advance(call, folder);
  const { converse } = await import("../interview/conversation.ts");
  return await converse(call, folder);
}

async function dryRun(
  call: Invocation,
  given: { file: string; answers: Answers },
): Promise<Output> {
  const proposed = await planPatch(given.file, given.answers, { force: call.has("force") });
  const { changed, notes, diff } = proposed;
  return {
    json: { file: given.file, changed, written: false, notes, diff },
    blocks: [...describeProposal({ ...given, proposed }), paragraph("Nothing was written.")],
  };
}
