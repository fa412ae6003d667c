// `loop start` in two steps: work out all that it would do, and then, once that is agreed, set it up.
import { dirname, relative, resolve } from "node:path";
import { testCommand } from "../ecosystems/test_command.ts";
import { openClient } from "../engines/client.ts";
import { InputError } from "../errors.ts";
import { exists } from "../files/exists.ts";
import { Git } from "../git/git.ts";
import {
  type Answers,
  asWritten,
  checkedAnswers,
  parseAnswers,
  type RunAnswers,
} from "../interview/answers/answers.ts";
import { canBranch, safeRun, withoutHandWritten } from "../interview/answers/run_answers.ts";
import { createInterview, lastAnswers } from "../interview/create_interview.ts";
import type { Consent } from "../interview/interview.ts";
import { interviewFlow } from "../interview/interview_flow.ts";
import { planPatch } from "../interview/patch/plan_patch.ts";
import {
  chooseAgents,
  installedAgents,
  registryOf,
  reviewersAmong,
} from "../loop/agent/choose_agent.ts";
import { readTaskList, type TaskList } from "../loop/plan/task_list.ts";
import { cannotStart } from "../loop/run/ending.ts";
import { chooseRun } from "../loop/workspace/choose_run.ts";
import { findPlace, findRun, runsAround } from "../loop/workspace/find_run.ts";
import { type Definitions, Hooks } from "../loop_script/hooks/hooks.ts";
import {
  branchAskedBy,
  defaultAgent,
  readSettings,
  type Settings,
} from "../loop_script/hooks/settings.ts";
import { leavePointers } from "../loop_script/launcher/pointers.ts";
import { LoopScript } from "../loop_script/loop_script.ts";
import type { Patch } from "../loop_script/patch/patch.ts";
import { refuseIfRunning } from "../loop_script/running_loop.ts";
import { hasOwnEngine } from "../migrate/own_engine.ts";
import { play, savedSession } from "../session/play.ts";
import { previewWorktree, type WorktreePreview, writtenByHand } from "./preview_start.ts";
import { importTasks, isTakenUp } from "./runs/import_tasks.ts";

/** What a person typed. The current folder is the project's. */
export interface StartRequest {
  file: string;
  objective: string;
  checks: string[];
  taskChecks: string[];
  protect: string[];
  mayChange: string[];
  /** False if the checks only have to keep passing. */
  proof?: boolean;
  /** The word "auto" goes back to the install that the project's files imply. */
  setup?: string;
  name?: string;
  tasks?: string;
  agent?: string;
  review?: string;
  jobs?: number;
  force: boolean;
  /** False if the choices are only to be shown, which needs no agent to be installed. */
  mayRun: boolean;
}

/** What `loop start` has chosen. */
export interface Start {
  file: string;
  answers: Answers;
  consent: Consent;
  patch: Patch;
  agent: string;
  /** The engines that may review the work, in order. */
  reviewers: string[];
  /** The settings that the run will have. A hand edit or the environment may overrule the answers. */
  settings: Settings;
  /** What the script will define, and by name the text of what a person has written in it. */
  script: Definitions;
  byHand: Map<string, string>;
  /** The branch that it will work on, or "". */
  branch: string;
  worktree?: WorktreePreview;
  /** Undefined if the plan is the agent's to make, or the run has this list already. */
  list?: TaskList;
}

/** The symbols that hold an interview's constraints. */
const CONSTRAINTS = ["PROTECTED_PATHS", "gen_build_prompt"];

/** Checks a request, and fills in what it leaves open. It changes nothing. */
export async function planStart(typed: StartRequest): Promise<Start> {
  // An interview records its script by the path from the project folder.
  const request = { ...typed, file: relative(".", typed.file) };
  const { file, force } = request;
  const dir = dirname(resolve(file));
  refuseIfRunning(dir, "start");
  const list = request.tasks === undefined ? undefined : readTaskList(request.tasks);
  const answers = await answersFor(request);
  const objective = asWritten(answers.objective);
  const place = await findPlace(dir);
  const here = await findRun(place, { branch: "HEAD" });
  const consent = {
    yes: true,
    force,
    keepOutput: here.goal?.objective === objective,
  };
  const patch = await planPatch(file, answers, consent);
  if (hasOwnEngine(patch.after)) {
    throw cannotStart(
      `${file} has an engine of its own. First run: riffloop loop upgrade`,
    );
  }
  if (!force) await refuseLostConstraints(patch, { answers, request });
  const shell = { bash: "bash", baseEnv: Deno.env.toObject() };
  const script = await new Hooks(resolve(file), patch.after, shell).describe();
  const { variables, env, objective: read } = script;
  const settings = readSettings(variables);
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
  });
  const last = known ??
    (await runsAround(place)).find((it) => !it.closed && (it.branch?.name ?? "") === branch);
  const isResumed = list && last && isTakenUp(last, { list, objective });
  const worktree = branch && place.repository
    ? await previewWorktree(new Git(place.repository, { baseEnv: env }), {
      opened: { hooks, script },
      answers,
      isNew: !last,
      ruleFiles: agents?.ruleFiles ?? [],
    })
    : undefined;
  return {
    ...{ file, answers, consent, patch, agent, reviewers, settings, script, branch, worktree },
    byHand: writtenByHand(patch.after, file),
    list: isResumed ? undefined : list,
  };
}

