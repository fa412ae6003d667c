import { join } from "node:path";
import type { Worker } from "../../engines/adapter.ts";
import { commandAdapter } from "../../engines/adapters/command.ts";
import { CONFIG_FILE } from "../../engines/engine_name.ts";
import { adviceFor } from "../../engines/explain_failure.ts";
import { findProgram } from "../../engines/process/find_program.ts";
import { Registry } from "../../engines/registry.ts";
import { InputError, RiffloopError } from "../../errors.ts";
import { exists } from "../../files/exists.ts";
import { didYouMean } from "../../text/did_you_mean.ts";
import type { Hooks } from "../script/hooks.ts";
import type { Settings } from "../script/settings.ts";

/** The agent that does a run's work. */
export interface Agent {
  /** As the person named it. */
  name: string;
  adapter: Worker;
  model?: string;
  /** More flags for its program. */
  args: string[];
}

/** Finds the agent called `name`, and refuses one that could not work under these settings. */
export async function chooseAgent(
  name: string,
  context: { hooks: Hooks; settings: Settings },
): Promise<Agent> {
  const { hooks, settings } = context;
  const agent = name === "custom" ? customAgent(context) : await engineAgent(name, context);
  const { adapter } = agent;
  if (Number.isFinite(settings.LOOP_BUDGET_USD) && !adapter.reportsCost) {
    throw refusal(
      `${name} reports no cost, so LOOP_BUDGET_USD cannot hold. Unset it and use max_calls.`,
    );
  }
  try {
    if (adapter.program) findProgram(adapter.program, { ...hooks.shell, cwd: hooks.dir });
  } catch (error) {
    const cause = (error as Error).message.replaceAll('"', "");
    throw new RiffloopError(`Cannot start: ${cause}. ${adviceFor(error, adapter)}`);
  }
  return agent;
}

function customAgent({ hooks, settings }: { hooks: Hooks; settings: Settings }): Agent {
  const { LOOP_AGENT, LOOP_AGENT_ARGS, LOOP_MODEL } = settings;
  if (!LOOP_AGENT) throw refusal("custom needs a shell command in LOOP_AGENT.");
  const code = [LOOP_AGENT, LOOP_AGENT_ARGS].filter(Boolean).join(" ");
  const adapter = commandAdapter([hooks.shell.bash, "-c", code], hooks.dir);
  return { name: "custom", adapter, model: LOOP_MODEL, args: [] };
}

async function engineAgent(
  name: string,
  { hooks, settings }: { hooks: Hooks; settings: Settings },
): Promise<Agent> {
  const registry = await registryWith(name, hooks.dir);
  const { adapter, model } = registry.resolve(name, { model: settings.LOOP_MODEL || undefined });
  const args = await wordsOf(settings.LOOP_AGENT_ARGS, hooks);
  return { name, adapter: adapter as Worker, model, args };
}

/** The engines of the project in `dir`. Throws an `InputError` unless one is an agent called `name`. */
export async function registryWith(name: string, dir: string): Promise<Registry> {
  // The YAML reader is slow to load, and most projects have no settings file.
  const config = exists(join(dir, CONFIG_FILE))
    ? (await import("../../engines/config.ts")).readConfig(dir)
    : { engines: {}, timeout: 0 };
  const registry = new Registry(dir, { config });
  const agents = registry.names.filter((other) => registry.resolve(other).adapter.work);
  if (!agents.includes(name.split("@")[0]!.toLowerCase())) {
    const known = [...agents, "custom"];
    throw refusal(
      `there is no agent "${name}".${didYouMean(name, known)} Use ${known.join(", ")}, or see ` +
        "--help. Commands such as status follow `riffloop loop`.",
    );
  }
  return registry;
}

async function wordsOf(text: string, hooks: Hooks): Promise<string[]> {
  if (!text.trim()) return [];
  const { code, stdout } = await hooks.run(["words", text]);
  if (code !== 0) throw refusal("LOOP_AGENT_ARGS must be quoted as in a shell.");
  return stdout.split("\0").slice(0, -1);
}

function refusal(cause: string): InputError {
  return new InputError(`Cannot start: ${cause}`);
}
