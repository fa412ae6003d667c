// Runs the agent's program once, within its limits.
import { type Activity, totalUsage, type Usage } from "../../engines/adapter.ts";
import { CallError, causeOf } from "../../engines/failure.ts";
import { isFolder } from "../../files/exists.ts";
import { LIMITS } from "../../files/limits.ts";
import { OUTPUT, RECORDS } from "../../loop_script/paths.ts";
import { withinDeadline } from "../../process/deadline.ts";
import { clipped, oneLine } from "../../text/phrases.ts";
import { printable } from "../../text/printable.ts";
import { outcomeOfFailure } from "../run/events.ts";
import { adviceOnWrite, refusedWriteIn } from "../workspace/sandbox/refused_write.ts";
import type { Step } from "../workspace/step.ts";
import { type InWorkspace, isWorktree } from "../workspace/workspace.ts";
import { type Agent, hasOwnSandbox } from "./agents.ts";
import type { Admission } from "./allowance.ts";

/** Who is called, with what, and on whose allowance. */
export interface Errand {
  agent: Agent;
  prompt: string;
  admission: Admission;
}

/** What the agent's program reported. */
export interface Reply {
  outcome: string;
  /** The final message, or the cause of the failure. */
  text: string;
  error?: unknown;
  model?: string;
  usage?: Usage;
  refused: string[];
}

/** Runs the agent. A call that fails gives a reply too: only an interruption is thrown. */
export async function askAgent(
  { workspace, hooks, sandbox, secrets, settings, folder, signal, clock, emit, warn }: InWorkspace,
  { agent, prompt, admission, env, step }: Errand & { env: Record<string, string>; step: Step },
): Promise<Reply> {
  using stderr = folder.openLog(`${step.base}.err`);
  const refused = new Set<string>();
  // A call that fails has been paid for too.
  let usage: Usage | undefined;
  const onActivity = (activity: Activity): void => {
    if (activity.type === "finished") usage = activity.usage ?? usage;
    if (activity.type === "spent") {
      usage = totalUsage([usage ?? {}, activity.usage]);
      if (activity.willGoOn && !admission.covers(usage.costUsd ?? 0)) {
        throw new CallError(
          "failed",
          "it has spent what was left of LOOP_BUDGET_USD",
        );
      }
    }
    if (activity.type === "refused") refused.add(clipped(oneLine(printable(activity.action)), 200));
    emit({ type: "activity", log: step.log, activity: seenFrom(hooks.dir, activity) });
  };
  const request = {
    ...hooks.shell,
    prompt,
    env,
    cwd: hooks.dir,
    checkout: isWorktree(workspace) ? workspace.checkout : undefined,
    scratch: RECORDS,
    ignoredFolders: [OUTPUT, RECORDS],
    model: agent.model,
    args: agent.args,
    network: settings.LOOP_NETWORK === 1,
    spawn: hasOwnSandbox(agent) ? undefined : sandbox.spawn,
    writable: sandbox.choice.added.filter(isFolder),
    filter: secrets.maskOutput,
    budgetUsd: admission.budgetUsd,
    outputLimit: LIMITS.log,
    onOutput: (bytes: Uint8Array, channel: string) =>
      (channel === "stdout" ? step : stderr).write(bytes),
    onActivity,
  };
  try {
    const reply = await withinDeadline(
      (signal) => agent.adapter.work({ ...request, signal }),
      { seconds: settings.LOOP_TIMEOUT, signal, clock },
    );
    // An agent that echoes its prompt has not said what is in it.
    const text = reply.text.replaceAll(prompt.trim(), "");
    const outcome = text.trim() ? "ok" : "empty";
    return { outcome, text, model: reply.model, usage: reply, refused: [...refused] };
  } catch (error) {
    const outcome = outcomeOfFailure(error);
    const path = refusedWriteIn((error as Error).message, { sandbox, dir: hooks.dir });
    const message = path && `${agent.name} failed, as it writes to ${adviceOnWrite(path)}`;
    if (message) warn({ kind: "write refused", message }, { atOnce: true });
    const text = causeOf(error) + (outcome === "timed out" ? " (LOOP_TIMEOUT)" : "");
    return { outcome, text, error, usage, refused: [...refused] };
  }
}

/** Agents name files in full, which in a worktree leaves no room on a line for anything else. */
function seenFrom(dir: string, activity: Activity): Activity {
  if (activity.type !== "tool") return activity;
  return { ...activity, action: activity.action.replaceAll(`${dir}/`, "") };
}
