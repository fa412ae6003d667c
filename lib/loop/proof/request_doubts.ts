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
    ...wantsProof(run) ? [...sharingProof(run), ...unheeded(run)] : [],
    ...unchanged(run, requests),
    ...dropped(run, requests),
  ];
}

/** The requests that had no proof when the next came. A later one's proof does not count for them. */
function unproven({ state }: Planning): Doubt[] {
  return state.now.revisions.slice(0, -1).filter(({ proof }) => proof === "lacking").map((
    { request },
  ) =>
    doubtIfMet(request, `No check had shown request ${request} to be met when the next one came.`)
  );
}

/** Work that was still to do when a request came gives proof, even if the request is ignored. */
function sharingProof({ state }: Planning): Doubt[] {
  return state.now.revisions.filter((it) => it.proof === "needed" && it.shares_proof).map((
    { request },
  ) =>
    doubtIfMet(
      request,
      `Request ${request} came while other work was left, whose proof may pass for its own.`,
    )
  );
}

/** If the same tasks and checks are planned again, the proof is theirs, and says nothing of the request. */
function unheeded(run: Planning): Doubt[] {
  const plans = everyPlan(run).map(({ tasks }) => tasks);
  const workIn = (tasks: Task[]): Set<string> =>
    new Set(tasks.map((task) => JSON.stringify([task.title, checkOf(task)])));
  return run.state.now.revisions.filter(({ proof, cycle }) => {
    const [before = [], after = []] = [plans[cycle - 2], plans[cycle - 1]];
    const left = workIn(before.filter(({ passes }) => !passes));
    const planned = workIn(after).difference(workIn(before.filter(({ passes }) => passes)));
    return proof === "needed" && left.size > 0 && left.symmetricDifference(planned).size === 0;
  }).map(({ request }) =>
    doubtIfMet(
      request,
      `Request ${request} added no task or check to the plan, and took none away.`,
    )
  );
}

function doubtIfMet(request: number, text: string): Doubt {
  return { ...doubtOf(text), question: `whether request ${request} is met` };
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
