// `loop start` in two steps: work out all that it would do, and then, once that is agreed, set it up.
import { dirname, relative, resolve } from "node:path";
import { openClient } from "../engines/client.ts";
import { Git } from "../git/git.ts";
import { allChecks, asWritten, type PartialAnswers } from "../interview/answers/answers.ts";
import type { Brief } from "../interview/brief.ts";
import { type GivenAnswers, saveAnswers } from "../interview/create_interview.ts";
import type { Consent } from "../interview/interview.ts";
import { interviewFlow } from "../interview/interview_flow.ts";
import { type InterviewPatch, planPatch } from "../interview/patch/plan_patch.ts";
import { chooseAgents, registryOf, reviewersAmong } from "../loop/agent/choose_agent.ts";
import { readTaskList, type TaskList } from "../loop/plan/lists/read_list.ts";
import { cannotStart } from "../loop/run/ending.ts";
import { acceptanceFilesIn } from "../loop/workspace/branch/carry_over.ts";
import { chooseRun } from "../loop/workspace/choose_run.ts";
import { findPlace, findRun, runsAround } from "../loop/workspace/find_run.ts";
import { chooseSandbox, type SandboxChoice } from "../loop/workspace/sandbox/sandbox.ts";
import { Needs } from "../loop/workspace/set_up/needs.ts";
import {
  refuseIfMissing,
  refuseUncommittedScripts,
  refuseUnworkable,
} from "../loop/workspace/set_up/refusals.ts";
import { type Definitions, Hooks } from "../loop_script/hooks/hooks.ts";
import type { OpenScript } from "../loop_script/hooks/open_script.ts";
import {
  branchAskedBy,
  defaultAgent,
  readSettings,
  type Settings,
} from "../loop_script/hooks/settings.ts";
import { leavePointers } from "../loop_script/launcher/pointers.ts";
import { refuseIfRunning } from "../loop_script/running_loop.ts";
import { hasOwnEngine } from "../migrate/own_engine.ts";
import { refuseSecrets } from "../session/folder/private_context.ts";
import { play, savedSession } from "../session/play.ts";
import { importTasks, isTakenUp } from "./runs/import_tasks.ts";
import { answersFor, type StartRequest } from "./start_answers.ts";

/** What `loop start` has chosen. */
export interface Start {
  file: string;
  given: GivenAnswers;
  brief?: Brief;
  consent: Consent;
  patch: InterviewPatch;
  agent: string;
  /** The engines that may review the work, in order. */
  reviewers: string[];
  /** The settings that the run will have. A hand edit or the environment may overrule the answers. */
  settings: Settings;
  sandbox: SandboxChoice;
  /** What the script will define. */
  script: Definitions;
  /** The branch that it will work on, or "". */
  branch: string;
  worktree?: WorktreePreview;
  /** Undefined if the plan is the agent's to make, or the run has this list already. */
  list?: TaskList;
}

/** What a branch's worktree is to get besides its commit. */
interface WorktreePreview {
  /** The command, or the name of the hook, that installs its dependencies. It may be "". */
  install: string;
  /** The Python environments that are copied. */
  pythons: string[];
  carried: string[];
  leftOut: string[];
}

