// What a person's requests may leave to judgement, besides any change to the tests.
import { wantsProof } from "../../loop_script/hooks/gate_code.ts";
import { checkOf, type Task, taskName } from "../plan/parse_plan.ts";
import { everyPlan, fatesOf, type Planning } from "../plan/plan_history.ts";
import { type Request, takenRequests } from "../run/requests.ts";
import type { InWorkspace } from "../workspace/workspace.ts";
import { type Doubt, doubtOf } from "./audit.ts";

/** The doubts on finished work that has had any requests. */
export function doubtsOnRequests(run: Planning & InWorkspace): Doubt[] {
  const requests = takenRequests(run.folder);
  if (requests.length === 0) return [];
  return [
    ...unproven(run),
    ...wantsProof(run) ? unheeded(run) : [],
    ...unchanged(run, requests),
    ...dropped(run, requests),
  ];
}

/** The requests that had no proof when the next came. A later one's proof does not count for them. */
function unproven({ state }: Planning): Doubt[] {
  return state.now.revisions.slice(0, -1).filter(({ proof }) => proof === "lacking").map((it) => ({
    ...doubtOf(`No check had shown request ${it.request} to be met when the next one came.`),
    question: `whether request ${it.request} is met`,
  }));
}

/** If the same tasks and checks are planned again, the proof is theirs, and says nothing of the request. */
function unheeded(run: Planning): Doubt[] {
  const plans = everyPlan(run).map(({ tasks }) => tasks);
  // A planner often rewords a title, so a task that has a check is known by that.
  const workOf = (task: Task): string => checkOf(task) || task.title;
  return run.state.now.revisions.filter(({ proof, cycle }) => {
    const [before = [], after = []] = [plans[cycle - 2], plans[cycle - 1]];
    const left = new Set(before.filter(({ passes }) => !passes).map(workOf));
    const planned = new Set(after.map(workOf));
    const isKnown = planned.isSubsetOf(new Set(before.map(workOf)));
    return proof === "needed" && left.size > 0 && isKnown && left.isSubsetOf(planned);
  }).map(({ request }) => ({
    ...doubtOf(`Request ${request} added no task or check to the plan, and took none away.`),
    question: `whether request ${request} is met`,
  }));
}

function unchanged(run: Planning, requests: Request[]): Doubt[] {
  const fates = fatesOf(requests.flatMap(({ comments }) => comments), run);
  return fates.filter(({ fate }) => fate !== "changed").map(({ id, about, fate, reply }) => {
    const why = fate === "open" ? "No task for it has a commit." : `The planner replied: ${reply}`;
    return {
      ...doubtOf(`Nothing was changed for ${id}, ${about}. ${why}`),
      question: "the comments that led to no change",
    };
  });
}

/** The tasks of a person's own list that a new plan has left out, though no request names them. */
function dropped(run: Planning, requests: Request[]): Doubt[] {
  const { imported, imported_cycle } = run.state.now;
  const [list, ...later] = imported ? everyPlan(run).slice(imported_cycle - 1) : [];
  const finished = new Set(
    later.flatMap(({ tasks }) => tasks).filter((it) => it.passes).map((it) => it.title),
  );
  const said = wordsIn(requests.map(({ text }) => text).join(" "));
  // A person calls T-004 "item 4".
  const isNamed = (id: string, title: string): boolean =>
    [id, title, id.replace(/^\D*0*(?=\d)/, "")].some((name) => said.includes(wordsIn(name)));
  return (list?.tasks ?? [])
    .filter(({ id, title, passes }) => !passes && !finished.has(title) && !isNamed(id, title))
    .map((task) => ({
      ...doubtOf(`The person's task ${taskName(task)} was not planned again under its title.`),
      question: "the tasks of your list that were left out",
    }));
}

function wordsIn(text: string): string {
  return ` ${text.toLowerCase().match(/[\p{L}\p{N}]+/gu)?.join(" ")} `;
}
