// The words for a run's events, which the screen, the logs and the report share.
import { clipped, listed, oneLine, shortCommit } from "../../text/phrases.ts";
import type { BranchCommands, EventOf, TaskEvent } from "../run/events.ts";
import type { Request } from "../run/requests.ts";

const SHORT_NAMES = new Map([
  ["verify_task", "check"],
  ["setup_worktree", "set up"],
  ["check_command", "own check"],
  ["request_baseline", "baseline"],
  ["check_after", "recheck"],
  ["check_before", "without"],
  ["old_tests", "old tests"],
  ["new_tests", "new tests"],
]);

/** The runs on the starting source, in which a failure is proof. */
const ON_OLD_SOURCE = ["new_tests", "check_before"];

/** Whether a step has turned out as one would hope. */
export function isGoodNews({ phase = "", outcome }: { phase?: string; outcome: string }): boolean {
  return /^(ok|passed)$/.test(outcome) !== ON_OLD_SOURCE.includes(phase);
}

/** What to say beside the outcome of a check. */
export function remarkOn(check: EventOf<"check" | "gate">): string {
  if (ON_OLD_SOURCE.includes(check.phase)) {
    return isGoodNews(check) ? "on the old source, which is proof" : "on the old source too";
  }
  if (check.phase === "request_baseline") return "before your request";
  if (check.phase === "old_tests") return "on the new source";
  return check.phase === "rebuild" ? "with the delivered files back" : check.reason;
}

/** What a step is called for a person, as in "build T-002". */
export function stepName(
  { phase, task, lane, clean }: {
    phase: string;
    task?: string | null;
    lane?: number;
    clean?: true;
  },
): string {
  const place = lane ? `lane ${lane}` : clean ? "clean" : "";
  return `${SHORT_NAMES.get(phase) ?? phase} ${task ?? place}`.trim();
}

/** Who works in a run, in words that follow "with". */
export function agentsOf(
  { agent, plan_agent }: Pick<EventOf<"start">, "agent" | "plan_agent">,
): string {
  return agent + (plan_agent ? `, and ${plan_agent} to plan` : "");
}

/** Whether any work was done by an agent other than `agent`, so that each piece must say by whom. */
export function hasOtherWorkers(
  { agent, work }: { agent: string | null; work: { agents: string[] }[] },
): boolean {
  return work.some(({ agents }) => agents.some((it) => it !== agent));
}

/** An agent's name for the line of its call, unless it is the run's only one. */
export function agentTag(agent: string | undefined, start?: EventOf<"start">): string {
  return !agent || (agent === start?.agent && !start.plan_agent) ? "" : `[${agent}]`;
}

/** The warnings, less those that an ending's `detail` says already. */
export function warningsBeyond(detail: string, warnings: string[]): string[] {
  const said = oneLine(detail);
  return warnings.filter((text) => !said.includes(oneLine(text).replace(/^The .*?: |…$/g, "")));
}

/** What became of a task, in words that follow its id. */
export function fateOf({ outcome, commit, files, reason }: TaskEvent): string {
  if (outcome === "committed") return `is committed as ${shortCommit(commit!)}: ${listed(files!)}`;
  if (outcome === "undone") return "is undone";
  return `${outcome === "redone" ? "is to be done again, as" : "is set aside:"} ${reason}`;
}

/** A request in a line. */
export function gistOf({ number, text, comments }: Request): string {
  const more = comments.length > 0 &&
    `From the pull request: ${listed(comments.map(({ id }) => id))}.`;
  return `Request ${number}: ${[clipped(oneLine(text), 200), more].filter(Boolean).join(" ")}`;
}

/** What a person can do next with a run on a branch, each command under a comment that says what. */
export function nextSteps(
  run: string,
  { isDone, commands }: { isDone: boolean; commands: BranchCommands },
): string {
  return [
    `# To review it:\n${commands.review}`,
    ...isDone ? [`# To ask for a change:\nriffloop loop revise ${run} "…"`] : [],
    isDone
      ? `# To merge it:\nriffloop loop merge ${run}`
      : `# To carry on:\nriffloop loop resume ${run}`,
    `# To discard it:\nriffloop loop discard ${run}`,
  ].join("\n");
}
