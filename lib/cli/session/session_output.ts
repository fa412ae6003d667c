import { basename } from "node:path";
import { LIMITS } from "../../files/limits.ts";
import { readOptionalText } from "../../files/read_text.ts";
import { BUILT_IN_FLOWS } from "../../project/sessions.ts";
import { command, runLine } from "../../session/command_line.ts";
import type { Played } from "../../session/play.ts";
import { describeFailure, describeStale } from "../../session/report.ts";
import type { SessionState, Waiting } from "../../session/session_state.ts";
import { type Block, paragraph } from "../../text/document.ts";
import type { Invocation, Output } from "../command.ts";

/** The exit code for each status. */
export const EXIT_CODES = { running: 0, done: 0, failed: 1, waiting: 3 } as const;

/** What a command that advanced a session prints: its report if it ended, else what comes next. */
export function sessionOutput(invocation: Invocation, { state, document }: Played): Output {
  const { status, kind } = state;
  const saved = paragraph({ quiet: `Saved in ${state.session}/` });
  const ended = status === "done" || status === "failed";
  // An ended session prints its report, which already has the warnings.
  if (!ended) state.warnings.forEach((warning) => invocation.progress.say(warning));
  if (state.error) invocation.progress.say(state.error);
  const soFar = kind === "interview" && isConfirming(state)
    ? document
    : [...state.failures.flatMap(describeFailure), ...describeStale(state)];
  const blocks = ended ? [...document, saved] : [...soFar, ...describeHowToGoOn(invocation, state)];
  return { json: state, blocks, exitCode: EXIT_CODES[status] };
}

/** The command that carries on with a session, keeping a `--force` that was given. */
export function resumeLine(invocation: Invocation, session: string): string {
  return runLine(session, ...invocation.has("force") ? ["--force"] : []);
}

/** What a person does next with a session that has not ended. */
export function describeHowToGoOn(invocation: Invocation, state: SessionState): Block[] {
  const { session, status, kind, waiting } = state;
  if (status === "done" || status === "failed") return [];
  if (!Object.hasOwn(BUILT_IN_FLOWS, kind)) {
    const rerun = paragraph("To go on, run the script that defines this flow.");
    return [...status === "waiting" ? describeWaiting(state) : [], rerun];
  }
  const run = resumeLine(invocation, session);
  if (status === "running") return [paragraph("The session has more to do:"), command(run)];
  if (awaitsReplies(state)) {
    const pasting = [
      paragraph("Or have it wait while you paste each reply:"),
      command(`${run} --wait`),
    ];
    return [...describeWaiting(state), paragraph("Then:"), command(run), ...pasting];
  }
  if (isConfirming(state)) {
    return [paragraph("Nothing has been changed yet. To go ahead:"), command(`${run} --yes`)];
  }
  const form = { verbatim: waiting[0]!.reply };
  return [paragraph("Fill in, or revise, the answers in:"), form, paragraph("Then:"), command(run)];
}

/** The prompts for a person to answer, and where each reply goes. */
export function describeWaiting({ waiting }: SessionState): Block[] {
  return [
    paragraph(
      "Waiting for you. Read the prompt, and save your answer, or any model's, in the reply file:",
    ),
    ...byPrompt(waiting).map(({ prompt, replies }) => (
      { verbatim: [`prompt  ${prompt}`, ...replies.map((it) => `reply   ${it}`)].join("\n") }
    )),
  ];
}

/** Each prompt once, with the files for all the replies to it. */
export function byPrompt(
  waiting: Waiting[],
): { prompt: string; text: string; replies: string[] }[] {
  const textOf = ({ prompt }: Waiting): string =>
    readOptionalText(prompt, { limit: LIMITS.report }) ?? prompt;
  return [...Map.groupBy(waiting, textOf)].map(([text, same]) => (
    { prompt: same[0]!.prompt, text, replies: same.map(({ reply }) => reply) }
  ));
}

/** Whether a session waits for a manual engine's replies, and not for a form or a confirmation. */
export function awaitsReplies(state: SessionState): boolean {
  return state.status === "waiting" && (state.kind !== "interview" || isDrafting(state));
}

function isConfirming({ waiting }: SessionState): boolean {
  return waiting.some(({ prompt }) => basename(prompt).startsWith("confirm-"));
}

function isDrafting({ waiting }: SessionState): boolean {
  return waiting.some(({ prompt }) => basename(prompt).startsWith("draft."));
}
