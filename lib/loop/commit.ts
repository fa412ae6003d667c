import { withinDeadline } from "../engines/process/deadline.ts";
import { runProgram } from "../engines/process/run_program.ts";
import { outcomeOf } from "./events.ts";
import { beginStep, type Run } from "./run.ts";

const COMMIT = 'git add -A . && { git diff --cached --quiet . || git commit -q -m "$1" .; }';

/** With `LOOP_COMMIT=1`, commits the script's folder. A commit that fails does not end the run. */
export async function commitWork(run: Run, message: string): Promise<void> {
  const { hooks: { shell, dir }, settings, signal, emit } = run;
  if (!settings.LOOP_COMMIT) return;
  using step = beginStep(run, "commit");
  const options = { ...shell, cwd: dir, onOutput: step.write };
  const outcome = await withinDeadline(
    (signal) => runProgram([shell.bash, "-c", COMMIT, "bash", message], { ...options, signal }),
    { seconds: settings.LOOP_GATE_TIMEOUT, signal },
  ).then(({ code }) => code === 0 ? "ok" : "failed", outcomeOf);
  emit({ type: "commit", message, seconds: step.seconds(), outcome, log: step.log });
  if (outcome === "ok") return;
  emit({ type: "warning", message: `The commit "${message}" ${outcome}. See ${step.log}` });
}
