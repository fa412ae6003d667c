import { join } from "node:path";
import { exists } from "../../../files/exists.ts";
import { jsonLinesIn } from "../../../files/json.ts";
import { tempFolder } from "../../../files/temp_folder.ts";
import * as z from "../../../files/zod.ts";
import { isAmong } from "../../../git/status.ts";
import { withinDeadline } from "../../../process/deadline.ts";
import { bothEnds, excerpt } from "../../../text/excerpt.ts";
import { oneLine } from "../../../text/phrases.ts";
import { printable } from "../../../text/printable.ts";
import { wrap } from "../../../text/terminal.ts";
import { Ending } from "../../run/ending.ts";
import { outcomeOfFailure } from "../../run/events.ts";
import type { Worktree } from "../branch/worktree.ts";
import { adviceOnWrite, refusedWriteIn } from "../sandbox/refused_write.ts";
import { withSecondTry } from "../second_try.ts";
import { beginStep, type Step } from "../step.ts";
import {
  type CommittingCheckout,
  CYCLE_TRAILER,
  type InWorkspace,
  isWorktree,
  shownIn,
} from "../workspace.ts";
import { commitWithHooks } from "./git_hooks.ts";
import { leaksInFiles, obstacleTo } from "./obstacles.ts";

/** What a commit is of. */
export interface CommitRequest {
  title: string;
  task?: string;
  /** The agent's closing words. */
  words: string;
  paths: string[];
  /** Set if a check has rewritten a tracked file. On a branch, any such file joins each commit. */
  hasRewritten?: boolean;
}

/** A commit that was made, or else what the agent must put right. With neither, there is no commit. */
export interface Committed {
  commit?: string;
  files?: string[];
  rejection?: string;
}

/** How `git commit` ended. */
interface GitResult {
  outcome: string;
  output: string;
  files: string[];
  /** The project's hook that refused it, if one did. */
  hook?: string;
  /** Set if it would have added a secret. */
  leak?: string;
}

type CommitContext = InWorkspace<CommittingCheckout | Worktree>;

const BODY_COLUMNS = 72;

const LEAKS = "would add a secret";

const traceSchema = z.object({
  event: z.string(),
  sid: z.string(),
  child_id: z.number().optional(),
  hook_name: z.string().optional(),
  code: z.number().optional(),
});

/** Commits some of the run's work, and nothing else that is staged. The project's hooks run. */
export async function commitWork(run: CommitContext, request: CommitRequest): Promise<Committed> {
  const { workspace } = run;
  const obstacles = await Promise.all(request.paths.map((path) => obstacleTo(path, run)));
  const paths = request.paths.filter((_, index) => !obstacles[index]);
  const rejection = obstacles.filter(Boolean).join("\n");
  if (isWorktree(workspace) && rejection) return { rejection };
  if (paths.length === 0 && !request.hasRewritten) return {};

  const result = await withSecondTry(run, {
    attempt: () => recordedCommit(run, { ...request, paths }),
    complaintIn: ({ hook, output }) => hook === "pre-commit" ? output || hook : "",
    mayWithhold: isWorktree(workspace),
  });
  const { outcome, files, leak } = result;
  if (leak) return { rejection: leak };
  if (outcome !== "ok") return refused(run, { ...result, title: request.title });
  await workspace.git.run(["reset", "-q"], { paths: [...new Set([...paths, ...files])] });
  const { commit } = await workspace.uncommitted.refresh();
  return files.length > 0 ? { commit, files } : {};
}

async function recordedCommit(
  run: CommitContext,
  request: CommitRequest,
): Promise<GitResult & { log: string }> {
  using step = beginStep(run, "commit", { task: request.task });
  const result = await tryCommit(run, { ...request, step });
  const [{ outcome }, { log }] = [result, step];
  run.emit({ type: "commit", message: request.title, seconds: step.seconds(), outcome, log });
  return { ...result, log };
}

