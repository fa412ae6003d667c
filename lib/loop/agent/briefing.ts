// An agent starts each call with no memory. Its prompt is what the script's hook prints, and then a
// briefing of what that call needs to know.
import briefingText from "../../../templates/prompts/loop-briefing.md" with { type: "text" };
import fixCheckText from "../../../templates/prompts/loop-fix-check.md" with { type: "text" };
import requestsText from "../../../templates/prompts/loop-requests.md" with { type: "text" };
import { isWithin } from "../../files/exists.ts";
import { formatJson } from "../../files/json.ts";
import { fromFolder } from "../../git/repository.ts";
import { GATES, TASK_CHECK } from "../../loop_script/hook_names.ts";
import { codeOf, isUnchecked, wantsProof } from "../../loop_script/hooks/gate_code.ts";
import { OUTPUT } from "../../loop_script/paths.ts";
import { template, type Values } from "../../session/prompt.ts";
import { bothEnds, excerpt } from "../../text/excerpt.ts";
import { fenced } from "../../text/markdown.ts";
import { listed } from "../../text/phrases.ts";
import { checkOf, parsePlan, type Task, taskName } from "../plan/parse_plan.ts";
import type { PlanFile } from "../plan/plan_file.ts";
import { fatesOf, finishedTasks, type Planning } from "../plan/plan_history.ts";
import { Ending } from "../run/ending.ts";
import { isPlanning, outcomeOfFailure } from "../run/events.ts";
import { takenRequests, wordsOf } from "../run/requests.ts";
import { infoOf } from "../run/run_folder.ts";
import { attemptKey } from "../run/state.ts";
import { commits, type InWorkspace, isWorktree, shownIn } from "../workspace/workspace.ts";
import { type Agent, type Agents, hasOwnSandbox } from "./agents.ts";
import { withoutSignals } from "./signals.ts";

const briefing = template("loop-briefing", briefingText);
/** A template of its own, so that a project's copy of the briefing cannot leave a request out. */
const requestsPrompt = template("loop-requests", requestsText);
const fixCheck = template("loop-fix-check", fixCheckText);

/** The section that the interview writes into the build prompt. Every phase must keep to it. */
const CONSTRAINTS = /^## Constraints\n[^]*?(?=\n## |(?![^]))/m;

/** What a call is for. */
export interface Job {
  phase: string;
  task?: Task;
  /** Set in the phase `FIX_CHECK`: a task, and why its builder calls its check wrong. */
  dispute?: { task: Task; words: string };
}

/** What a briefing is made from. */
export interface BriefingContext extends InWorkspace {
  plan: PlanFile;
  agents: Agents;
  baseline: { gate: { passed: boolean; feedback: string; log: string } };
  /** How many cycles in a row have failed alike, once that is enough to mention. */
  cycle: { repeats: number };
}

/** What a briefing is made from, and the agent that it is for. */
type BriefingFor = BriefingContext & { agent: Agent };

/** The whole prompt for a call. `notes` are the person's. */
export async function promptFor(
  whole: BriefingContext,
  job: Job & { agent: Agent; notes: string },
): Promise<string> {
  const run = { ...whole, agent: job.agent };
  const { hooks, script, state: { now }, folder, handOff, baseline, workspace } = run;
  const { phase, task, dispute } = job;
  const quoted = (text = "", language = ""): string => text && fenced(inert(run, text), language);
  const shown = (task?: Task): string => quoted(task && bothEnds(formatJson(task), 32_000), "json");
  const prompt = dispute
    ? await fixCheck({
      objective: inert(run, script.objective),
      task: shown(dispute.task),
      words: quoted(bothEnds(withoutSignals(dispute.words), 4000)),
    }).render(hooks.dir)
    : await printedBy(run, phase);
  if (!prompt) {
    throw new Ending("error", `Cannot call the agent: gen_${phase}_prompt printed nothing.`);
  }
  const unseen = [now.errors, now.gap].filter((text) => !prompt.includes(inert(run, text)));
  const archived = isPlanning(phase) && now.archive
    ? parsePlan(folder.read(now.archive)).tasks
    : [];
  const open = archived.filter((task) => !task.passes).map((task) => `- ${taskName(task)}`);
  const carried = (isWorktree(workspace) ? workspace.carried.paths : [])
    .map((path) => fromFolder(workspace.files, path))
    .filter((path) => path !== hooks.name && !isWithin(path, OUTPUT));
  const isFirstPlan = phase === "plan" && !now.requests_taken;
  const { steps = [], background = "" } = isFirstPlan && infoOf(folder).assignment || {};
  const values = {
    script: hooks.name,
    task: shown(task),
    ...rulesFor(run, job),
    last_attempt: quoted(now.attempts[attemptKey(job)]),
    failures: quoted(excerpt(unseen.join("\n\n"), 4000)),
    steps: quoted(steps.map((step, index) => `${index + 1}. ${step}`).join("\n")),
    background: quoted(bothEnds(background, 8000)),
    baseline: isFirstPlan ? quoted(baseline.gate.feedback) : "",
    baseline_log: baseline.gate.log,
    repeats: phase === "replan" && run.cycle.repeats ? String(run.cycle.repeats) : "",
    gate_log: now.gate_log,
    archive: isPlanning(phase) ? now.archive : "",
    open_tasks: inert(run, bothEnds(open.join("\n"), 4000)),
    checks: quoted(bothEnds(codeOf(script, GATES), 8000), "bash"),
    task_check: quoted(bothEnds(codeOf(script, [TASK_CHECK]), 4000), "bash"),
    is_planning: isPlanning(job.phase) ? "yes" : "",
    jobs: run.settings.LOOP_JOBS > 1 ? String(run.settings.LOOP_JOBS) : "",
    commits: commits(workspace) ? "yes" : "",
    clean: isWorktree(workspace) ? "yes" : "",
    carried: inert(run, listed(carried, 30)),
    constraints: CONSTRAINTS.test(prompt) ? "" : await constraintsOf(run),
    writable: writableFor(run),
    has_secrets: run.secrets.all.length > 0,
    protected: [hooks.name, ...script.protectedPaths].map((path) => `- \`${path}\``).join("\n"),
    standing_notes: inert(run, now.standing_notes.join("\n\n")),
    question: quoted(now.question),
    notes: job.notes.trim(),
  };
  const requests = inert(run, await briefRequests(run, phase)).trim();
  const rules = (await briefing(values).render(hooks.dir)).trim();
  const text = `${[prompt, requests, rules].filter(Boolean).join("\n\n")}\n`;
  return handOff.attach(run.secrets.mask(text), { run: folder, shownIn: shownIn(workspace, ".") });
}

