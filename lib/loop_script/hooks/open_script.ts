import { join, resolve } from "node:path";
import { InputError } from "../../errors.ts";
import { exists } from "../../files/exists.ts";
import { textIfAny } from "../../files/read_text.ts";
import { shownPath } from "../../files/shown_path.ts";
import { formatOf, hasOwnEngine } from "../../migrate/own_engine.ts";
import { readScript } from "../bash/read_script.ts";
import { GATES, PROMPTS } from "../hook_names.ts";
import { isLoopScript, LOOP_FORMAT } from "../regions.ts";
import { type Definitions, Hooks } from "./hooks.ts";

/** What the launcher at the end of a loop.sh tells the engine that it starts. */
export interface Launcher {
  /** The script's own shell, which lasts for the whole run. */
  pid: number;
  /** The settings, as that shell has them, and `BASH`. */
  variables: Record<string, string>;
}

/** A script that this engine can run. */
export interface OpenScript {
  hooks: Hooks;
  script: Definitions;
}

interface OpenOptions {
  env?: Record<string, string>;
  launcher?: Launcher;
  /** A text to use in place of the file's. */
  source?: string;
  /** Settings that hold whatever the script assigns. */
  settings?: Record<string, string>;
  signal?: AbortSignal;
}

/** Reads and sources a script, and refuses one that lacks a hook or has an engine of its own. */
export async function openScript(file: string, options: OpenOptions): Promise<OpenScript> {
  const { launcher, signal } = options;
  const path = resolve(file);
  const source = runnableSource(path, options.source);
  const shell = {
    bash: launcher?.variables.BASH ?? "bash",
    baseEnv: { ...Deno.env.toObject(), ...options.env },
    owner: Deno.realPathSync(resolve(path, "..")),
  };
  const script = await new Hooks(path, source, shell).describe(signal);
  // Agents and hooks get what the top of the script exports. A launcher has run that top already.
  const hooks = new Hooks(path, source, launcher ? shell : { ...shell, baseEnv: script.env });

  const prompts = [...PROMPTS, ...script.postPhases.map((it) => `gen_${it}_prompt`)];
  const missing = [...prompts, ...GATES].find((it) => !script.functions.has(it));
  if (missing) {
    throw new InputError(
      `Cannot start: ${hooks.name} needs a function named ${missing}. Add it above SETUP.`,
    );
  }
  const variables = launcher ? hooks.settingsAmong(launcher.variables) : script.variables;
  return {
    hooks,
    script: {
      ...script,
      variables: { ...variables, ...options.settings },
      isCopy: options.source !== undefined && source !== textIfAny(path),
    },
  };
}

/** The same script in a worktree, which has the environment `env`. Its top is run again there. */
export async function scriptIn(
  dir: string,
  { hooks: { name, source, shell }, script: { variables } }: OpenScript,
  options: { env?: Record<string, string>; owner?: string; signal?: AbortSignal },
): Promise<OpenScript> {
  const { env: baseEnv, owner = shell.owner, signal } = options;
  const file = join(dir, name);
  const script = await new Hooks(file, source, { ...shell, owner, baseEnv }).describe(signal);
  const hooks = new Hooks(file, source, { ...shell, owner, baseEnv: script.env });
  return { hooks, script: { ...script, variables } };
}

function runnableSource(path: string, given?: string): string {
  const refusal = (state: string): InputError =>
    new InputError(`Cannot run ${shownPath(path)}: ${state}`);
  if (!given && !exists(path)) {
    throw refusal("there is no such file. Create it with riffloop init.");
  }
  const source = given ?? readScript(path);
  const format = formatOf(source);
  if (format > LOOP_FORMAT) throw refusal(`its format, ${format}, is newer. Update riffloop.`);
  if (!hasOwnEngine(source)) return source;
  throw refusal(
    isLoopScript(source)
      ? "it has an engine of its own. Run it directly, or first run: riffloop loop upgrade"
      : "it is not one of riffloop's scripts. Name the right one with --file.",
  );
}
