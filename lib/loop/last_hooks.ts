// What a script does when its run is over: on_finish(), and then any EXIT trap.
import { join } from "node:path";
import { InputError } from "../errors.ts";
import { tempFolder } from "../files/temp_folder.ts";
import { codeOf } from "../loop_script/hooks/gate_code.ts";
import type { OpenScript } from "../loop_script/hooks/open_script.ts";
import { readSettings, SETTINGS } from "../loop_script/hooks/settings.ts";
import type { Clock } from "../process/clock.ts";
import { bothEnds } from "../text/excerpt.ts";
import { printable } from "../text/printable.ts";
import { type LoopResult, outcomeOfFailure } from "./run/events.ts";

const HOOK = "on_finish";
const COMMAND_WORD = /[^\s;&|()'"]+/g;

interface RunEnd {
  result: LoopResult;
  /** False for a start that was refused, which leaves no record to report on. */
  hasBegun?: boolean;
  firesTrap: boolean;
  clock: Clock;
  say(message: string): void;
}

/** Runs them in the script's own folder. Whatever they do, the run's result stays as it is. */
export async function runLastHooks(opened: OpenScript, options: RunEnd): Promise<void> {
  const { hooks, script: { functions, exitTrap } } = opened;
  const tell = (printed: string): unknown => printed.trim() && options.say(bothEnds(printed, 2000));
  // A script may already call a function of this name from its trap, or from one that the trap calls.
  const trapped = `${exitTrap}\n${codeOf(opened.script, exitTrap.match(COMMAND_WORD) ?? [])}`;
  if (functions.has(HOOK) && !trapped.match(COMMAND_WORD)?.includes(HOOK)) {
    tell(await onFinish(opened, options));
  }
  if (!exitTrap || !options.firesTrap) return;
  const { stdout, stderr } = await hooks.run(["exit", String(options.result.exit)]);
  tell(stdout + stderr);
}

/** Returns what the hook printed, and how it failed. */
async function onFinish({ hooks, script }: OpenScript, options: RunEnd): Promise<string> {
  const { exit, reason, branch } = options.result;
  using folder = tempFolder();
  const report = join(folder.path, "report.md");
  Deno.writeTextFileSync(report, await reportOn(hooks.dir, options));
  const job = ["finish", String(exit), printable(reason), report, branch ?? ""];
  try {
    const { code, stdout, stderr } = await hooks.run(job, {
      seconds: timeLimitOf(script.variables),
      clock: options.clock,
    });
    return stdout + stderr + (code === 0 ? "" : `${HOOK}() failed with exit code ${code}.`);
  } catch (error) {
    return `${HOOK}() ${outcomeOfFailure(error)}.`;
  }
}

async function reportOn(dir: string, { result, hasBegun }: RunEnd): Promise<string> {
  const { toMarkdown } = await import("../text/markdown.ts");
  const { describeRefusal, describeReport } = await import("./view/describe_report.ts");
  if (!hasBegun) return toMarkdown(describeRefusal(result));
  const { readReport } = await import("./view/read_report.ts");
  return toMarkdown(describeReport(await readReport(dir, { branch: result.branch ?? "HEAD" })));
}

/** A bad setting may be the very reason why the run has ended. */
function timeLimitOf(variables: Record<string, string>): number {
  try {
    return readSettings(variables).LOOP_GATE_TIMEOUT;
  } catch (error) {
    if (error instanceof InputError) return SETTINGS.LOOP_GATE_TIMEOUT.default;
    throw error;
  }
}
