import type { Answers } from "../../interview/answers/answers.ts";
import { briefOf } from "../../interview/brief.ts";
import { createInterview, givenAnswers, withBrief } from "../../interview/create_interview.ts";
import { describeProposal } from "../../interview/describe_interview.ts";
import { planPatch } from "../../interview/mod.ts";
import { LOOP_SH } from "../../loop_script/paths.ts";
import { paragraph } from "../../text/document.ts";
import type { Invocation, Output } from "../command.ts";
import { advance, startOptions } from "../session/advance.ts";
import { sourcesOf } from "../session/locate.ts";

/** `riffloop interview` */
export async function interview(invocation: Invocation): Promise<Output> {
  const file = invocation.value("file") ?? LOOP_SH;
  const [answers, objective, draft] = ["answers", "objective", "draft"].map(invocation.value);
  const from = sourcesOf(invocation);
  if (answers && !objective && !draft && invocation.has("dry-run")) {
    const given = withBrief(givenAnswers(".", answers), await briefOf(Deno.cwd(), { from }));
    return await dryRun(invocation, { file, answers: given.answers });
  }
  const request = { file, answers, from, objective, draft };
  return await runInterview(invocation, await createInterview(request, startOptions(invocation)));
}

/** Runs an interview: as a conversation on a terminal, and from its files anywhere else. */
export async function runInterview(invocation: Invocation, folder: string): Promise<Output> {
  if (!invocation.interactive || invocation.has("start-only")) {
    return await advance(invocation, folder);
  }
  const { converse } = await import("../interview/conversation.ts");
  return await converse(invocation, folder);
}

async function dryRun(
  invocation: Invocation,
  given: { file: string; answers: Answers },
): Promise<Output> {
  const proposed = await planPatch(given.file, given.answers, { force: invocation.has("force") });
  const { changed, notes, diff } = proposed;
  return {
    json: { file: given.file, changed, written: false, notes, diff },
    blocks: [...describeProposal({ ...given, proposed }), paragraph("Nothing was written.")],
  };
}
