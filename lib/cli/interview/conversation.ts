import { dirname } from "node:path";
import { shownPath } from "../../files/shown_path.ts";
import { parseAnswers } from "../../interview/answers/answers.ts";
import { SLOW_CHECK } from "../../interview/answers/doubts.ts";
import { describeNextSteps, describeProposal } from "../../interview/describe_interview.ts";
import { ANSWERS, type Consent, type Interview, seenIn } from "../../interview/interview.ts";
import { interviewFlow } from "../../interview/interview_flow.ts";
import { awaitsDraft } from "../../interview/model_draft.ts";
import { cleanableRecords } from "../../interview/patch/earlier_runs.ts";
import { type InterviewPatch, planPatch } from "../../interview/patch/plan_patch.ts";
import { tryGates } from "../../loop/try_gates.ts";
import { projectSecrets } from "../../secrets/find_secrets.ts";
import { command } from "../../session/command_line.ts";
import { SessionFiles } from "../../session/folder/session_files.ts";
import { play, savedSession } from "../../session/play.ts";
import { paragraph } from "../../text/document.ts";
import { duration } from "../../text/phrases.ts";
import type { Invocation, Output } from "../command.ts";
import { advance, playAsAsked, playOptions } from "../session/advance.ts";
import { resumeLine, sessionOutput } from "../session/session_output.ts";
import { askOne, askYes, remark, steered } from "../terminal/ask.ts";
import { print } from "../terminal/print.ts";
import { draw } from "../terminal/screen.ts";
import { askAll, askStageAgain, type InterviewFiles, stoppedAt } from "./questioning.ts";
import { withSettling } from "./settle.ts";
import { type Stage, STAGES } from "./stages.ts";

const SLOW_GATE_MILLISECONDS = 120_000;

type Next = Stage | "try" | "write" | "later";

/** The interview on a terminal: the questions, the confirmation, and a trial of the new gate. */
export async function converse(invocation: Invocation, folder: string): Promise<Output> {
  const files = new SessionFiles(folder, true);
  const { settings } = savedSession(folder, interviewFlow()).open();
  const { file } = settings;
  const isDrafting = awaitsDraft(files, settings);
  const played = await playAsAsked(invocation, folder, isDrafting ? "step" : "read");
  const { state } = played;
  if (awaitsDraft(files, settings)) return sessionOutput(invocation, played);
  if (state.status === "done") return await advance(invocation, folder);
  // Nobody has seen a model's commands yet, so --yes cannot stand for them.
  const yes = invocation.has("yes") && !isDrafting;
  const unanswered = state.waiting.some(({ reply }) => reply.endsWith(ANSWERS));
  const interview = {
    file,
    files,
    secrets: await projectSecrets(Deno.cwd()),
    form: settings.draft,
  };
  if (unanswered || stoppedAt(files)) await askAll(interview);

  const consent = await confirmation(invocation, { ...interview, yes });
  if (!consent) return leftForLater(invocation, folder);
  const patched = await play(
    savedSession(folder, interviewFlow(consent)),
    {
      ...playOptions(invocation, "run"),
      onEvent: (it) => it.type === "notice" && remark(it.message),
    },
  );
  const result = patched.state.result as Required<Interview>;
  remark(result.applied.changed ? `Patched ${file}.` : `${file} needed no change.`, "step");
  print(Deno.stdout, "\n");
  return sessionOutput(invocation, { ...patched, document: describeNextSteps(result) });
}

/** Shows the proposal until the person agrees to the very diff on the screen, or leaves. */
async function confirmation(
  invocation: Invocation,
  { yes, ...interview }: InterviewFiles & { yes: boolean },
): Promise<Consent | undefined> {
  const { file, files } = interview;
  const consent = { yes: true, force: invocation.has("force"), settled: {} };
  const answers = () => parseAnswers(files.read(ANSWERS), files.shown(ANSWERS));
  const plan = () => planPatch(file, answers(), { ...consent, seen: seenIn(files, file) });
  while (true) {
    const proposed = await withSettling(invocation, { ...consent, plan });
    print(Deno.stdout, "\n");
    draw(Deno.stdout, describeProposal({ file, answers: answers(), proposed }));
    if (invocation.has("dry-run")) return;
    if (yes) return consent;

    let next = await nextFor(proposed, "try");
    while (next === "try") {
      await tryGate(proposed, invocation.signal);
      next = await nextFor(proposed, "write");
    }
    if (next === "later") return;
    if (next !== "write") {
      await askStageAgain(next, interview);
      consent.settled = {};
      continue;
    }
    const cleanRecords = await askToClean(dirname(file));
    const { before, after } = await withSettling(invocation, { ...consent, plan });
    if (before === proposed.before && after === proposed.after) return { ...consent, cleanRecords };
    remark(`${file} or the answers changed in the meantime, so here is the new diff.`, "warn");
  }
}

async function nextFor({ file, changed }: InterviewPatch, usual: Next): Promise<Next> {
  const question = changed ? `Write this into ${shownPath(file)}?` : "There is nothing to write.";
  const write = changed
    ? { label: "Write it", hint: "the objective gate becomes binding" }
    : { label: "Finish" };
  let next: Next = STAGES[0]!;
  await steered(async () => {
    next = await askOne<Next>(question, [
      {
        value: "try",
        label: "Try the objective gate first",
        hint: "it runs the checks here, once",
      },
      { value: "write", ...write },
      ...STAGES.map((stage) => ({ value: stage, label: `Revise ${stage.title}` })),
      { value: "later", label: "Not now", hint: "the answers are saved" },
    ], usual);
  }, { maySkip: false });
  return next;
}

function leftForLater(invocation: Invocation, folder: string): Output {
  const run = command(resumeLine(invocation, folder));
  const blocks = [paragraph("The script is unchanged, and your answers are saved. To go on:"), run];
  return { json: null, blocks, exitCode: invocation.has("dry-run") ? 0 : 3 };
}

async function askToClean(dir: string): Promise<boolean> {
  return cleanableRecords(dir).length > 0 &&
    await askYes("Also delete the records of earlier runs, in working-records/?", false);
}

async function tryGate({ file, after }: InterviewPatch, signal: AbortSignal): Promise<void> {
  remark("Running verify_objective…", "step");
  const started = performance.now();
  const [gate] = await tryGates(file, { only: "verify_objective", source: after, signal });
  const took = performance.now() - started;
  if (took > SLOW_GATE_MILLISECONDS) remark(`It took ${duration(took)}. ${SLOW_CHECK}`, "warn");
  if (!gate!.passed) {
    return remark(`It fails for now. See that the cause is work to be done:\n${gate!.feedback}`);
  }
  remark(
    "It passes before any work is done. Either the objective is already met, or the checks are " +
      "too weak to tell, and the agent will have to add a test that fails without its work.",
    "warn",
  );
}
