// Turns the names that a person gave into agents, and refuses any that could not work.
import { join } from "node:path";
import type { Worker } from "../../engines/adapter.ts";
import { commandAdapter } from "../../engines/adapters/command.ts";
import { CONFIG_FILE, parseEngineName } from "../../engines/engine_name.ts";
import { adviceFor } from "../../engines/failure.ts";
import { Registry } from "../../engines/registry.ts";
import { RiffloopError } from "../../errors.ts";
import { exists } from "../../files/exists.ts";
import type { Hooks } from "../../loop_script/hooks/hooks.ts";
import type { Settings } from "../../loop_script/hooks/settings.ts";
import { type Clock, SYSTEM_CLOCK } from "../../process/clock.ts";
import { findProgram, isOnPath, type SearchPlace } from "../../process/find_program.ts";
import { didYouMean } from "../../text/did_you_mean.ts";
import { cannotStart } from "../run/ending.ts";
import { type Agent, Agents, type Rests } from "./agents.ts";

const CUSTOM = "custom";

interface ScriptAndSettings {
  hooks: Hooks;
  settings: Settings;
}

/** The agents of a run: those in `list`, such as `claude,codex`, and those of `LOOP_PLAN_AGENT`. */
export async function chooseAgents(
  list: string,
  context: ScriptAndSettings & { clock?: Clock; rests?: Rests },
): Promise<Agents> {
  const { settings, hooks, rests, clock = SYSTEM_CLOCK } = context;
  const builders = namesIn(list);
  const planners = settings.LOOP_PLAN_AGENT.trim() ? namesIn(settings.LOOP_PLAN_AGENT) : builders;
  const names = [...new Set([...builders, ...planners])];
  // `custom` needs no riffloop.yaml, so a broken one does not stop it.
  const registry = await registryOf(hooks.dir, { isNeeded: !names.every(isCustom) });
  for (const name of builders) checkName(name, { registry });
  for (const name of planners) checkName(name, { registry, where: " in LOOP_PLAN_AGENT" });

  const agents = new Map<string, Agent>();
  for (const name of names) {
    // A model or a flag that suits one program would stop another.
    const own = engineOf(name) === engineOf(builders[0]!)
      ? {}
      : { LOOP_MODEL: "", LOOP_AGENT_ARGS: "" };
    const agent = await agentOf(name, { hooks, registry, settings: { ...settings, ...own } });
    refuseUnfit(agent, { ...context, registry });
    agents.set(name, agent);
  }
  const named = (names: string[]): Agent[] => names.map((name) => agents.get(name)!);
  const reviewers = reviewersAmong(builders, { setting: settings.LOOP_REVIEW, registry })
    .map((name) => agents.get(name) ?? { name });
  return new Agents(
    { builders: named(builders), planners: named(planners), reviewers, rests },
    clock,
  );
}

/**
 * The engines that `LOOP_REVIEW` stands for, in order. For "auto" those are the `builders`, from the
 * second on, since another program is the more likely to see what the first has missed.
 */
export function reviewersAmong(
  builders: string[],
  { setting, registry }: { setting: string; registry: Registry },
): string[] {
  const word = setting.trim().toLowerCase();
  if (word !== "auto") return ["", "none"].includes(word) ? [] : namesIn(setting);
  const hasNoTools = (name: string): boolean =>
    registry.names.includes(engineOf(name)) && !registry.adapterOf(engineOf(name)).isCommand;
  return [...builders.slice(1), ...builders.slice(0, 1)].filter(hasNoTools);
}

/** The agents whose programs are there to be run, in the order in which to prefer them. */
export function installedAgents(registry: Registry, place?: SearchPlace): string[] {
  return agentsIn(registry).filter((name) => isOnPath(registry.adapterOf(name).program!, place));
}

