import { deliverableSchema, postPhaseSchema } from "../../interview/answers/answers.ts";
import { describeCheck, describeRun } from "../../interview/answers/describe_answers.ts";
import { doubtOnObjective } from "../../interview/answers/doubts.ts";
import { safeRun, unlessUsual } from "../../interview/answers/run_answers.ts";
import { path, prose } from "../../interview/answers/values.ts";
import { repeatsObjective } from "../../interview/checks/repeats.ts";
import type { PartialAnswers } from "../../interview/partial_answers.ts";
import { askMany, askOne, askText, askValue, askYes, remark } from "../terminal/ask.ts";
import { askList } from "./ask_list.ts";
import { cycleCheckKinds, objectiveCheckKinds } from "./check_kinds.ts";

/** The answers so far, and how to save each new one as it is given. */
interface Form {
  /** The script that they are for. */
  file: string;
  draft: PartialAnswers;
  save(answers: PartialAnswers): void;
}

/** One part of the interview. It starts from whatever was answered before. */
export interface Stage {
  title: string;
  ask(form: Form): Promise<void>;
}

/** The interview's stages, in order. */
export const STAGES: Stage[] = [
  { title: "1. Key objective", ask: askObjective },
  { title: "2. Cycle deliverables", ask: askDeliverables },
  { title: "3. Cycle checks", ask: askCycleChecks },
  { title: "4. Build constraints", ask: askConstraints },
  { title: "5. Post phases", ask: askPostPhases },
  { title: "6. How it runs", ask: askRun },
];

const asTyped = (text: string): string => text;

async function askObjective({ draft, save }: Form): Promise<void> {
  // A one-line editor would mangle an objective of several lines.
  const isLong = draft.objective?.includes("\n");
  if (isLong) remark(draft.objective!);
  if (!isLong || !await askYes("Keep this objective?")) {
    const objective = await askValue(
      "What is true when the work is done? One observable sentence.",
      {
        initial: isLong ? undefined : draft.objective,
        example: "The report covers all regions",
        schema: prose(),
        build: asTyped,
        doubt: doubtOnObjective,
      },
    );
    save({ objective });
  }
  const kind = await askOne("What kind of work is it?", [
    { value: "generate", label: "Generate files" },
    { value: "transform", label: "Transform code" },
    { value: "report", label: "Produce a report" },
    { value: "other", label: "Other" },
  ], draft.kind ?? "other");
  // A question that was left open stays so, or just pressing Enter would change the script.
  if (draft.kind || kind !== "other") save({ kind });
  await askList("How can a script tell that it is done?", {
    items: draft.objective_checks,
    required: true,
    describe: describeCheck,
    kinds: await objectiveCheckKinds(),
    save: (objective_checks) => save({ objective_checks }),
  });
}

async function askDeliverables({ draft, save }: Form): Promise<void> {
  const location = await askOne("Where does the work go?", [
    { value: undefined, label: "Wherever the agent sees fit" },
    { value: "root", label: "The project's root" },
    { value: "existing", label: "Existing files" },
    { value: "output", label: "output/", hint: "ignored by git" },
    { value: "mixed", label: "A mix" },
  ], draft.location);
  save({ location });
  await askList("What must each cycle leave behind?", {
    items: draft.deliverables,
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

async function askCycleChecks({ draft, save }: Form): Promise<void> {
  await askList("Any quick checks that a cycle's plan was carried out?", {
    items: draft.cycle_checks,
    describe: describeCheck,
    kinds: cycleCheckKinds(),
    save: (cycle_checks) => save({ cycle_checks }),
    refuse: (check) =>
      repeatsObjective(check, draft.objective_checks ?? []) &&
      "That repeats an objective check, so it belongs to stage 1 and is kept there only.",
  });
  await askList("Any quick checks that each task must pass, before it counts as finished?", {
    items: draft.task_checks,
    describe: describeCheck,
    kinds: cycleCheckKinds(),
    save: (task_checks) => save({ task_checks }),
  });
}

async function askConstraints({ draft, save }: Form): Promise<void> {
  const lists = [
    ["protect", "Is anything off limits to the agent?", "A file, folder or glob", path()],
    ["tools", "Must it use any tools or libraries?", "A tool or library", prose()],
    ["notes", "Any other rules?", "A rule", prose()],
  ] as const;
  for (const [key, question, label, schema] of lists) {
    await askList(question, {
      items: draft.constraints?.[key],
      describe: asTyped,
      kinds: [{
        label,
        ask: () => askValue(`${label} (one at a time)`, { schema, build: asTyped }),
      }],
      save: (items) => save({ constraints: { ...draft.constraints, [key]: items } }),
    });
  }
  const before = draft.constraints?.follow_patterns;
  const follow = await askYes("Should it follow the project's existing patterns?", before ?? false);
  if (follow || before) save({ constraints: { ...draft.constraints, follow_patterns: follow } });
}

async function askPostPhases({ draft, save }: Form): Promise<void> {
  await askList("Any further work, once both gates pass?", {
    items: draft.post_phases,
    describe: ({ name, task }) => `${name}: ${task}`,
    save: (post_phases) => save({ post_phases }),
    refuse: ({ name }) =>
      Boolean(draft.post_phases?.some((phase) => phase.name === name)) &&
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

/** What makes a run safe is ticked, unless this was asked before. */
async function askRun({ file, draft, save }: Form): Promise<void> {
  const safe = await safeRun(file);
  const given = Object.entries(draft.run ?? safe)
    .filter(([key, value]) => unlessUsual(key, value) !== undefined);
  const choices = Object.entries({ ...safe, ...Object.fromEntries(given) })
    .map(([key, answer]) => ({ value: key, label: describeRun({ [key]: answer })[0]!, answer }));
  if (choices.length === 0) return;
  const initialValues = given.map(([key]) => key);
  const kept = await askMany("How should it run? Space ticks or unticks.", choices, {
    initialValues,
  });
  const run = choices.filter(({ value }) => kept.includes(value)).map((
    { value, answer },
  ) => [value, answer]);
  // With nothing under `run`, the next interview would tick everything again.
  save({ run: run.length > 0 ? Object.fromEntries(run) : { restore: false } });
}
