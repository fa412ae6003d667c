import blankAnswers from "../../templates/answers.yaml" with { type: "text" };
import { validate } from "../files/validate.ts";
import { formatYaml, parseYaml } from "../files/yaml.ts";
import type { SessionFiles } from "../session/folder/session_files.ts";
import { fingerprint } from "../text/fingerprint.ts";
import { type PartialAnswers, partialAnswersSchema } from "./answers/answers.ts";
import { ANSWERS } from "./interview.ts";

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
