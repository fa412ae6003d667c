// The part of a report on what the person has asked for since the start, and what became of it.
import { type Block, heading, type Line, paragraph } from "../../text/document.ts";
import { clipped, listed, oneLine } from "../../text/phrases.ts";
import { type CommentFate, fatesOf } from "../plan/comment_fates.ts";
import { readPlan } from "../plan/plan_file.ts";
import { readState } from "../run/state.ts";
import { planPathOf } from "../workspace/find_run.ts";
import type { OpenRecord } from "./open_record.ts";

/** A request that has joined the objective. */
export interface RequestReport {
  number: number;
  text: string;
  /** The first cycle that was planned for it, and the commit that the work was then on. */
  cycle: number;
  commit: string | null;
  comments: CommentFate[];
}

/** The requests of a run that has begun. */
export function requestsOf(opened: OpenRecord): RequestReport[] {
  // After a kill, a request may be on record twice.
  const events = opened.record.filter((event) => event.type === "request");
  const requests = [...new Map(events.map((it) => [it.number, it])).values()];
  if (requests.length === 0) return [];
  const [folder, plan] = [opened.run!, { read: () => readPlan(planPathOf(opened)) }];
  const run = { folder, plan, state: { now: readState(folder) } };
  return requests.map(({ number, text, cycle, commit, comments }) => (
    { number, text, cycle, commit, comments: fatesOf(comments, run) }
  ));
}

/** Each request, with a row for each of its comments, and then the notes. */
export function describeRequests(
  { requests, notes }: { requests: RequestReport[]; notes: string[] },
): Block[] {
  const rowOf = (comment: CommentFate): Line[] => [
    [{ link: comment.id, to: comment.url }, ` ${comment.about}`],
    clipped(oneLine(comment.text), 200),
    describeFate(comment),
  ];
  return [
    ...requests.flatMap(({ number, text, cycle, commit, comments }): Block[] => [
      heading(2, `Request ${number}`),
      ...text ? [{ quote: text }] : [],
      ...comments.length > 0
        ? [{ table: [["Comment", "What it says", "What became of it"], ...comments.map(rowOf)] }]
        : [],
      paragraph({
        quiet: `Planned in cycle ${cycle}${commit ? `, on ${commit.slice(0, 7)}` : ""}.`,
      }),
    ]),
    ...notes.length > 0 ? [heading(2, "Notes to the agent"), { list: notes }] : [],
  ];
}

function describeFate({ fate, tasks, reply }: CommentFate): Line {
  if (fate === "open") return { strong: "Not dealt with", tone: "bad" };
  if (fate === "answered") {
    return [{ strong: "No change.", tone: "warn" }, ` ${clipped(reply!, 1000)}`];
  }
  const names = tasks.map(({ task, commit }) => `${task} (${commit.slice(0, 7)})`);
  return [{ strong: "Changed", tone: "good" }, ` by ${listed(names)}`];
}
