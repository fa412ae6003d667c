// What `loop start` shows before it asks. It goes by the script as that will run, hand edits included.
import { relative } from "node:path";
import type { RunAnswers } from "../interview/answers/answers.ts";
import {
  describeConstraints,
  describeGate,
  describeOwnCode,
  describeRun,
  hasOwnObjective,
} from "../interview/answers/describe_answers.ts";
import { doubtOnCheck, doubtOnObjective } from "../interview/answers/doubts.ts";
import type { GateCheck } from "../interview/checks/check.ts";
import { cycleGateChecks } from "../interview/checks/gate_code.ts";
import type { TaskList } from "../loop/plan/lists/read_list.ts";
import { loopFolder } from "../loop/workspace/find_run.ts";
import { describeSandbox } from "../loop/workspace/sandbox/sandbox.ts";
import { SET_UP_HOOK, TASK_CHECK } from "../loop_script/hook_names.ts";
import { callLimit, MAX_CALLS } from "../loop_script/hooks/settings.ts";
import type { Start } from "../project/start_loop.ts";
import { type Block, type Line, paragraph } from "../text/document.ts";
import { counted, dollars, duration, listed, shellWord } from "../text/phrases.ts";

/** All that a start has chosen. */
export function describeStart(start: Start, { publishes }: { publishes: boolean }): Block[] {
  const { file, script, branch, brief, list } = start;
  const { answers, own } = start.patch.script;
  const objective = (!hasOwnObjective(own) && answers.objective) || script.objective;
  const above = relative(".", loopFolder("."));
  const where: Line[] = [
    ...branch
      ? [["The branch is ", { code: branch }, ", and the gate tests a fresh checkout of it"]]
      : [],
    ...publishes ? ["Once it has finished, it is pushed, and gets a draft pull request"] : [],
  ];
  const notes = [
    doubtOnObjective(objective),
    above && `There is a loop in ${above}/ already. This starts another, in this folder.`,
    ...brief?.doubts ?? [],
    ...list?.notes ?? [],
    ...start.patch.notes,
  ];
  const name = { code: shellWord(`./${file}`) };
  return [
    paragraph({ strong: "Objective" }),
    { quote: objective },
    ...titled(
      "The planner is given these steps",
      brief?.steps.length && !list ? [{ list: brief.steps }] : [],
    ),
    ...describeChoices(start, { where, notes: notes.flatMap((note) => note || []) }),
    paragraph(
      "These choices go in sessions/, and in ",
      name,
      ", which you can edit and run again.",
    ),
  ];
}

/** The checks and settings of a start, with some lines on `where` its work goes, and any `notes`. */
export function describeChoices(
  start: Start,
  { where, notes }: { where: Line[]; notes: string[] },
): Block[] {
  const { script, list, patch: { script: { answers, own } } } = start;
  const { objective_checks = [], task_checks = [] } = answers;
  const open = list?.tasks.filter(({ passes }) => !passes).length ?? 0;
  const constraints = { ...answers.constraints, protect: script.protectedPaths };
  const how: Line[] = [
    ...list ? [`The plan is ${describeList(list)}`] : [],
    ...describeSettings(start),
    describeSandbox(start.sandbox),
    ...describeConstraints(constraints),
    ...script.postPhases.length > 0 ? [`Then come the phases ${listed(script.postPhases)}`] : [],
    ...where,
    ...describeWorktree(start),
    `A run stops after ${callLimit(script.variables) ?? MAX_CALLS + open} calls. ` +
    "The same line carries on from there",
  ];
  const all = [...objective_checks.flatMap((it) => doubtOnCheck(it) || []), ...notes];
  const gate = (symbol: string, checks: GateCheck[]): Line[] =>
    describeGate(checks, { symbol, own });
  const ofTasks = gate(TASK_CHECK, task_checks);
  return [
    ...titled("It is not done until", [{
      list: [
        ...gate("verify_objective", objective_checks),
        ...gate("verify", cycleGateChecks(answers)),
      ],
    }]),
    ...titled("No task is finished until", ofTasks.length > 0 ? [{ list: ofTasks }] : []),
    ...titled("How it runs", [{ list: how }]),
    ...titled("Your own code", describeOwnCode(own)),
    ...titled("Note", all.length > 0 ? [{ list: all }] : []),
  ];
}

/** A task list, in words that follow "The plan is". */
export function describeList({ file, tasks }: TaskList): string {
  const finished = tasks.filter(({ passes }) => passes).length;
  return `${counted(tasks.length, "task")} from ${file}, ${finished} of them finished already`;
}

/** Some blocks under a title, if there are any. */
export function titled(title: string, blocks: Block[]): Block[] {
  return blocks.length > 0 ? [paragraph({ strong: title }), ...blocks] : [];
}

function describeSettings({ agent, reviewers, script, settings, branch }: Start): Line[] {
  const inPlace = settings.LOOP_COMMIT ? "commits each task" : "commits nothing";
  return [
    ...describeRun({
      agent,
      branch: branch !== "",
      jobs: settings.LOOP_JOBS || undefined,
      audit: (settings.LOOP_AUDIT || "1") as RunAnswers["audit"],
      restore: settings.LOOP_RESTORE === 1,
      proof: settings.LOOP_AUDIT === "0" ? undefined : settings.LOOP_PROOF === 1,
      may_change: script.mayChange,
      review: reviewers.join(",") || "none",
    }),
    ...settings.LOOP_PLAN_AGENT ? [`The plans are made by ${settings.LOOP_PLAN_AGENT}`] : [],
    ...settings.LOOP_PLAN_ONLY ? ["It stops once there is a plan, for you to read"] : [],
    ...Number.isFinite(settings.LOOP_BUDGET_USD)
      ? [`Its budget is ${dollars(settings.LOOP_BUDGET_USD)}`]
      : [],
    ...settings.LOOP_MAX_TIME
      ? [`Its time limit is ${duration(settings.LOOP_MAX_TIME * 1000)}`]
      : [],
    ...branch ? [] : [`It edits the files in this folder, and ${inPlace}`],
  ];
}

function describeWorktree({ worktree, patch: { script } }: Start): Line[] {
  if (!worktree) return [];
  const { install, pythons, carried, leftOut } = worktree;
  const isOwn = script.own.some(({ symbol }) => symbol === SET_UP_HOOK);
  const own = isOwn ? `your ${SET_UP_HOOK}()` : script.answers.run?.setup;
  const names = (words: string, paths: string[]): Line[] =>
    paths.length > 0 ? [`${words}: ${listed(paths, 20)}`] : [];
  return [
    ...names("It works with a copy of each Python, and changes none of yours", pythons),
    ...describeRun({ setup: install === SET_UP_HOOK ? own : install }),
    ...names("These files are copied there, and never committed", carried),
    ...names("These are left out, as you have not committed them", leftOut),
  ];
}
