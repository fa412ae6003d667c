import { join } from "node:path";
import { withinDeadline } from "../../engines/process/deadline.ts";
import { exists } from "../../files/exists.ts";
import { jsonLinesIn } from "../../files/json.ts";
import { tempFolder } from "../../files/temp_folder.ts";
import * as z from "../../files/zod.ts";
import { excerpt } from "../../text/excerpt.ts";
import { printable } from "../../text/printable.ts";
import { Ending, EXIT } from "../ending.ts";
import { outcomeOf, warnNow } from "../events.ts";
import { NOT_COMMITTED } from "../record.ts";
import { beginStep, type Run, shownIn, type Step } from "../run.ts";
import type { Task } from "../state/parse_plan.ts";
import type { Git } from "./git.ts";
import { commitMessage } from "./commit_message.ts";

/** What a commit is of. */
export interface Subject {
  title: string;
  tasks: Task[];
  /** The agent's closing words. */
  words: string;
  paths: string[];
}

/** A commit that was made, or else what the agent must put right. With neither, there is no commit. */
export interface Committed {
  commit?: string;
  files?: string[];
  rejection?: string;
}

/** How `git commit` ended. */
interface Attempt {
  outcome: string;
  output: string;
  /** The project's hook that refused it, if one did. */
  hook?: string;
}

const traceSchema = z.object({
  event: z.string(),
  sid: z.string(),
  child_id: z.number().optional(),
  hook_name: z.string().optional(),
  code: z.number().optional(),
});

/** Commits some of the run's work, and nothing else that is staged. The project's hooks run. */
export async function commitWork(run: Run, subject: Subject): Promise<Committed> {
  const { work, settings, state, emit } = run;
  if (!work || subject.paths.length === 0) return {};
  const { git } = work;
  const message = commitMessage(subject, {
    prefix: settings.LOOP_COMMIT_PREFIX,
    cycle: state.now.cycle,
  });
  using step = beginStep(run, "commit", subject.tasks[0]?.id);
  const files = await git.stage(subject.paths);
  // A hook may have staged other versions, and a commit that failed leaves its files staged.
  const unstage = (): Promise<string> => git.run(["reset", "-q"], { paths: files });
  const attempt = files.length > 0
    ? await tryCommit(run, { git, message, files, step }).finally(unstage)
    : { outcome: "ok", output: "" };
  const { outcome } = attempt;
  emit({ type: "commit", message: subject.title, seconds: step.seconds(), outcome, log: step.log });
  if (outcome !== "ok") return refused(run, { ...attempt, title: subject.title, log: step.log });
  const { commit } = await work.sweep();
  return files.length > 0 ? { commit, files } : {};
}

async function tryCommit(
  { settings, signal }: Run,
  { git, message, files, step }: { git: Git; message: string; files: string[]; step: Step },
): Promise<Attempt> {
  // Git's exit code is the same whichever hook refuses. Its trace tells them apart.
  using folder = tempFolder();
  const trace = join(folder.path, "trace");
  const args = [...await git.identity(), "commit", "-q", "--only", "-m", message];
  const options = { paths: files, env: { GIT_TRACE2_EVENT: trace }, onOutput: step.write };
  try {
    const { code, stdout, stderr } = await withinDeadline(
      (signal) => git.try(args, { ...options, signal }),
      { seconds: settings.LOOP_GATE_TIMEOUT, signal },
    );
    const output = printable(excerpt(`${stdout}${stderr}`, 4000));
    return code === 0
      ? { outcome: "ok", output }
      : { outcome: "failed", output, hook: failedHookIn(trace) };
  } catch (error) {
    return { outcome: outcomeOf(error), output: "" };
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
function refused(run: Run, failure: Attempt & { title: string; log: string }): Committed {
  const { outcome, output, hook, title } = failure;
  const log = shownIn(run, failure.log);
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
  if (run.branch) {
    const detail = `${output}\n\n${advice}\nThe work is kept, and the next start commits it.`;
    throw new Ending(EXIT.needsPerson, `Stopped: ${cause}.`, detail);
  }
  warnNow(run.emit, `${NOT_COMMITTED}${cause}. ${advice}`);
  return {};
}
