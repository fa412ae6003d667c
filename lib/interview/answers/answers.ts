import { choice, flag, list, mapping, number, text } from "../../files/fields.ts";
import { validate } from "../../files/validate.ts";
import { parseYaml } from "../../files/yaml.ts";
import * as z from "../../files/zod.ts";
import { oneLine } from "../../text/phrases.ts";
import { cycleCheckSchema, type GateCheck, objectiveCheckSchema } from "../checks/check.ts";
import { code, orNone, path, prose, refusing, word } from "./values.ts";

// The loop's own phases and gates, whose prompts, signals or records would be confused with it.
const TAKEN_NAMES = ["plan", "replan", "build", "cycle", "verify", "verify_objective", "setup"];

/** What to say of a gate that checks nothing. */
export const NO_CHECK =
  "needs at least one check, so that a script can tell when the work is done. " +
  "Add one, such as { command: npm test }.";

/** A file or folder that each cycle must leave behind. A bare path will do. */
export const deliverableSchema = z.preprocess(
  (value) => typeof value === "string" ? { path: value } : value,
  mapping({
    path: refusing(
      path(),
      (path) =>
        /^(\/|\.\.\/)/.test(path) && "is outside the project. Give it from loop.sh's folder.",
    )
      .describe("Its exact path, from loop.sh's folder"),
    format: prose().optional().describe("Its format, such as markdown or json"),
    tracked: flag().optional().describe("false adds the path to .gitignore"),
  }),
);

/** The name of a post phase. */
export const phaseNameSchema = refusing(text().check(z.toLowerCase()), (name) => {
  if (TAKEN_NAMES.includes(name)) return `cannot be "${name}", which the loop uses. Pick another.`;
  return !/^[a-z][a-z0-9_]*$/.test(name) &&
    "must be a letter and then letters, digits or _, as in e2e or check_links";
});

/** A step that runs once both gates have passed. */
export const postPhaseSchema = mapping({
  name: phaseNameSchema.describe("A short lower-case name"),
  task: prose().describe("What the agent does in this phase"),
});

/** The rules for the agent. */
export const constraintsSchema = orNone(mapping({
  protect: list(path()).optional().describe("Files, folders and globs that must not change"),
  follow_patterns: flag().optional().describe("Whether to follow the project's existing patterns"),
  tools: list(prose()).optional().describe("Tools and libraries that must be used"),
  notes: list(prose()).optional().describe("Any other rules for the build agent"),
}));

const postPhasesSchema = refusing(list(postPhaseSchema), (phases) => {
  const names = phases.map(({ name }) => name);
  const twice = names.find((name, index) => names.indexOf(name) < index);
  return twice && `has two phases named "${twice}". Rename one.`;
});

const engineList = z.preprocess(
  (value) => typeof value === "string" ? value.replace(/ *, */g, ",") : value,
  word(),
);

/** How the loop runs. A key that is absent leaves that setting as it is by default. */
export const runSchema = orNone(mapping({
  agent: engineList.optional()
    .describe("The agent, or a list such as claude,codex, for a command that names none"),
  review: engineList.optional()
    .describe("An engine that reviews the work. auto: the agent's own program. none: no review"),
  proof: flag().optional().describe(
    "false: the checks only have to keep passing, as in a refactor",
  ),
  may_change: list(path()).optional()
    .describe("Tests and settings that the work is meant to change, and that count as source"),
  audit: z.preprocess(
    (value) =>
      ({ true: "1", on: "1", false: "0", off: "0" })[`${value}`.toLowerCase()] ?? `${value}`,
    choice(["strict", "1", "0"]),
  ).optional().describe("strict: every old test must pass as it was. 0: no audit"),
  branch: z.union([flag(), word()], { error: "must be one word" }).optional()
    .describe("The branch to work on. true, or auto, names it after the objective"),
  jobs: number(z.number().int().min(1).max(999)).optional().describe(
    "How many tasks to do at once",
  ),
  restore: flag().optional().describe("Whether to put a protected file back and go on"),
  writable: list(
    refusing(text(), (path) => /[:\n]/.test(path) && "cannot have a colon or a line break in it."),
  )
    .optional().describe("Places outside the workspace where the agent and the checks may write"),
  setup: code().optional().describe("The command that installs the dependencies in a worktree"),
}));

/** An objective. */
export const objectiveSchema = prose();

