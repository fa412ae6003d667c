import { exists } from "../files/exists.ts";
import { list, mapping, text } from "../files/fields.ts";
import { formatJson } from "../files/json.ts";
import { textIfAny } from "../files/read_text.ts";
import * as z from "../files/zod.ts";
import type { ConflictSide } from "../loop_script/patch/patch_conflict.ts";
import { LOOP_SH } from "../loop_script/paths.ts";
import type { SessionFiles } from "../session/folder/session_files.ts";
import { fingerprint } from "../text/fingerprint.ts";
import { type Answers, type PartialAnswers, partialAnswersSchema } from "./answers/answers.ts";

/** The file in an interview's session that holds the answers. */
export const ANSWERS = "answers.yaml";

/** The file that holds what a model is to draft the answers from. */
export const BRIEF = "brief.md";

/** The file that records each time the answers were written into the script. */
export const APPLIED = "applied.json";

/** An interview's settings in session.md. */
export const interviewSettings = mapping({
  file: text().default(LOOP_SH),
  /** The fingerprint of answers.yaml as riffloop drafted it, to tell when a person has been there. */
  draft: text().optional(),
  from: list(text()).optional(),
  /** The engine that drafts the answers from the brief. */
  drafter: text().optional(),
  /** Rules from the sessions in `from`. They join any draft, and last only as long as the objective. */
  constraints: list(text()).optional(),
});

/** An interview's settings. */
export type InterviewSettings = z.output<typeof interviewSettings>;

/** The symbols that may hold the objective: one line, or several. */
export const OBJECTIVE_SYMBOLS = ["KEY_OBJECTIVE", "gen_objective"];

const ownCodeSchema = z.object({ symbol: z.string(), code: z.string() });

/** Some of a person's own code in a script, and the symbol that it is or is in. */
export type OwnCode = z.output<typeof ownCodeSchema>;

/** What a script says: all that can be put as answers, and the code that cannot. */
export interface ScriptAnswers {
  answers: PartialAnswers;
  own: OwnCode[];
}

/** The shape of a `Change`. */
export const changeSchema = z.object({
  changed: z.boolean(),
  notes: z.array(z.string()),
  diff: z.string(),
  /** What the script says afterwards, if hand edits make that differ from the answers. */
  script: z.object({ answers: partialAnswersSchema, own: z.array(ownCodeSchema) }).optional(),
});

/** What a patch does, or did, to the script. */
export type ScriptChange = z.output<typeof changeSchema>;

/** `applied.json`. `answers` is a fingerprint. */
export const appliedSchema = z.array(
  z.object({ at: z.string(), answers: z.string(), change: changeSchema }),
);

/** An interview, as far as it has got. */
export interface Interview {
  file: string;
  answers?: Answers;
  /** The change that awaits confirmation. */
  proposed?: ScriptChange;
  applied?: ScriptChange;
}

/** What a person has agreed to for this run. It is never saved, so no clone can inherit it. */
export interface Consent {
  /** Patch loop.sh without waiting for a confirmation. */
  yes?: boolean;
  /** Overwrite a hand edit that conflicts with the answers. The old script is backed up. */
  force?: boolean;
  /** What stands in each conflict that a person has settled, by its id. */
  settled?: Record<string, ConflictSide>;
  /** After patching, delete the records of earlier loop runs. */
  cleanRecords?: boolean;
  /** Leave output/ where it is, so that the last run can carry on. */
  keepOutput?: boolean;
}

// Answers that were read from a script hold a person's own lines too. So a session records what it
// was shown, and only a change from that is written.

/** The file, in an interview's session. */
export const SEEN = "read-back.json";

const seenSchema = z.object({ fingerprints: z.string(), answers: partialAnswersSchema });

/** The text of that file, for answers that the script at `path` gives now. */
export function seenText(answers: PartialAnswers, path: string): string {
  return formatJson({ fingerprints: fingerprintsIn(path), answers });
}

/** What a session was shown. It is void once the script has been replaced, or patched from elsewhere. */
export function seenIn(files: SessionFiles, path: string): PartialAnswers | undefined {
  const seen = files.readJson(SEEN, seenSchema);
  return exists(path) && seen?.fingerprints === fingerprintsIn(path) ? seen.answers : undefined;
}

function fingerprintsIn(path: string): string {
  return fingerprint(textIfAny(path).match(/# riffloop fingerprint .*\S/g));
}
