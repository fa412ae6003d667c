// The part of a prompt that tells of a person's requests. It has a template of its own, so that a
// project's copy of the briefing cannot leave it out.
import requestsText from "../../../templates/prompts/loop-requests.md" with { type: "text" };
import { wantsProof } from "../../loop_script/hooks/gate_code.ts";
import { template } from "../../session/prompt.ts";
import { bothEnds } from "../../text/excerpt.ts";
import { fenced } from "../../text/markdown.ts";
import { fatesOf } from "../plan/comment_fates.ts";
import { finishedTasks, type Planning } from "../plan/task_checks.ts";
import { isPlanning } from "../run/events.ts";
import { takenRequests, wordsOf } from "../run/requests.ts";
import type { InWorkspace } from "../workspace/workspace.ts";

const requestsPrompt = template("loop-requests", requestsText);

/** What a call of this phase is told of them. It is empty if there are none. */
export async function briefRequests(run: InWorkspace & Planning, phase: string): Promise<string> {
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
