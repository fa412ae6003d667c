import blankAnswers from "../../templates/answers.yaml" with { type: "text" };
import { tidyKeys } from "../files/fields.ts";
import { validate } from "../files/validate.ts";
import { formatYaml, parseYaml } from "../files/yaml.ts";
import type { SessionFiles } from "../session/folder/session_files.ts";
import { type Answers, answersSchema } from "./answers/answers.ts";
import { ANSWERS } from "./interview.ts";

/** Answers that may still lack the required ones. */
export type PartialAnswers = Partial<Answers>;

const STAND_INS = { objective: "unanswered", objective_checks: [{ signal: "unanswered" }] };

/** A session's answers so far. Those that are there must be valid. */
export function readPartialAnswers(files: SessionFiles): PartialAnswers {
  const file = files.shown(ANSWERS);
  const written = files.has(ANSWERS) && parseYaml(files.read(ANSWERS), file);
  const given = Object(tidyKeys(written || {}, Object.keys(STAND_INS)));
  const action = `use ${file}`;
  const answers: PartialAnswers = validate({ ...STAND_INS, ...given }, {
    schema: answersSchema,
    action,
  });
  if (!given.objective) delete answers.objective;
  if (!given.objective_checks) delete answers.objective_checks;
  return answers;
}

/** Saves answers. Writing YAML drops comments, so a file with a person's own is kept beside it. */
export function savePartialAnswers(files: SessionFiles, answers: PartialAnswers): void {
  const old = files.has(ANSWERS) ? files.read(ANSWERS) : "";
  const comments = old.match(/(?<=^|\s)#.*/gm) ?? [];
  const plain = formatYaml(parseYaml(old, ANSWERS));
  if (comments.some((comment) => !blankAnswers.includes(comment) && !plain.includes(comment))) {
    files.keep(ANSWERS, old);
  }
  const answered = Object.entries(answers).filter(([, value]) => !isEmpty(value));
  files.write(ANSWERS, formatYaml(Object.fromEntries(answered)));
}

function isEmpty(value: unknown): boolean {
  return value === undefined || (typeof value === "object" && Object.values(value!).every(isEmpty));
}
