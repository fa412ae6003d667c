// `loop revise`: works out the request, and hands it to the run.
import { InputError, RiffloopError } from "../../errors.ts";
import { addRequest, type NewRequest, requestsIn } from "../../loop/run/requests.ts";
import { RunFolder } from "../../loop/run/run_folder.ts";
import { recordOf } from "../../loop/view/open_record.ts";
import { isRunning } from "../../loop/workspace/find_run.ts";
import { printable } from "../../text/printable.ts";
import { feedbackOn } from "../github/feedback.ts";
import type { GitHub } from "../github/github.ts";
import { type OpenPullRequest, PullRequest } from "../github/pull_request.ts";
import type { Confirm } from "../github/trust.ts";
import type { PickedRun } from "./pick_run.ts";

/** The most characters in a request's own words. */
const LONGEST_TEXT = 32_000;

interface ReviseOptions {
  text: string;
  needsProof: boolean;
  /** Set if the request is also what the run's pull request asks for. */
  github?: GitHub;
  confirm?: Confirm;
}

/** What a `loop revise` asks that the run has not been asked before. */
interface Asked {
  /** Undefined if the run has all of it already, as when the command is given again after a stop. */
  request?: NewRequest;
  /** What was left out, and why. */
  notes: string[];
}

/** Works out what is new to a run. It changes nothing. */
export async function planRevision(run: PickedRun, options: ReviseOptions): Promise<Asked> {
  const { github, confirm, needsProof } = options;
  const text = printable(options.text).trim();
  if (!text && !github) {
    throw refusal('say what is to change, as in: riffloop loop revise "Use commas"');
  }
  if (text === run.name) throw refusal(`say what is to change, after the name ${run.name}.`);
  if (text.length > LONGEST_TEXT) throw refusal(`the request is over ${LONGEST_TEXT} characters.`);

  const earlier = requestsIn(run.run);
  const known = new Set(earlier.flatMap(({ comments }) => comments.map(({ key }) => key)));
  const { comments = [], notes = [] } = github
    ? await feedbackOn(github, { pull: await pullRequestOf(run, github), known, confirm })
    : {};
  // Work that is left to judgement may be asked for again.
  const isRepeated = earlier.at(-1)?.text === text &&
    recordOf(run).end?.kind !== "unproven";
  const isNew = comments.length > 0 || (text && !isRepeated);
  return { request: isNew ? { text, comments, needs_proof: needsProof } : undefined, notes };
}

async function pullRequestOf(run: PickedRun, github: GitHub): Promise<OpenPullRequest> {
  const pullRequest = new PullRequest(run, github);
  const open = await pullRequest.find();
  if (!open) {
    throw refusal(`${run.name} has no open pull request. Open one: riffloop loop pr ${run.name}`);
  }
  await pullRequest.refuseIfBehind(open);
  return open;
}

/** Gives any request to a loop that is working on the run. False if none is, so that it must be started. */
export function leaveWithLoop(run: PickedRun, request?: NewRequest): boolean {
  if (!isRunning(run)) return false;
  if (!(run.run instanceof RunFolder)) {
    throw new RiffloopError(
      `Cannot revise: an earlier release is running ${run.name}. Stop it first.`,
    );
  }
  if (request) addRequest(run.run, request);
  return true;
}

function refusal(cause: string): Error {
  return new InputError(`Cannot revise: ${cause}`);
}