/** Writes the script, by way of an interview's session, and the plan. */
export async function applyStart({ file, answers, consent, patch, list }: Start): Promise<void> {
  if (patch.changed) {
    const folder = await createInterview({ file, answers }, {});
    await play(savedSession(folder, interviewFlow(consent)), { dir: Deno.cwd(), runMode: "run" });
  }
  leavePointers(dirname(resolve(file)));
  if (list) await importTasks(dirname(resolve(file)), list);
}

/** The last interview's rules for the agent still hold. Its other answers hold only for the same objective. */
async function answersFor(request: StartRequest): Promise<Answers> {
  const {
    file,
    objective,
    checks,
    taskChecks,
    protect,
    mayChange,
    agent,
    review,
    proof,
    jobs,
    setup,
  } = request;
  if ((jobs || setup) && !await canBranch(file)) {
    throw cannotStart(`${jobs ? "--jobs" : "--setup"} needs a git repository that has a commit.`);
  }
  const last = earlierAnswers(file);
  const same = last?.objective === objective.trim() ? last : undefined;
  const may_change = mayChange.length > 0
    ? [...new Set([...same?.run?.may_change ?? [], ...mayChange])]
    : undefined;
  const given = Object.entries({ agent, review, proof, may_change, jobs, setup }).filter(([, it]) =>
    it !== undefined
  );
  const run = { ...await usualRun(file, last?.run), ...same?.run, ...Object.fromEntries(given) };
  if (run.setup === "auto") delete run.setup;
  const protects = [...new Set([...last?.constraints?.protect ?? [], ...protect])];
  return checkedAnswers({
    ...same,
    objective,
    objective_checks: same && checks.length === 0
      ? same.objective_checks
      : await checksFor(request),
    ...taskChecks.length > 0 && { task_checks: taskChecks.map((command) => ({ command })) },
    constraints: protect.length > 0
      ? { ...last?.constraints, protect: protects }
      : last?.constraints,
    run,
  });
}

/** A safe run, with the agent and the install command that were used last. */
async function usualRun(file: string, last: RunAnswers = {}): Promise<RunAnswers> {
  const safe = await safeRun(file);
  // If none is installed, the run says how to install the default.
  const [installed] = installedAgents(await registryOf(".", { isNeeded: false }));
  const { agent = installed, setup } = last;
  return withoutHandWritten({ ...safe, agent, setup }, file);
}

/** The constraints are kept by way of the last interview's session, which a clone may lack. */
async function refuseLostConstraints(
  patch: Patch,
  { answers, request: { file, protect } }: { answers: Answers; request: StartRequest },
): Promise<void> {
  // The paths that the line adds are meant to change those symbols.
  const { before, after } = protect.length > 0
    ? await planPatch(file, { ...answers, constraints: earlierAnswers(file)?.constraints })
    : patch;
  const codeIn = (source: string): string =>
    CONSTRAINTS.flatMap((name) => new LoopScript(source, file).definitionsOf(name))
      .map(({ from, to }) => source.slice(from, to)).join("\n");
  if (before === undefined || codeIn(before) === codeIn(after)) return;
  throw cannotStart(
    `${file} has protected paths or constraints from an interview that is not in ` +
      "sessions/, or whose answers.yaml has changed since, and they would be lost. " +
      "Bring that session back or run it, or add --force to drop them.",
  );
}

async function checksFor({ file, checks }: StartRequest): Promise<Answers["objective_checks"]> {
  const commands = checks.length > 0
    ? checks
    : [await testCommand(dirname(resolve(file))) ?? []].flat();
  if (commands.length > 0) return commands.map((command) => ({ command }));
  throw cannotStart(
    "no test command was found here, so nothing could tell when the work is done. " +
      'Give one, as in --check "make test". For other kinds of check, run: riffloop interview',
  );
}

function earlierAnswers(file: string): Answers | undefined {
  try {
    return exists(file) ? parseAnswers(lastAnswers(Deno.cwd(), file), file) : undefined;
  } catch (error) {
    // Without an earlier interview, they are the blank form.
    if (!(error instanceof InputError)) throw error;
  }
}
