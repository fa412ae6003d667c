import { resolve } from "node:path";
import { InputError } from "../errors.ts";
import { readOptionalText } from "../files/read_text.ts";
import { shownPath } from "../files/shown_path.ts";
import * as z from "../files/zod.ts";
import { PatchConflict } from "../loop_script/patch/patch_conflict.ts";
import { secretMaskerFor } from "../secrets/find_secrets.ts";
import { type BuiltInContext, type BuiltInFlow, SessionFailure } from "../session/built_in_flow.ts";
import { runLine } from "../session/command_line.ts";
import { fingerprint } from "../text/fingerprint.ts";
import { toMarkdown } from "../text/markdown.ts";
import { type Answers, parseAnswers } from "./answers/answers.ts";
import { describeInterview, describeProposal } from "./describe_interview.ts";
import {
  ANSWERS,
  APPLIED,
  appliedSchema,
  changeSchema,
  type Consent,
  type Interview,
  type InterviewSettings,
  interviewSettings,
  type ScriptChange,
  SEEN,
  seenIn,
  seenText,
} from "./interview.ts";
import { applyPatch } from "./mod.ts";
import { awaitsDraft, draftAnswers } from "./model_draft.ts";
import type { InterviewPatch } from "./patch/plan_patch.ts";

/** A change is noted first: a run killed just after patching would find nothing left to report. */
const UNDER_WAY = "applying.json";
const underWaySchema = z.object({
  answers: z.string(),
  after: z.string(),
  change: changeSchema,
});

/** The change that awaits a confirmation, so that reading the session shows it without planning it. */
const PROPOSED = "proposed.json";
const proposedSchema = z.object({ name: z.string(), change: changeSchema });

type InterviewContext = BuiltInContext<InterviewSettings>;

/** Waits for answers and then for a confirmation, and writes the answers into the script once. */
export function interviewFlow(consent: Consent = {}): BuiltInFlow<InterviewSettings, Interview> {
  return {
    kind: "interview",
    settings: interviewSettings,

    async play(context) {
      const { files, settings } = context;
      const interview: Interview = { file: settings.file };
      context.show(() => describeInterview(interview, settings.from));

      const isDrafting = awaitsDraft(files, settings);
      if (isDrafting) await draftAnswers(context);
      const answers = answersGiven(context, consent);
      if (!answers) return await context.pause({ prompt: ANSWERS, reply: ANSWERS });
      interview.answers = answers;

      const history = files.readJson(APPLIED, appliedSchema) ?? [];
      const given = fingerprint(answers);
      if (history.at(-1)?.answers !== given) {
        const plan = (): Promise<InterviewPatch> => planFor(context, answers, consent);
        const script = scriptFingerprint(context);
        // A confirmation is good for these answers and this script, this once.
        const name = `confirm-${history.length + 1}-${fingerprint([given, script]).slice(0, 6)}`;
        const begun = files.readJson(UNDER_WAY, underWaySchema);
        const isWritten = begun?.answers === given && begun.after === script;
        // Nobody has seen the commands of a fresh draft, so no earlier yes covers them.
        if (isDrafting && consent.yes) {
          context.warn("--yes does not cover a draft that you have not seen.");
        }
        if ((!consent.yes || isDrafting) && !isWritten) {
          await confirm(context, { name, interview, plan });
        }
        if (context.reading) return await context.pause();

        const patch = await plan();
        const after = fingerprint(patch.after);
        const change = begun?.after === after
          ? begun.change
          : await portable(patch, { ...context, answers });
        files.writeJson(UNDER_WAY, { answers: given, after, change });
        await apply(context, patch, consent);
        if (files.has(SEEN)) files.write(SEEN, seenText(answers, patch.file));
        history.push({ at: new Date().toISOString(), answers: given, change });
        files.writeJson(APPLIED, history);
      }
      [UNDER_WAY, PROPOSED].forEach((file) => files.remove(file));
      interview.applied = history.at(-1)!.change;
      return interview;
    },
  };
}