/** Which of the briefing's rules hold for a call. */
function rulesFor(run: BriefingFor, { phase, task, dispute }: Job): Values {
  const { script, settings: { LOOP_AUDIT }, baseline: { gate }, agents } = run;
  const isAudited = LOOP_AUDIT !== "0" && !isUnchecked(script);
  const needsProof = wantsProof(run);
  const writesChecks = isPlanning(phase) || dispute !== undefined;
  const lacksCheck = task !== undefined && !checkOf(task);
  return {
    red: isAudited && !gate.passed,
    green: needsProof && gate.passed,
    keeps_passing: isAudited && !needsProof && gate.passed,
    lenient: isAudited && LOOP_AUDIT !== "strict",
    strict: isAudited && LOOP_AUDIT === "strict",
    may_change: isAudited && script.mayChange.map((path) => `\`${path}\``).join(", "),
    reviewed: agents.reviewers.length > 0,
    plans_checks: needsProof && isPlanning(phase),
    has_check: checkOf(task) !== undefined,
    lacks_check: needsProof && lacksCheck,
    good_checks: needsProof && (writesChecks || lacksCheck),
  };
}

/** What a call of this phase is told of the person's requests. It is empty if there are none. */
async function briefRequests(run: InWorkspace & Planning, phase: string): Promise<string> {
  const requests = takenRequests(run.folder);
  if (requests.length === 0) return "";
  const plans = isPlanning(phase);
  const checks = (plans ? finishedTasks(run) : []).flatMap((it) =>
    !it.isRetired && it.command || []
  );
  const open = fatesOf(plans ? requests.flatMap(({ comments }) => comments) : [], run)
    .filter(({ fate }) => fate === "open");
  return await requestsPrompt({
    requests: wordsOf(requests),
    has_comments: requests.some(({ comments }) => comments.length > 0),
    needs_proof: wantsProof(run) && requests.at(-1)!.needs_proof,
    is_planning: plans,
    kept_checks: checks.length > 0 && fenced(bothEnds([...new Set(checks)].join("\n"), 8000)),
    open_comments: open.map(({ id }) => id).join(", "),
  }).render(run.hooks.dir);
}

/** Where the agent may write, as a list. It is empty if that is anywhere. */
function writableFor(run: BriefingFor): string {
  const { sandbox, workspace, agent } = run;
  if (!sandbox.isConfined) return "";
  return [
    workspace.files.git ? "this project, as it is checked out here" : "this folder",
    "the temporary folders",
    ...hasOwnSandbox(agent) ? [] : ["the caches of package managers and compilers"],
    ...sandbox.choice.added.map((path) => `\`${inert(run, path)}\``),
  ].map((place) => `- ${place}`).join("\n");
}

/** What a phase's prompt hook prints. */
async function printedBy(run: BriefingFor, phase: string): Promise<string> {
  const { hooks, settings, state: { now }, signal, clock, emit } = run;
  const hook = `gen_${phase}_prompt`;
  const feedback = [inert(run, now.errors), inert(run, now.gap)];
  const args = phase === "replan" ? [String(now.cycle), ...feedback] : [];
  const { ran, stdout, stderr } = await hooks.run(["prompt", ...feedback, hook, ...args], {
    planFaults: run.plan.faults,
    filter: run.secrets.maskOutput,
    seconds: settings.LOOP_GATE_TIMEOUT,
    signal,
    clock,
  }).catch((error) => {
    throw new Ending("error", `Cannot call the agent: ${hook} ${outcomeOfFailure(error)}.`);
  });
  if (!ran) {
    throw new Ending(
      "error",
      `Cannot call the agent: ${hooks.name} exits before ${hook} can run.`,
      stderr,
    );
  }
  if (stderr.trim()) emit({ type: "notice", message: `${hook}: ${bothEnds(stderr, 1000)}` });
  return stdout.replace(/\n+$/, "");
}

async function constraintsOf(run: BriefingFor): Promise<string> {
  if (!run.script.functions.get("gen_build_prompt")?.includes("## Constraints")) return "";
  return CONSTRAINTS.exec(await printedBy(run, "build"))?.[0].trim() ?? "";
}

/** Text from a gate or a model can hold anything, and the agent's program must not act on it. */
function inert({ agent }: BriefingFor, text: string): string {
  return agent.adapter.escape?.(text) ?? text;
}
