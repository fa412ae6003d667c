import { join, resolve } from "node:path";
import { repositoryOf } from "../git/repository.ts";
import { readScript } from "../loop_script/bash/read_script.ts";
import { type Gate, GATES } from "../loop_script/hook_names.ts";
import { isUnchecked, UNCHECKED } from "../loop_script/hooks/gate_code.ts";
import { Hooks } from "../loop_script/hooks/hooks.ts";
import { readSettings } from "../loop_script/hooks/settings.ts";
import { LoopScript } from "../loop_script/loop_script.ts";
import { PLAN } from "../loop_script/paths.ts";
import { hasOwnEngine } from "../migrate/own_engine.ts";
import { Secrets } from "../secrets/secrets.ts";
import { faultsOf } from "./plan/parse_plan.ts";
import { readPlan } from "./plan/plan_file.ts";
import { secretsAround } from "./prepare_run.ts";
import { askGate, feedbackOf } from "./workspace/checks.ts";
import { Sandbox } from "./workspace/sandbox/sandbox.ts";

/** What one gate said. */
export interface GateResult {
  gate: Gate;
  passed: boolean;
  /** What the next planner would be told. After a pass it is empty, or a warning. */
  feedback: string;
}

/**
 * Runs a loop.sh's gates once, in its sandbox and under its gate timeout. It calls no agent and keeps
 * no record. `source` is a text to try in place of the file's.
 */
export async function tryGates(
  file: string,
  { only, source = readScript(file), signal }: {
    only?: Gate;
    source?: string;
    signal?: AbortSignal;
  } = {},
): Promise<GateResult[]> {
  const { engineStart } = new LoopScript(source, file);
  // Sourcing an engine of its own might start its loop.
  const sourced = hasOwnEngine(source) ? source.slice(0, engineStart) : source;
  const hooks = new Hooks(resolve(file), sourced, { bash: "bash" });
  const script = await hooks.describe(signal);
  const seconds = readSettings(script.variables).LOOP_GATE_TIMEOUT;
  const repository = await repositoryOf(hooks.dir);
  using sandbox = await Sandbox.open({ hooks, script }, { agents: [], repository });
  const { maskOutput: filter } = new Secrets(await secretsAround({ hooks, script }, repository));
  const results: GateResult[] = [];
  for (const gate of only ? [only] : GATES) {
    const planFaults = faultsOf(readPlan(join(hooks.dir, PLAN)));
    const verdict = await askGate(hooks, {
      gate,
      planFaults,
      seconds,
      signal,
      spawn: sandbox.spawn,
      filter,
    });
    const unchecked = gate === "verify_objective" && isUnchecked(script) ? UNCHECKED : "";
    const feedback = feedbackOf(verdict) || verdict.warning || unchecked;
    results.push({ gate, passed: verdict.outcome === "passed", feedback });
  }
  return results;
}