/** Commits from an index of its own, so that a failure leaves the real one as it was. */
async function tryCommit(
  run: CommitContext,
  request: CommitRequest & { step: Step },
): Promise<GitResult> {
  const { workspace, secrets, settings, state, signal, clock } = run;
  const { git } = workspace;
  const [{ commit, files: dirty, ignored }, busy] = await Promise.all([
    git.status(),
    git.underWay(),
  ]);
  if (busy) return { outcome: `would interfere with your ${busy}`, output: "", files: [] };

  using index = await git.privateIndex();
  const { env } = index;
  await git.run(["read-tree", ...commit ? ["--reset", "HEAD"] : ["--empty"]], { env });
  const paths = [
    ...request.paths.filter((path) => dirty.has(path)),
    ...isWorktree(workspace) ? workspace.rewrittenAmong(dirty) : [],
  ];
  const files = await git.stage(paths, { env, isUnwanted: (path) => isAmong(path, ignored) });
  if (files.length === 0) return { outcome: "ok", output: "", files };

  const leak = leaksInFiles(files, { git, secrets });
  if (leak) return { outcome: LEAKS, output: "", files, leak };

  const [title, words] = [secrets.mask(request.title), secrets.mask(request.words)];
  const message = commitMessage({ ...request, title, words }, {
    prefix: settings.LOOP_COMMIT_PREFIX,
    cycle: state.now.cycle,
  });
  // Git's exit code is the same whichever hook refuses. Its trace tells them apart.
  using folder = tempFolder();
  const trace = join(folder.path, "trace");
  const options = {
    message,
    env: { ...env, GIT_TRACE2_EVENT: trace },
    filter: secrets.maskOutput,
    onOutput: request.step.write,
  };
  try {
    const { code, stdout, stderr, leak } = await withinDeadline(
      (signal) => commitWithHooks(run, { ...options, signal }),
      { seconds: settings.LOOP_GATE_TIMEOUT, signal, clock },
    );
    if (leak) return { outcome: LEAKS, output: "", files, leak };
    if (code === 0) return { outcome: "ok", output: "", files };
    const output = printable(excerpt(`${stdout}${stderr}`, 4000));
    return { outcome: "failed", output, files, hook: failedHookIn(trace) };
  } catch (error) {
    return { outcome: outcomeOfFailure(error), output: "", files };
  }
}

function failedHookIn(trace: string): string | undefined {
  const all = exists(trace) ? jsonLinesIn(Deno.readTextFileSync(trace), traceSchema) : [];
  // A hook may run git too, under another session id.
  const events = all.filter(({ sid }) => sid === all[0]!.sid);
  const failed = events.filter(({ event, code }) => event === "child_exit" && code);
  return events.find(({ hook_name, child_id }) =>
    hook_name && failed.some((exit) => exit.child_id === child_id)
  )?.hook_name;
}

/** Only a refusal of the content is the agent's to put right. */
function refused(
  run: CommitContext,
  failure: GitResult & { title: string; log: string },
): Committed {
  const { outcome, output, hook, title } = failure;
  const log = shownIn(run.workspace, failure.log);
  const path = hook && refusedWriteIn(output, { ...run, dir: run.workspace.git.repository.top });
  if (path) {
    const message = `The project's ${hook} hook writes to ${adviceOnWrite(path)}`;
    run.warn({ kind: "write refused", message }, { atOnce: true });
  }
  if (hook === "pre-commit") {
    return {
      rejection:
        `The project's pre-commit hook refused the work. All that it printed is in ${log}\n${output}`,
    };
  }
  const isMessage = hook?.endsWith("commit-msg");
  const cause = isMessage
    ? `the project's ${hook} hook refused the message of "${title}"`
    : `the commit "${title}" ${outcome}`;
  const advice = isMessage
    ? 'Set LOOP_COMMIT_PREFIX to what a subject must start with, such as "feat: ".'
    : `See ${log}`;
  if (isWorktree(run.workspace)) {
    const detail = `${output}\n\n${advice}\nThe work is kept, and the next start commits it.`;
    throw new Ending("commit refused", `Stopped: ${cause}.`, detail);
  }
  const message = `Not committed: ${cause}. ${advice}`;
  run.warn({ kind: "commit failed", message }, { atOnce: true });
  return {};
}

/** A subject, the agent's closing words, and trailers that name the cycle and any task. */
function commitMessage(
  { title, words, task }: { title: string; words: string; task?: string },
  { prefix, cycle }: { prefix: string; cycle: number },
): string {
  const body = printable(bothEnds(words, 2000)).split("\n")
    .flatMap((line) => line.length > BODY_COLUMNS ? wrap(line, BODY_COLUMNS) : line)
    // Git takes a line of three dashes for the end of a message that is sent as a patch.
    .map((line) => line.replace(/^---/, " ---"));
  const trailers = [
    `${CYCLE_TRAILER}: ${cycle}`,
    ...task ? [`Riffloop-Task: ${oneLine(printable(task))}`] : [],
  ];
  return [oneLine(`${prefix} ${title}`), body.join("\n").trim(), trailers.join("\n")]
    .filter(Boolean).join("\n\n");
}
