// A session's answers.yaml: the form with which an interview begins, and the answers as they are given.
import blankAnswers from "../../templates/answers.yaml" with { type: "text" };
import { validate } from "../files/validate.ts";
import { formatYaml, parseYaml } from "../files/yaml.ts";
import { secretMaskerFor } from "../secrets/find_secrets.ts";
import type { SessionFiles } from "../session/folder/session_files.ts";
import { bothEnds } from "../text/excerpt.ts";
import { fingerprint } from "../text/fingerprint.ts";
import { printable } from "../text/printable.ts";
import { joinedConstraints, type PartialAnswers, partialAnswersSchema } from "./answers/answers.ts";
import type { Brief } from "./brief.ts";
import { ANSWERS } from "./interview.ts";
import { carriedOver, type StartingPoint, startingPoint } from "./starting_point.ts";

const LONGEST_REMINDER = 100_000;

/** A form, and what it was filled in from. */
export interface Form {
  text: string;
  /** The answers that were read from the script. */
  seen?: PartialAnswers;
  /** The constraint notes that came from another session. */
  handedOn?: string[];
}

/** The form for `file`: what that says now, or with a brief, as much of it as suits a new objective. */
export async function formFor(
  dir: string,
  { file, brief }: { file: string; brief: Brief },
): Promise<Form> {
  const from = startingPoint(dir, file);
  const seen = brief.text ? from.generated : from.answers;
  const known = brief.text ? briefed(from, brief) : { ...seen };
  // An empty list leaves the gate to the person's own code.
  if (from.hasOwnGate && !brief.text) known.objective_checks ??= [];

  const own = from.own.map(({ symbol, code }) => `${symbol}: ${code}`);
  const title = `Your own code in ${file}. No answer can say it, and it stays as it is:`;
  const comment = [reminderOf(brief), listOf(title, own)].filter(Boolean).join("\n");
  const text = (!brief.text && from.text) ||
    (comment && `${printable(comment).replace(/^/gm, "# ")}\n\n`) + filledIn(known);
  const handedOn = known.constraints?.notes?.filter((note) =>
    from.handedOn.includes(note) || brief.constraints?.notes?.includes(note)
  );
  // A masked line is no longer the one in the script, which therefore stays as the person's own.
  const masked = await secretMaskerFor(dir)({
    text,
    seen,
  });
  return { ...masked, handedOn: handedOn?.[0] ? handedOn : undefined };
}

function briefed(from: StartingPoint, brief: Brief): PartialAnswers {
  const { text: objective, objective_checks, sessions } = brief;
  const carried = carriedOver(from, { objective, hasSession: sessions.length > 0 });
  return {
    ...{ ...carried, objective, ...objective_checks[0] && { objective_checks } },
    constraints: joinedConstraints(carried.constraints, brief.constraints),
  };
}

/** The blank form, with each answer that is known in its place. */
function filledIn(known: PartialAnswers): string {
  const answers: Record<string, unknown> = known;
  return blankAnswers.replace(
    /^(\w+):\n/gm,
    (blank, key) => answers[key] ? formatYaml({ [key]: answers[key] }) : blank,
  );
}

/** What else was said on the way, so that the person can see whether the answers hold all of it. */
export function reminderOf({ remarks, background, doubts }: Brief): string {
  return [
    ...doubts,
    listOf(
      "What you said in the riff. Check that the answers hold all that still matters:",
      remarks,
    ),
    listOf("What the other sessions came to:", background),
  ].filter(Boolean).join("\n");
}

function listOf(title: string, items: string[]): string {
  const lines = items.map((item) => `- ${item.replaceAll("\n", "\n  ")}`).join("\n");
  return lines && `${title}\n${bothEnds(lines, LONGEST_REMINDER)}`;
}

/** A session's answers so far. Those that are there must be valid. */
export function readPartialAnswers(files: SessionFiles): PartialAnswers {
  const file = files.shown(ANSWERS);
  const written = files.has(ANSWERS) && parseYaml(files.read(ANSWERS), file);
  return validate(written || {}, { schema: partialAnswersSchema, action: `use ${file}` });
}

/**
 * Saves answers. Writing YAML drops comments, so a file with a person's own is kept beside it.
 * `form` is the fingerprint of the file as riffloop wrote it.
 */
export function savePartialAnswers(
  files: SessionFiles,
  answers: PartialAnswers,
  form?: string,
): void {
  const old = files.has(ANSWERS) ? files.read(ANSWERS) : "";
  const comments = fingerprint(old) !== form && old.match(/(?<=^|\s)#.*/gm) || [];
  const plain = formatYaml(parseYaml(old, ANSWERS));
  if (comments.some((comment) => !blankAnswers.includes(comment) && !plain.includes(comment))) {
    files.keep(ANSWERS, old);
  }
  const answered = Object.entries(answers).filter(([key, value]) =>
    key === "objective_checks" || !isEmpty(value)
  );
  files.write(ANSWERS, formatYaml(Object.fromEntries(answered)));
}

function isEmpty(value: unknown): boolean {
  return value === undefined || (typeof value === "object" && Object.values(value!).every(isEmpty));
}
