import { dirname } from "node:path";
import * as z from "../../files/zod.ts";
import { type Answers, parseAnswers } from "../../interview/answers/answers.ts";
import { SLOW_CHECK } from "../../interview/answers/doubts.ts";
import { describeNextSteps, describeProposal } from "../../interview/describe_interview.ts";
import { ANSWERS, type Consent, type Interview } from "../../interview/interview.ts";
import { interviewFlow } from "../../interview/interview_flow.ts";
import { awaitsDraft } from "../../interview/model_draft.ts";
import { readPartialAnswers, savePartialAnswers } from "../../interview/partial_answers.ts";
import { planPatch } from "../../interview/patch/plan_patch.ts";
import { cleanableRecords } from "../../interview/patch/earlier_runs.ts";
import { tryGates } from "../../loop/try_gates.ts";
import type { Patch } from "../../loop_script/patch/patch.ts";
import { PatchConflict } from "../../loop_script/patch/patch_conflict.ts";
import { projectSecrets } from "../../secrets/find_secrets.ts";
import type { Secrets } from "../../secrets/secrets.ts";
import { command } from "../../session/command_line.ts";
import { refuseKnown } from "../../session/folder/private_context.ts";
import { SessionFiles } from "../../session/folder/session_files.ts";
import { play, savedSession } from "../../session/play.ts";
import { paragraph } from "../../text/document.ts";
import { duration } from "../../text/phrases.ts";
import type { Invocation, Output } from "../command.ts";
import { advance, playAsAsked, playOptions } from "../session/advance.ts";
import { resumeLine, sessionOutput } from "../session/session_output.ts";
import { askOne, askYes, remark } from "../terminal/ask.ts";
import { print } from "../terminal/print.ts";
import { draw } from "../terminal/screen.ts";
import { type Stage, STAGES } from "./stages.ts";

const PROGRESS = "stage.json";
const SLOW_GATE_MILLISECONDS = 120_000;

/** The script, the session that holds the answers for it, and what no answer may hold. */
type InterviewFiles = { file: string; files: SessionFiles; secrets: Secrets };

type Next = Stage | "proceed" | "later";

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
  const from = files.readJson(PROGRESS, z.object({ stage: z.number() }))?.stage;
  const secrets = await projectSecrets(Deno.cwd());
  if (from || unanswered) await runStages({ file, files, secrets }, from ?? 1);

  const consent = await confirmation(invocation, { file, files, secrets, yes });
  if (!consent) return leftForLater(invocation, folder);
  const patched = await play(
    savedSession(folder, interviewFlow(consent)),
    {
      ...playOptions(invocation, "run"),
      onEvent: (it) => it.type === "notice" && remark(it.message),
    },
  );
  const { applied } = patched.state.result as Required<Interview>;
  remark(applied.changed ? `Patched ${file}.` : `${file} needed no change.`, "step");
  if (!yes && await askYes("Run the objective gate once, to see where it stands?")) {
    await tryGate(file, invocation.signal);
  }
  print(Deno.stdout, "\n");
  const document = describeNextSteps(file);
  return sessionOutput(invocation, { ...patched, document });
}

/** Notes each stage as it begins, so that an interview that is stopped skips no question. */
async function runStages({ file, files, secrets }: InterviewFiles, from: number): Promise<void> {
  for (const stage of STAGES.slice(from - 1)) {
    files.writeJson(PROGRESS, { stage: STAGES.indexOf(stage) + 1 });
    await runStage(stage, { file, files, secrets });
  }
  files.remove(PROGRESS);
}

async function runStage(
  { title, ask }: Stage,
  { file, files, secrets }: InterviewFiles,
): Promise<void> {
  const draft = readPartialAnswers(files);
  remark(title, "step");
  await ask({
    file,
    draft,
    save(answers) {
      refuseKnown(answers, { secrets, action: "take that answer" });
      savePartialAnswers(files, Object.assign(draft, answers));
    },
  });
}

/** Shows the proposal until the person agrees to the very diff on the screen, or leaves. */
async function confirmation(
  invocation: Invocation,
  { file, files, secrets, yes }: InterviewFiles & { yes: boolean },
): Promise<Consent | undefined> {
  while (true) {
    const { force, ...shown } = await proposalFor(file, files);
    print(Deno.stdout, "\n");
    draw(Deno.stdout, describeProposal(shown));
    if (invocation.has("dry-run")) return;
    if (yes) return { yes: true, force: invocation.has("force") };

    const next = await nextFor(invocation, { file, force });
    if (next === "later") return;
    if (next !== "proceed") {
      await runStage(next, { file, files, secrets });
      continue;
    }
    const cleanRecords = await askToClean(dirname(file));
    const { proposed } = await proposalFor(file, files);
    if (proposed.diff === shown.proposed.diff) return { yes: true, force, cleanRecords };
    remark(`${file} or the answers changed in the meantime, so here is the new diff.`, "warn");
  }
}

/** The answers and their patch. `force` says that it overwrites a hand edit. */
async function proposalFor(
  file: string,
  files: SessionFiles,
): Promise<{ file: string; answers: Answers; proposed: Patch; force: boolean }> {
  const answers = parseAnswers(files.read(ANSWERS), files.shown(ANSWERS));
  try {
    return { file, answers, proposed: await planPatch(file, answers), force: false };
  } catch (error) {
    if (!(error instanceof PatchConflict)) throw error;
    const proposed = await planPatch(file, answers, { force: true });
    return { file, answers, proposed, force: true };
  }
}

async function nextFor(
  invocation: Invocation,
  { file, force }: { file: string; force: boolean },
): Promise<Next> {
  const needsPermission = force && !invocation.has("force");
  const proceed = needsPermission
    ? { label: "Overwrite my edits", hint: "a backup is kept" }
    : { label: "Proceed", hint: "the objective gate becomes binding" };
  const question = needsPermission
    ? `This conflicts with your own edits to ${file}.`
    : `Write this into ${file}?`;
  return await askOne<Next>(question, [
    { value: "proceed", ...proceed },
    ...STAGES.map((stage) => ({ value: stage, label: `Revise ${stage.title}` })),
    { value: "later", label: "Not now", hint: "the answers are saved" },
  ], needsPermission ? "later" : "proceed");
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

async function tryGate(file: string, signal: AbortSignal): Promise<void> {
  const started = performance.now();
  const [gate] = await tryGates(file, { only: "verify_objective", signal });
  const took = performance.now() - started;
  if (took > SLOW_GATE_MILLISECONDS) remark(`It took ${duration(took)}. ${SLOW_CHECK}`, "warn");
  if (!gate!.passed) return remark(`It fails for now, as it should:\n${gate!.feedback}`);
  remark(
    "It passes before any work is done. Either the objective is already met, or the checks are " +
      "too weak to tell. To tighten them, run the interview again.",
    "warn",
  );
}