/** The engines of the project in `dir`. */
export async function registryOf(dir: string, { isNeeded = true } = {}): Promise<Registry> {
  // The YAML reader is slow to load, and most projects have no settings file.
  const config = isNeeded && exists(join(dir, CONFIG_FILE))
    ? (await import("../../engines/config.ts")).readConfig(dir)
    : { engines: {}, timeout: 0 };
  return new Registry(dir, { config });
}

function namesIn(list: string): string[] {
  const names = list.split(",").map((name) => name.trim());
  // A shell would have made a separate argument of what came after a space.
  if (names.length > 1 && names.includes("")) {
    throw cannotStart(`"${list}" lacks a name. Write a list with no spaces, as in claude,codex.`);
  }
  return [...new Set(names)];
}

function engineOf(name: string): string {
  return name.split("@")[0]!.toLowerCase();
}

function isCustom(name: string): boolean {
  return engineOf(name) === CUSTOM;
}

function agentsIn(registry: Registry): string[] {
  return registry.names.filter((name) => registry.adapterOf(name).work);
}

function checkName(
  name: string,
  { registry, where = "" }: { registry: Registry; where?: string },
): void {
  const known = [...agentsIn(registry), CUSTOM];
  if (known.includes(engineOf(name))) return void parseEngineName(name);
  const use = `Use ${known.join(", ")}, or see --help.`;
  if (registry.names.includes(engineOf(name))) {
    throw cannotStart(`there is no agent "${name}"${where}: that engine cannot edit files. ${use}`);
  }
  const hint = where ? "" : " Commands such as status follow `riffloop loop`.";
  throw cannotStart(`there is no agent "${name}"${where}.${didYouMean(name, known)} ${use}${hint}`);
}

async function agentOf(
  name: string,
  context: ScriptAndSettings & { registry: Registry },
): Promise<Agent> {
  const { hooks, registry, settings: { LOOP_AGENT, LOOP_AGENT_ARGS, LOOP_MODEL } } = context;
  if (!isCustom(name)) {
    const { adapter, model } = registry.resolve(name, { model: LOOP_MODEL || undefined });
    return { name, adapter: adapter as Worker, model, args: await wordsOf(LOOP_AGENT_ARGS, hooks) };
  }
  if (!LOOP_AGENT) throw cannotStart("custom needs a shell command in LOOP_AGENT.");
  const code = [LOOP_AGENT, LOOP_AGENT_ARGS].filter(Boolean).join(" ");
  const adapter = commandAdapter([hooks.shell.bash, "-c", code], hooks.dir);
  return { name, adapter, model: parseEngineName(name).model ?? LOOP_MODEL, args: [] };
}

/** Fallback agents are checked too, so that a missing one is found before the run starts. */
function refuseUnfit(
  { name, adapter }: Agent,
  context: ScriptAndSettings & { registry: Registry },
): void {
  const { hooks, settings, registry } = context;
  if (Number.isFinite(settings.LOOP_BUDGET_USD) && !adapter.reportsCost) {
    throw cannotStart(
      `${name} reports no cost, so LOOP_BUDGET_USD cannot hold. Unset it, or leave out --budget, and use max_calls.`,
    );
  }
  const place = { ...hooks.shell, cwd: hooks.dir };
  try {
    findProgram(adapter.program!, place);
  } catch (error) {
    const cause = (error as Error).message.replaceAll('"', "");
    const others = installedAgents(registry, place);
    const instead = others.length > 0
      ? `\nOr name an agent that is installed: ${others.join(", ")}.`
      : "";
    throw new RiffloopError(`Cannot start: ${cause}. ${adviceFor(error, adapter)}${instead}`);
  }
}

async function wordsOf(text: string, hooks: Hooks): Promise<string[]> {
  if (!text.trim()) return [];
  const { code, stdout } = await hooks.run(["words", text]);
  if (code !== 0) throw cannotStart("LOOP_AGENT_ARGS must be quoted as in a shell.");
  return stdout.split("\0").slice(0, -1);
}