const fields = {
  objective: objectiveSchema
    .describe("What is true when the work is done, as one observable sentence"),
  kind: choice(["generate", "transform", "report", "other"]).optional().describe(
    "The kind of work",
  ),
  objective_checks: z.preprocess((value, context) => {
    if (value === undefined) context.addIssue(NO_CHECK);
    return value;
  }, list(objectiveCheckSchema))
    .describe(
      "How a script tells that the objective is met. [] leaves that to your own code in it",
    ),
  location: choice(["output", "root", "existing", "mixed"]).optional()
    .describe("Where the work goes: output/, the project root, existing files, or a mix"),
  deliverables: list(deliverableSchema).optional().describe("What each cycle must leave behind"),
  cycle_checks: list(cycleCheckSchema).optional().describe("Quick checks on each cycle's work"),
  task_checks: list(cycleCheckSchema).optional()
    .describe("Quick checks that each task must pass, before it counts as finished"),
  constraints: constraintsSchema.optional().describe("Rules for the build agent"),
  post_phases: postPhasesSchema.optional().describe("Steps to run once both gates have passed"),
  run: runSchema.optional().describe("How the loop runs"),
};

/** Everything that the interview asks. */
export const answersSchema = orNone(mapping(fields));

/** Answers that may still lack the required ones. Those that are there must be valid. */
export const partialAnswersSchema = orNone(mapping(z.object(fields).partial().shape));

/** Answers that may still lack the required ones. */
export type PartialAnswers = Partial<Answers>;

/** The interview's answers. Only `objective` and `objective_checks` are required. */
export type Answers = z.output<typeof answersSchema>;

/** The answers on how the loop runs. */
export type RunAnswers = z.output<typeof runSchema>;

/** The rules for the agent. */
export type Constraints = z.output<typeof constraintsSchema>;

/** All of some constraints, each once, or nothing if there are none. */
export function joinedConstraints(...all: (Constraints | undefined)[]): Constraints | undefined {
  const joined: Constraints = Object.assign({}, ...all);
  if (all.some((it) => it?.follow_patterns)) joined.follow_patterns = true;
  for (const key of ["protect", "tools", "notes"] as const) {
    joined[key] = [...new Set(all.flatMap((it) => it?.[key] ?? []))];
    if (joined[key].length === 0) delete joined[key];
  }
  return Object.keys(joined).length > 0 ? joined : undefined;
}

/** Reads the text of an answers file. `file` names it in errors. */
export function parseAnswers(text: string, file: string): Answers {
  return validate(parseYaml(text, file) || {}, { schema: answersSchema, action: `use ${file}` });
}

/** Checks answers that a script gave as a value. */
export function checkedAnswers(answers: Answers): Answers {
  return validate(answers, { schema: answersSchema, action: "use the answers" });
}

/** An objective as loop.sh holds it. One of a single line loses its full stop. */
export function asWritten(objective: string): string {
  return objective.includes("\n") ? objective : objective.replace(/(?<=[^\s.])[.。]$/, "");
}

/** The checks of both gates, and those of each task. */
export function allChecks(
  { objective_checks = [], cycle_checks = [], task_checks = [] }: PartialAnswers,
): GateCheck[] {
  return [...objective_checks, ...cycle_checks, ...task_checks];
}

/** Whether the objective checks already ask everything that this cycle check asks. */
export function repeatsObjective(check: GateCheck, objectiveChecks: GateCheck[]): boolean {
  const asked = new Set(objectiveChecks.flatMap(demandsOf));
  return demandsOf(check).every((demand) => asked.has(demand));
}

/** The cycle checks that go into `verify()`. */
export function ownCycleChecks(
  { cycle_checks = [], objective_checks = [] }: PartialAnswers,
): GateCheck[] {
  return cycle_checks.filter((check) => !repeatsObjective(check, objective_checks));
}

function demandsOf(check: GateCheck): string[] {
  const { file, contains = [], matches = [], executable, command, custom } = check;
  const ofFile = [
    ...contains.map((text) => ["contains", file, text]),
    ...matches.map((pattern) => ["matches", file, pattern]),
    ...executable ? [["executable", file]] : [],
  ];
  if (ofFile.length > 0) return ofFile.map((it) => JSON.stringify(it));
  const code = command ?? custom?.replaceAll("errors+=", "gaps+=");
  // A signal asks only that a file exists.
  return [JSON.stringify(code ? [evenlySpaced(code)] : file ?? check.signal ?? check)];
}

/** White space may matter in quotes, after a backslash and between lines, so there it is kept. */
function evenlySpaced(code: string): string {
  return /['"\\\n]/.test(code.trim()) ? code.trim() : oneLine(code);
}