/** Checks a request, and fills in what it leaves open. It changes nothing. */
export async function planStart(typed: StartRequest): Promise<Start> {
  // An interview records its script by the path from the project folder.
  const request = { ...typed, file: relative(".", typed.file) };
  const { file, force = false, settled = {} } = request;
  const dir = dirname(resolve(file));
  refuseIfRunning(dir, "start");
  const list = request.tasks === undefined ? undefined : readTaskList(request.tasks);
  const given = await answersFor(request);
  const objective = asWritten(given.answers.objective);
  const place = await findPlace(dir);
  const here = await findRun(place, { branch: "HEAD" });
  const consent = {
    yes: true,
    force,
    settled,
    keepOutput: here.goal?.objective === objective,
  };
  const patch = await planPatch(file, given.answers, { ...consent, seen: given.seen });
  if (
    asWritten(patch.script.answers.objective ?? "") !== objective &&
    Object.values(settled).includes("mine")
  ) {
    throw cannotStart(
      `you chose to keep the objective that ${file} has. To work on that, run ./${file}`,
    );
  }
  if (hasOwnEngine(patch.after)) {
    throw cannotStart(
      `${file} has an engine of its own. First run: riffloop loop upgrade`,
    );
  }
  const shell = { bash: "bash", baseEnv: { ...Deno.env.toObject(), ...request.env } };
  const script = await new Hooks(resolve(file), patch.after, shell).describe();
  const { variables, env, objective: read } = script;
  const settings = readSettings({ ...variables, ...request.settings });
  const agent = request.agent ?? defaultAgent(variables);
  // The top of the script may put the agent on PATH.
  const hooks = new Hooks(resolve(file), patch.after, { ...shell, baseEnv: env });
  const agents = request.agent || request.mayRun
    ? await chooseAgents(agent, { hooks, settings })
    : undefined;
  const reviewers = reviewersAmong(agent.split(","), {
    setting: settings.LOOP_REVIEW,
    registry: await registryOf(dir, { isNeeded: agent !== "custom" }),
  });
  for (const name of reviewers) openClient(dir).check(name);
  const { branch, known } = await chooseRun(place, {
    goal: { script: hooks.name, objective: read },
    branch: branchAskedBy(settings),
    name: request.name,
    assignment: request.assignment,
  });
  const last = known ??
    (await runsAround(place)).find((it) => !it.closed && (it.branch?.name ?? "") === branch);
  const isResumed = list && last && isTakenUp(last, { list, objective });
  const worktree = branch && place.repository
    ? await previewWorktree(new Git(place.repository, { baseEnv: env }), {
      opened: { hooks, script },
      answers: patch.script.answers,
      isNew: !last,
      ruleFiles: agents?.ruleFiles ?? [],
    })
    : undefined;
  return {
    ...{ file, given, consent, patch, agent, reviewers, settings, script, branch, worktree },
    brief: request.brief,
    sandbox: await chooseSandbox({ hooks, script }),
    list: isResumed ? undefined : list,
  };
}

interface PreviewOptions {
  opened: OpenScript;
  answers: PartialAnswers;
  ruleFiles: string[];
  /** False if the run has begun already. */
  isNew: boolean;
}

/** Looks at the checkout as a run on a branch will, and refuses one that could not work there. */
async function previewWorktree(
  checkout: Git,
  { opened, answers, ruleFiles, isNew }: PreviewOptions,
): Promise<WorktreePreview> {
  const needs = await Needs.of(checkout, opened);
  await refuseUnworkable(needs);
  if (isNew) await refuseUncommittedScripts(needs);
  for (const { command } of allChecks(answers)) {
    if (command) await refuseIfMissing(needs, command, "check");
  }
  if (answers.run?.setup) await refuseIfMissing(needs, answers.run.setup, "install");
  const { top } = checkout.repository;
  const { script, wanted, leftOut } = await acceptanceFilesIn(needs, ruleFiles);
  const shown = (python: string): string =>
    python.startsWith(`${top}/`) ? relative(top, dirname(dirname(python))) : python;
  return {
    install: await needs.installIn(needs.tree),
    pythons: needs.python.copiesIn(top).map(({ python }) => shown(python)),
    carried: [...wanted].filter((path) => path !== script),
    leftOut,
  };
}

/** The text that the script would have for a request. */
export async function scriptFor(request: StartRequest): Promise<string> {
  const { file, force } = request;
  const { answers, seen } = await answersFor(request);
  return (await planPatch(file, answers, { force, seen, keepOutput: true })).after;
}

/** Writes the script, by way of an interview's session, and the plan. */
export async function applyStart(start: Start): Promise<void> {
  const { file, given, consent, patch, list } = start;
  if (patch.changed) {
    // The session would refuse them too, but in the name of an interview.
    await refuseSecrets(given.answers, { dir: Deno.cwd(), action: "start" });
    const folder = await saveAnswers(given, {});
    await play(savedSession(folder, interviewFlow(consent)), { dir: Deno.cwd(), runMode: "run" });
  }
  leavePointers(dirname(resolve(file)));
  if (list) await importTasks(dirname(resolve(file)), list);
}
