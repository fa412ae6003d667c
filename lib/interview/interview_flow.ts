import { resolve } from "node:path";
import { InputError } from "../errors.ts";
import { exists } from "../files/exists.ts";
import { readText } from "../files/read_text.ts";
import { shownPath } from "../files/shown_path.ts";
import * as z from "../files/zod.ts";
import type { Patch } from "../loop_script/patch/patch.ts";
import { PatchConflict } from "../loop_script/patch/patch_conflict.ts";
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
  type Change,
  changeSchema,
  type Consent,
  type Interview,
  type InterviewSettings,
  interviewSettings,
} from "./interview.ts";
import { applyPatch } from "./mod.ts";
import { awaitsDraft, draftAnswers } from "./model_draft.ts";

/** A change is noted first: a run killed just after patching would find nothing left to report. */
const UNDER_WAY = "applying.json";
const underWaySchema = z.object({
  answers: z.string(),
  after: z.string(),
  change: changeSchema,
});

type Context = BuiltInContext<InterviewSettings>;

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
        const plan = (): Promise<Patch> => planFor(context, answers, consent);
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
        const change = begun?.after === after ? begun.change : portable(patch, context.dir);
        files.writeJson(UNDER_WAY, { answers: given, after, change });
        await apply(context, patch, consent);
        history.push({ at: new Date().toISOString(), answers: given, change });
        files.writeJson(APPLIED, history);
      }
      files.remove(UNDER_WAY);
      interview.applied = history.at(-1)!.change;
      return interview;
    },
  };
}

/** The answers, or nothing while they are still for a person to fill in. */
function answersGiven(
  { files, settings, ...context }: Context,
  { yes }: Consent,
): Answers | undefined {
  if (!files.has(ANSWERS)) return;
  const text = files.read(ANSWERS);
  const untouched = fingerprint(text) === settings.draft && !files.has(APPLIED);
  try {
    const answers = parseAnswers(text, files.shown(ANSWERS));
    if (!untouched || yes) return answers;
    context.warn(
      "answers.yaml holds the last interview's answers. Edit it, or keep them with --yes.",
    );
  } catch (error) {
    if (!(error instanceof InputError) || !(untouched || context.reading)) throw error;
    if (!untouched) context.warn(error.message);
  }
}

function scriptFingerprint({ dir, settings }: Context): string {
  const file = resolve(dir, settings.file);
  return fingerprint(exists(file) ? readText(file, { verbatim: true }) : "");
}

async function planFor(context: Context, answers: Answers, consent: Consent): Promise<Patch> {
  const { dir, settings, files } = context;
  // Loaded only here: the bash parser is slow to load, and reading a session never needs it.
  const { planPatch } = await import("./patch/plan_patch.ts");
  return await planPatch(resolve(dir, settings.file), answers, consent).catch((error) => {
    if (!(error instanceof PatchConflict)) throw error;
    const ways = `The answers are in ${files.shown(ANSWERS)}. To overwrite your edits:`;
    const force = runLine(context.name, "--force", "--yes");
    throw new PatchConflict(`${error.message}\n${ways}\n  ${force}`, error.diff);
  });
}

async function confirm(
  context: Context,
  { name, interview, plan }: { name: string; interview: Interview; plan(): Promise<Patch> },
): Promise<void> {
  const render = async (dir: string): Promise<string> => {
    interview.proposed = portable(await plan(), dir);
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

async function apply({ say }: Context, patch: Patch, consent: Consent): Promise<void> {
  const { backup, notes } = await applyPatch(patch, consent);
  if (backup) say(`The old script is kept as ${shownPath(backup)}`);
  notes.forEach(say);
}

/** A patch as a session saves it, with paths from the project folder and not from this machine. */
function portable({ changed, diff, notes }: Patch, dir: string): Change {
  const local = (text: string): string =>
    shownPath(dir) === "." ? text : text.replaceAll(`${shownPath(dir)}/`, "");
  return { changed, notes: notes.map(local), diff: diff.replace(/^.*\n.*/, local) };
}
