// The commands that come after a first result: asking for a change, and opening a pull request.
import { InputError, RiffloopError } from "../../errors.ts";
import { isFinished } from "../../loop/run/ending.ts";
import type { LoopResult } from "../../loop/run/events.ts";
import { hasFinished } from "../../loop/view/open_record.ts";
import { isRunning } from "../../loop/workspace/find_run.ts";
import { GitHub } from "../../project/github/github.ts";
import { type Published, PullRequest } from "../../project/github/pull_request.ts";
import { pickRun } from "../../project/runs/pick_run.ts";
import { resumption } from "../../project/runs/resume_run.ts";
import { leaveWithLoop, planRevision } from "../../project/runs/revise_run.ts";
import { type Block, paragraph } from "../../text/document.ts";
import type { Invocation, Output } from "../command.ts";
import { confirmerFor, drawAhead } from "../terminal/confirm.ts";
import { PR, RESUME } from "../usage/loop_flags.ts";
import { resumeOptionsIn, runOnScreen } from "./loop_run.ts";

/** The flags that mean nothing to a loop which is running already. */
const FOR_A_START = Object.keys({ ...RESUME, ...PR });

/** `riffloop loop revise` */
export async function revise(invocation: Invocation): Promise<Output> {
  const { args, has, signal } = invocation;
  const [name, text = ""] = args.length > 1 || has("from-pr") ? args : [undefined, ...args];
  const options = resumeOptionsIn(invocation);
  const run = await pickRun(".", { run: name, action: "revise" });
  const idle = isRunning(run) && FOR_A_START.find(has);
  if (idle) {
    throw new InputError(
      `Cannot revise: ${run.name} is running, and keeps its own settings. Leave out --${idle}.`,
    );
  }
  const github = has("from-pr") || has("pr") ? await GitHub.open({ dir: ".", signal }) : undefined;
  const { request, notes } = await planRevision(run, {
    text,
    needsProof: !has("no-proof"),
    github: has("from-pr") ? github : undefined,
    confirm: confirmerFor(invocation),
  });
  if (notes.length > 0) drawAhead(invocation, [{ list: notes }]);

  const json = { run: run.name, revised: request !== undefined, notes };
  if (leaveWithLoop(run, request)) {
    const said = request
      ? `${run.name} finishes the calls that are under way, and then plans again with your request.`
      : `${run.name} is running, and has been asked for all of that already.`;
    return { json: { ...json, running: true }, blocks: [paragraph(said)] };
  }
  if (!request && hasFinished(run)) {
    if (has("pr")) await new PullRequest(run, github!).publishIfNew(signal);
    const said = `Nothing is new: ${run.name} has been asked for all of that, and has finished.`;
    return { json: { ...json, running: false }, blocks: [paragraph(said)] };
  }
  const ended = await runOnScreen(invocation, {
    ...await resumption({ ...options, run: run.name }),
    request,
  });
  return has("pr") ? await withPullRequest(ended, { github: github!, signal }) : ended;
}

/** `riffloop loop pr` */
export async function pr({ args: [name], signal }: Invocation): Promise<Output> {
  const run = await pickRun(".", { run: name, action: "open a pull request" });
  const published = await new PullRequest(run, await GitHub.open({ dir: ".", signal })).publish(
    signal,
  );
  const caution = hasFinished(run)
    ? []
    : [paragraph("The run has not finished, and its report says so.")];
  return {
    json: { run: run.name, branch: run.branch!.name, ...published },
    blocks: [...describePublished(published), ...caution],
  };
}

/** The output of a run under `--pr`, which publishes it if it has finished. */
export async function withPullRequest(
  ended: Output & { json: LoopResult },
  { github, signal }: { github: GitHub; signal: AbortSignal },
): Promise<Output> {
  if (!isFinished(ended.json)) return ended;
  const run = await pickRun(".", { run: ended.json.run!, action: "open a pull request" });
  const published = await new PullRequest(run, github).publish(signal).catch((error) => {
    if (!(error instanceof RiffloopError)) throw error;
    throw new RiffloopError(
      `${error.message}\nThe run has finished. To try again: riffloop loop pr ${run.name}`,
    );
  });
  return {
    ...ended,
    json: { ...ended.json, pull_request: published.url },
    blocks: describePublished(published),
  };
}

function describePublished({ url, is_new }: Published & { is_new: boolean }): Block[] {
  const said = is_new ? "opened a draft pull request" : "updated its pull request";
  return [paragraph(`Pushed the branch, and ${said}:`), { verbatim: url }];
}
