// The interview's questions. Each starts from whatever was answered before.
import { isDeepStrictEqual } from "node:util";
import { testCommand } from "../../ecosystems/test_command.ts";
import {
  type Constraints,
  deliverableSchema,
  joinedConstraints,
  objectiveSchema,
  type PartialAnswers,
  postPhaseSchema,
  repeatsObjective,
  type RunAnswers,
  runSchema,
} from "../../interview/answers/answers.ts";
import {
  describeCheck,
  describeConstraints,
  describeRun,
} from "../../interview/answers/describe_answers.ts";
import { doubtOnObjective } from "../../interview/answers/doubts.ts";
import { safeRun, unlessUsual } from "../../interview/answers/run_answers.ts";
import { path, prose } from "../../interview/answers/values.ts";
import type { GateCheck } from "../../interview/checks/check.ts";
import { constraintsSection } from "../../interview/patch/prompt_text.ts";
import type { ReadBack } from "../../interview/patch/read_back.ts";
import { askOne, askText, askValue, askYes, remark } from "../terminal/ask.ts";
import { askList, hasEqualIn, type ItemKind } from "./ask_list.ts";
import { cycleCheckKinds, objectiveCheckKinds } from "./check_kinds.ts";

/** The answers so far, and how to save each new one as it is given. */
export interface AnswersDraft {
  /** The script that the answers are for, and what it says now. */
  file: string;
  script: ReadBack;
  answers: PartialAnswers;
  /** The answers that were read from the script when the interview began. */
  seen: PartialAnswers;
  save(answers: PartialAnswers): void;
}

/** One thing that the interview asks. */
export interface StageQuestion {
  ask(draft: AnswersDraft): Promise<void>;
  /** The default answers to add when this question is skipped. False if it cannot be skipped. */
  usual?(draft: AnswersDraft): Promise<PartialAnswers | false> | PartialAnswers | false;
}

/** Some questions under a title. */
export interface Stage {
  title: string;
  questions: StageQuestion[];
}

/** The two questions whose answers every script needs. */
export const ESSENTIAL: StageQuestion[] = [
  { ask: askObjective, usual: ({ answers }) => answers.objective !== undefined && {} },
  { ask: askObjectiveChecks, usual: usualChecks },
];

/** The interview's stages, in order. */
export const STAGES: Stage[] = [
  { title: "1. Key objective", questions: [...ESSENTIAL, { ask: askKind }] },
  { title: "2. Cycle deliverables", questions: [{ ask: askLocation }, { ask: askDeliverables }] },
  { title: "3. Cycle checks", questions: [{ ask: askCycleChecks }, { ask: askTaskChecks }] },
  { title: "4. Build constraints", questions: [{ ask: askConstraints }] },
  { title: "5. Post phases", questions: [{ ask: askPostPhases }] },
  { title: "6. How it runs", questions: [{ ask: askRun, usual: usualRun }] },
];

const asTyped = (text: string): string => text;

async function askObjective({ answers, save }: AnswersDraft): Promise<void> {
  // A one-line editor would mangle an objective of several lines.
  const isLong = answers.objective?.includes("\n");
  if (isLong) remark(answers.objective!);
  if (isLong && await askYes("Keep this objective?")) return;
  const objective = await askValue("What is true when the work is done? One observable sentence.", {
    initial: isLong ? undefined : answers.objective,
    example: "The report covers all regions",
    schema: objectiveSchema,
    build: asTyped,
    doubt: (typed) => typed === answers.objective ? undefined : doubtOnObjective(typed),
  });
  save({ objective });
}

/** A gate that has no check yet gets the project's own tests. */
async function usualChecks(draft: AnswersDraft): Promise<PartialAnswers | false> {
  const { objective_checks } = draft.answers;
  if (objective_checks) return (objective_checks.length > 0 || hasUnlistedChecks(draft)) && {};
  const command = await testCommand(".");
  return command !== undefined && { objective_checks: [{ command }] };
}

/** False if a person's checks were left out of the answers, as they are for a new objective. */
function areAllListed({ script, seen }: AnswersDraft): boolean {
  return (script.answers.objective_checks ?? []).every((it) =>
    hasEqualIn(it, seen.objective_checks ?? [])
  );
}

function hasUnlistedChecks(draft: AnswersDraft): boolean {
  return draft.script.hasOwnGate || !areAllListed(draft);
}

async function askObjectiveChecks(draft: AnswersDraft): Promise<void> {
  const { script, answers, save } = draft;
  const usual = await usualChecks(draft) || {};
  const command = await testCommand(".");
  const own = (areAllListed(draft) ? script.own : script.ownChecks).filter(({ symbol }) =>
    symbol === "verify_objective"
  );
  if (own[0]) remark(`Your own code there stays:\n${own.map(({ code }) => code).join("\n")}`);
  await askList<GateCheck>("How can a script tell that it is done?", {
    items: () => answers.objective_checks ?? usual.objective_checks ?? [],
    offers: [...script.generated.objective_checks ?? [], ...command ? [{ command }] : []],
    required: !hasUnlistedChecks(draft),
    describe: describeCheck,
    kinds: objectiveCheckKinds(),
    save: (objective_checks) => save({ objective_checks }),
  });
}