/** The answers, or nothing while they are still for a person to fill in. */
function answersGiven(
  { files, settings, ...context }: InterviewContext,
  { yes }: Consent,
): Answers | undefined {
  if (!files.has(ANSWERS)) return;
  const text = files.read(ANSWERS);
  const untouched = fingerprint(text) === settings.draft && !files.has(APPLIED);
  try {
    const answers = parseAnswers(text, files.shown(ANSWERS));
    if (!untouched || yes) return answers;
    context.warn(
      `answers.yaml is filled in, from ${settings.file} as it stands. Edit it, or keep it with --yes.`,
    );
  } catch (error) {
    if (!(error instanceof InputError) || !(untouched || context.reading)) throw error;
    if (!untouched) context.warn(error.message);
  }
}

function scriptFingerprint({ dir, settings }: InterviewContext): string {
  return fingerprint(readOptionalText(resolve(dir, settings.file), { verbatim: true }) ?? "");
}

async function planFor(
  context: InterviewContext,
  answers: Answers,
  consent: Consent,
): Promise<InterviewPatch> {
  const { dir, settings, files } = context;
  // Loaded only here: the bash parser is slow to load, and reading a session never needs it.
  const { planPatch } = await import("./patch/plan_patch.ts");
  const options = { ...consent, seen: seenIn(files, resolve(dir, settings.file)) };
  return await planPatch(resolve(dir, settings.file), answers, options).catch((error) => {
    if (!(error instanceof PatchConflict)) throw error;
    const ways = `The answers are in ${files.shown(ANSWERS)}. On a terminal, ${
      runLine(context.name)
    } lets you choose. To overwrite your edits:`;
    const force = runLine(context.name, "--force", "--yes");
    throw new PatchConflict(`${error.message}\n${ways}\n  ${force}`, error.diff, error.conflicts);
  });
}

async function confirm(
  context: InterviewContext,
  { name, interview, plan }: {
    name: string;
    interview: Interview;
    plan(): Promise<InterviewPatch>;
  },
): Promise<void> {
  const saved = context.files.readJson(PROPOSED, proposedSchema);
  if (saved?.name === name) interview.proposed = saved.change;
  const render = async (dir: string): Promise<string> => {
    interview.proposed = await portable(await plan(), { dir, answers: interview.answers! });
    context.files.writeJson(PROPOSED, { name, change: interview.proposed });
    const request = { paragraph: 'To go ahead, reply "yes". To revise, edit answers.yaml.' };
    return toMarkdown([...describeProposal(interview), request]);
  };
  const reply = await context.ask(name, { engine: "manual", prompt: { inputs: name, render } });
  if (/^(y|yes|proceed)[.!]?$/i.test(reply)) return;
  throw new SessionFailure(
    `${interview.file} was left alone, because calls/${name}.reply.md does not say "yes". ` +
      "Revise answers.yaml, or change that reply.",
  );
}

async function apply(
  { say }: InterviewContext,
  patch: InterviewPatch,
  consent: Consent,
): Promise<void> {
  const { backup, notes } = await applyPatch(patch, consent);
  if (backup) say(`The old script is kept as ${shownPath(backup)}`);
  notes.forEach(say);
}

/** A patch as a session saves it: with no secret, and with paths from the project folder. */
function portable(
  { changed, diff, notes, script }: InterviewPatch,
  { dir, answers }: { dir: string; answers: Answers },
): Promise<ScriptChange> {
  const local = (text: string): string =>
    shownPath(dir) === "." ? text : text.replaceAll(`${shownPath(dir)}/`, "");
  const differs = fingerprint(script) !== fingerprint({ answers, own: [] });
  return secretMaskerFor(dir)({
    ...{ changed, notes: notes.map(local), diff: diff.replace(/^.*\n.*/, local) },
    ...differs && { script },
  });
}
