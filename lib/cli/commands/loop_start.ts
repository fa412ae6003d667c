import { relative } from "node:path";
import type { RunAnswers } from "../../interview/answers/answers.ts";
import {
  describeCheck,
  describeConstraints,
  describeRun,
} from "../../interview/answers/describe_answers.ts";
import { doubtOnCheck, doubtOnObjective } from "../../interview/answers/doubts.ts";
import { readTaskList, type TaskList } from "../../loop/plan/task_list.ts";
import { loopFolder } from "../../loop/workspace/find_run.ts";
import { checkedNumber, MAX_CALLS } from "../../loop_script/hooks/settings.ts";
import { LOOP_SH, PLAN } from "../../loop_script/paths.ts";
import { importTasks } from "../../project/runs/import_tasks.ts";
import { applyStart, planStart, type Start } from "../../project/start_loop.ts";
import { type Block, type Line, paragraph } from "../../text/document.ts";
import { counted, dollars, shellWord } from "../../text/phrases.ts";
import type { Invocation, Output } from "../command.ts";
import { mentionProject } from "../session/locate.ts";
import { askYes } from "../terminal/ask.ts";
import { print } from "../terminal/print.ts";
import { draw } from "../terminal/screen.ts";
import { runOnScreen } from "./loop_run.ts";

/** `riffloop loop start` */
export async function start(invocation: Invocation): Promise<Output> {
  const [file = LOOP_SH, name, tasks, agent, review, jobs] = [
    "file",
    "name",
    "tasks",
    "agent",
    "review",
    "jobs",
  ]
    .map(invocation.value);
  const chosen = await planStart({
    ...{ file, name, tasks, agent, review },
    objective: invocation.args.join(" "),
    checks: invocation.values("check"),
    jobs: jobs
      ? checkedNumber(jobs, { name: "--jobs", kind: "a whole number above 0" })
      : undefined,
    force: invocation.has("force"),
    mayRun: invocation.interactive || invocation.has("yes"),
  });
  mentionProject(invocation);
  const stream = invocation.has("json") ? Deno.stderr : Deno.stdout;
  draw(stream, describeStart(chosen));
  print(stream, "\n");
  if (!invocation.has("yes") && !(invocation.interactive && await askYes("Start?"))) {
    const way = invocation.interactive ? "" : " To go ahead, add --yes.";
    return {
      json: { started: false, answers: chosen.answers },
      blocks: [paragraph(`Nothing has been changed.${way}`)],
      exitCode: 3,
    };
  }
  await applyStart(chosen);
  return await runOnScreen(invocation, { file, name, agent });
}

/** `riffloop loop import` */
export async function importList({ args }: Invocation): Promise<Output> {
  const list = readTaskList(args[0]!);
  const kept = await importTasks(loopFolder("."), list);
  const { file, tasks, notes } = list;
  return {
    json: { file, plan: PLAN, tasks, replaced: kept ?? null, notes },
    blocks: [
      paragraph(`Imported ${summaryOf(list)}.`),
      { list: [...notes, ...kept ? [`The plan that was there is now ${kept}`] : []] },
      paragraph(
        `The next run starts on them, with no planning call. Until then they are in ${PLAN}.`,
      ),
    ],
  };
}

function describeStart(start: Start): Block[] {
  const { file, answers: { objective, objective_checks, constraints = {} }, list } = start;
  const open = list?.tasks.filter(({ passes }) => !passes).length ?? 0;
  const how: Line[] = [
    ...list ? [`The plan is ${summaryOf(list)}`] : [],
    ...describeSettings(start),
    ...describeConstraints(constraints),
    ...start.branch ? [["The branch is ", { code: start.branch }]] : [],
    `It stops after ${MAX_CALLS + open} calls. The same line carries on from there`,
  ];
  const notes = notesOn(start);
  const script = { code: shellWord(`./${file}`) };
  return [
    paragraph({ strong: "Objective" }),
    { quote: objective },
    paragraph({ strong: "It is not done until" }),
    { list: objective_checks.map(describeCheck) },
    paragraph({ strong: "How it runs" }),
    { list: how },
    ...notes.length > 0 ? [paragraph({ strong: "Note" }), { list: notes }] : [],
    paragraph("These choices go in ", script, ", which you can edit and run again."),
  ];
}

function describeSettings({ agent, settings, answers }: Start): Line[] {
  const branch = settings.LOOP_BRANCH || settings.LOOP_JOBS > 0;
  const inPlace = settings.LOOP_COMMIT ? "commits each task" : "commits nothing";
  return [
    ...describeRun({
      agent,
      branch,
      setup: branch ? answers.run?.setup : undefined,
      jobs: settings.LOOP_JOBS || undefined,
      audit: (settings.LOOP_AUDIT || "1") as RunAnswers["audit"],
      restore: settings.LOOP_RESTORE === 1,
      review: settings.LOOP_REVIEW,
    }),
    ...settings.LOOP_PLAN_AGENT ? [`The plans are made by ${settings.LOOP_PLAN_AGENT}`] : [],
    ...Number.isFinite(settings.LOOP_BUDGET_USD)
      ? [`Its budget is ${dollars(settings.LOOP_BUDGET_USD)}`]
      : [],
    ...branch ? [] : [`It edits the files in this folder, and ${inPlace}`],
  ];
}

function notesOn({ answers, patch, list }: Start): string[] {
  const above = relative(".", loopFolder("."));
  return [
    doubtOnObjective(answers.objective),
    ...answers.objective_checks.map(doubtOnCheck),
    above && `There is a loop in ${above}/ already. This starts another, in this folder.`,
    ...list?.notes ?? [],
    ...patch.notes,
  ].flatMap((note) => note || []);
}

function summaryOf({ file, tasks }: TaskList): string {
  const finished = tasks.filter(({ passes }) => passes).length;
  return `${counted(tasks.length, "task")} from ${file}, ${finished} of them finished already`;
}