async function askKind({ answers, save }: AnswersDraft): Promise<void> {
  const kind = await askOne("What kind of work is it?", [
    { value: "generate", label: "Generate files" },
    { value: "transform", label: "Transform code" },
    { value: "report", label: "Produce a report" },
    { value: "other", label: "Other" },
  ], answers.kind ?? "other");
  // A question that was left open stays so, or just pressing Enter would change the answers.
  if (answers.kind || kind !== "other") save({ kind });
}

async function askLocation({ answers, save }: AnswersDraft): Promise<void> {
  const location = await askOne("Where does the work go?", [
    { value: undefined, label: "Wherever the agent sees fit" },
    { value: "root", label: "The project's root" },
    { value: "existing", label: "Existing files" },
    { value: "output", label: "output/", hint: "ignored by git" },
    { value: "mixed", label: "A mix" },
  ], answers.location);
  save({ location });
}

async function askDeliverables({ answers, save }: AnswersDraft): Promise<void> {
  await askList("What must each cycle leave behind?", {
    items: () => answers.deliverables ?? [],
    describe: ({ path }) => path,
    save: (deliverables) => save({ deliverables }),
    kinds: [{
      label: "A file or folder",
      async ask() {
        const schema = deliverableSchema;
        const { path } = await askValue("Its exact path", { schema, build: asTyped });
        const { format } = await askValue("Its format, if that matters", {
          example: "markdown",
          optional: true,
          schema,
          build: (format) => ({ path, format }),
        });
        const ignored = path.startsWith("output/");
        return { path, format, tracked: ignored ? undefined : await askYes("Track it in git?") };
      },
    }],
  });
}

async function askCycleChecks({ answers, save }: AnswersDraft): Promise<void> {
  await askList("Any quick checks that a cycle's plan was carried out?", {
    items: () => answers.cycle_checks ?? [],
    describe: describeCheck,
    kinds: cycleCheckKinds(),
    save: (cycle_checks) => save({ cycle_checks }),
    refuse: (check) =>
      repeatsObjective(check, answers.objective_checks ?? []) &&
      "That repeats an objective check, so it belongs to stage 1 and is kept there only.",
  });
}

async function askTaskChecks({ answers, save }: AnswersDraft): Promise<void> {
  await askList("Any quick checks that each task must pass, before it counts as finished?", {
    items: () => answers.task_checks ?? [],
    describe: describeCheck,
    kinds: cycleCheckKinds(),
    save: (task_checks) => save({ task_checks }),
  });
}

async function askConstraints({ answers, save }: AnswersDraft): Promise<void> {
  const kinds = [
    ["protect", "A file, folder or glob that is off limits", path()],
    ["tools", "A tool or library that it must use", prose()],
    ["notes", "Another rule", prose()],
  ] as const;
  await askList<Constraints>("Any rules for the agent?", {
    items: () => constraintsSection(answers.constraints).items,
    offers: [{ follow_patterns: true }],
    describe: (rule) => describeConstraints(rule)[0]!,
    save: (rules) => save({ constraints: joinedConstraints(...rules) }),
    kinds: kinds.map(([key, label, schema]) => (
      { label, ask: async () => ({ [key]: [await askValue(label, { schema, build: asTyped })] }) }
    )),
  });
}

async function askPostPhases({ answers, save }: AnswersDraft): Promise<void> {
  await askList("Any further work, once both gates pass?", {
    items: () => answers.post_phases ?? [],
    describe: ({ name, task }) => `${name}: ${task}`,
    save: (post_phases) => save({ post_phases }),
    refuse: ({ name }) =>
      Boolean(answers.post_phases?.some((phase) => phase.name === name)) &&
      `There is already a phase named ${name}.`,
    kinds: [{
      label: "A post phase",
      async ask() {
        const task = await askText("What does the agent do in it?");
        const build = (name: string) => ({ name, task });
        return await askValue("Its short name", { example: "e2e", schema: postPhaseSchema, build });
      },
    }],
  });
}

/** What makes a run safe is ticked, unless an interview has written this script before. */
async function usualRun({ file, script, answers }: AnswersDraft): Promise<PartialAnswers> {
  const isFirst = !script.answers.objective || !script.generated.objective_checks;
  const isAsked = answers.run && !isDeepStrictEqual(answers.run, script.answers.run);
  return isFirst && !isAsked
    ? { run: { ...await safeRun(file, script.edited), ...answers.run } }
    : {};
}

async function askRun(draft: AnswersDraft): Promise<void> {
  const { file, answers, save } = draft;
  const each = (run: RunAnswers = {}): RunAnswers[] =>
    Object.entries(run).filter(([key, answer]) => unlessUsual(key, answer) !== undefined)
      .map(([key, answer]) => ({ [key]: answer }));
  const kind = (key: string, label: string, example: string): ItemKind<RunAnswers> => ({
    label,
    ask: () => askValue(label, { example, schema: runSchema, build: (text) => ({ [key]: text }) }),
  });
  let { run = answers.run } = await usualRun(draft);
  await askList<RunAnswers>("How should it run?", {
    items: () => each(run),
    offers: each(await safeRun(file, [])).filter((it) =>
      !run?.[Object.keys(it)[0] as keyof RunAnswers]
    ),
    describe: (answer) => describeRun(answer)[0]!,
    kinds: [
      kind("agent", "Another agent", "codex"),
      kind("review", "Another reviewer", "gemini"),
      kind("jobs", "A number of tasks to do at once", "3"),
    ],
    // With nothing under `run`, it would not show that this was asked.
    save: (all) => save({ run: run = all[0] ? Object.assign({}, ...all) : { restore: false } }),
  });
}
