// A request is a change that a person asks for once a run has begun. Another process may add one at
// any moment, so they have a file of their own. The run's state counts those that it has taken up.
import { existsSync } from "node:fs";
import { formatJson } from "../../files/json.ts";
import * as z from "../../files/zod.ts";
import { REQUESTS } from "../../loop_script/paths.ts";
import { fenced } from "../../text/markdown.ts";
import { holdFolder, readRunJson, type RunFiles, type RunFolder } from "./run_folder.ts";
import { readState } from "./state.ts";

const commentSchema = z.object({
  /** Such as C1. It is what the plan and the report call it. */
  id: z.string(),
  /** Tells it from the comments that the run has been given before. */
  key: z.string(),
  /** Who said it and where, or which check failed. */
  about: z.string(),
  text: z.string(),
  url: z.string(),
});

/** A review comment on a pull request, with any replies to it; or a check that failed there. */
export type Comment = z.output<typeof commentSchema>;

/** The fields of a request. */
export const requestSchema = z.object({
  /** Counts from 1. */
  number: z.int(),
  text: z.string(),
  comments: z.array(commentSchema),
  needs_proof: z.boolean(),
});

export type Request = z.output<typeof requestSchema>;

/** A request that no run has yet. */
export interface NewRequest extends Pick<Request, "text" | "needs_proof"> {
  comments: NewComment[];
}

export type NewComment = Omit<Comment, "id">;

/** Thrown in place of a call while a request is waiting, so that the run plans again first. */
export class Revised extends Error {}

/** All of a run's requests, oldest first. */
export function requestsIn(run: RunFiles): Request[] {
  const schema = z.array(requestSchema);
  return existsSync(run.path(REQUESTS)) ? readRunJson(run, { file: REQUESTS, schema }) : [];
}

/** Those that have joined the objective. */
export function takenRequests(run: RunFiles): Request[] {
  const all = requestsIn(run);
  return all.length > 0 ? all.slice(0, readState(run).requests_taken) : [];
}

/** Those that the run has not yet planned for. */
export function waitingRequests(run: RunFiles): Request[] {
  const all = requestsIn(run);
  return all.length > 0 ? all.slice(readState(run).requests_taken) : [];
}

/** Adds a request, whether or not a loop is running. */
export function addRequest(folder: RunFolder, request: NewRequest): void {
  using _held = holdFolder(folder.dir);
  const earlier = requestsIn(folder);
  const first = earlier.flatMap((it) => it.comments).length + 1;
  const comments = request.comments.map((it, index) => ({ id: `C${first + index}`, ...it }));
  const added = { number: earlier.length + 1, ...request, comments };
  folder.write(REQUESTS, formatJson([...earlier, added]));
}

/** Some requests, as a model is told of them. */
export function wordsOf(requests: Request[]): string {
  return requests.flatMap(({ number, text, comments }) => [
    `### Request ${number}`,
    text,
    ...comments.map(({ id, about, text }) => `${id}, ${about}:\n\n${fenced(text)}`),
  ]).filter(Boolean).join("\n\n");
}
