// `riffloop doctor`: looks at the settings, the engines and the tools, and at how loop.sh finds riffloop.
import { join, resolve } from "node:path";
import type { Adapter } from "../../engines/adapter.ts";
import { onPath } from "../../engines/adapters/common/agent_cli.ts";
import { phoneAFriend } from "../../engines/adapters/relay.ts";
import { BUILT_IN_NAMES } from "../../engines/built_ins.ts";
import { type Config, configSchema, readConfig } from "../../engines/config.ts";
import { CONFIG_FILE, isManual } from "../../engines/engine_name.ts";
import { adviceFor, CallError, causeOf } from "../../engines/failure.ts";
import { Registry } from "../../engines/registry.ts";
import { EngineError, type FailureKind, InputError } from "../../errors.ts";
import { exists } from "../../files/exists.ts";
import { textIfAny } from "../../files/read_text.ts";
import { leadsToEngine } from "../../loop_script/launcher/pointers.ts";
import { LOOP_SH, POINTER, stateFolder, VENDORED } from "../../loop_script/paths.ts";
import { isLoopScript } from "../../loop_script/regions.ts";
import { hasOwnEngine } from "../../migrate/own_engine.ts";
import { confinementUnder } from "../../process/confine.ts";
import { withinDeadline } from "../../process/deadline.ts";
import { isOnPath } from "../../process/find_program.ts";

/** Other programs go by these names too, so a fault in one counts only if the settings choose it. */
const COMMON_NAMES = ["opencode", "copilot", "pi"];

const PROBE_SECONDS = 20;

/** What `riffloop doctor` found. */
export interface Diagnosis {
  /** False if anything needs fixing. */
  ok: boolean;
  config: { file: string; state: "absent" | "valid" | "invalid"; problems: string[] };
  engines: Finding[];
  tools: Finding[];
  loop: { engine: ScriptEngine };
  /** What confines a loop's writes here, or else why nothing does. It goes by the environment's `LOOP_SANDBOX`. */
  sandbox: { confined: true; by: string } | { confined: false; why: string };
}

/** The state of one engine or tool. */
export interface Finding {
  name: string;
  /** `installed` is for one whose sign-in only a paid call could check. */
  state: "ready" | "installed" | "too old" | FailureKind;
  /** False when it needs fixing. Something optional that is not installed does not. */
  ok: boolean;
  version?: string;
  /** The oldest version that is known to work. */
  minimum?: string;
  problem?: string;
  fix?: string;
}

/** Something to look at. */
interface Dependency {
  name: string;
  adapter: Omit<Adapter, "ask">;
  model?: string;
  /** What is asked of it: to be there and work, to work if it is there, or nothing. */
  must: "work" | "work if installed" | "nothing";
}

/** Where a project's loop.sh will find its engine. */
export type ScriptEngine =
  | "no script"
  | "built in"
  | "variable"
  | "vendored"
  | "pointer"
  | "path"
  | "last used"
  | "missing";

/** Checks a project's settings, its engines and what loop.sh needs. It spends no tokens. */
export async function diagnose(dir: string): Promise<Diagnosis> {
  const problems: string[] = [];
  const noting = <T>(look: () => T): T | undefined => {
    try {
      return look();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      problems.push(error.message);
    }
  };

  const config = noting(() => readConfig(dir)) ?? configSchema.parse({});
  const registry = new Registry(resolve(dir), { config });
  const named = namedIn(config);
  const subjectOf = (name: string): Dependency => {
    const usual = COMMON_NAMES.includes(name) ? "nothing" : "work if installed";
    return { name, ...registry.resolve(name), must: named.includes(name) ? "work" : usual };
  };
  const subjects = [...new Set([...BUILT_IN_NAMES, ...named])].filter((name) => !isManual(name))
    .flatMap((name) => noting(() => subjectOf(name)) ?? []);
  const loop = { engine: engineOfScript(dir) };
  const [engines, tools] = await Promise.all([
    Promise.all(subjects.map(examine)),
    Promise.all(toolSubjects(loop.engine).map(examine)),
  ]);
  const state = problems.length ? "invalid" : exists(join(dir, CONFIG_FILE)) ? "valid" : "absent";
  const ok = !problems.length && loop.engine !== "missing" &&
    [...engines, ...tools].every((finding) => finding.ok);
  return {
    ok,
    config: { file: CONFIG_FILE, state, problems },
    engines,
    tools,
    loop,
    sandbox: await sandboxHere(),
  };
}

async function sandboxHere(): Promise<Diagnosis["sandbox"]> {
  const found = await confinementUnder(Deno.env.get("LOOP_SANDBOX"));
  return found.confiner
    ? { confined: true, by: found.confiner.name }
    : { confined: false, why: found.whyNot };
}

/** The engines that the settings choose or define. Tuning a built-in does not make it needed. */
function namedIn({ rally, riff, engines }: Config): string[] {
  const defined = Object.keys(engines).filter((name) =>
    engines[name]?.command || engines[name]?.type
  );
  const judge = riff.judge === "none" ? undefined : riff.judge;
  const chosen = [rally.host, rally.backend, ...riff.engines ?? [], judge];
  return [...defined, ...chosen.filter((name) => name !== undefined)];
}

function toolSubjects(engine: ScriptEngine): Dependency[] {
  const installer = Deno.build.os === "darwin" ? "brew install" : "sudo apt install";
  const tool = (name: string, oldestVersion?: string): Pick<Dependency, "name" | "adapter"> => (
    { name, adapter: { ...onPath(name), oldestVersion, install: `${installer} ${name}` } }
  );
  return [
    { ...tool("bash", "3.2"), must: "work" },
    // Only some checks need Python, such as `count` and `syntax`.
    { ...tool("python3"), must: "work if installed" },
    { name: "phone-a-friend", adapter: phoneAFriend, must: "work if installed" },
    // A loop takes its snapshots with git. An engine in the script itself takes none.
    {
      ...tool("git", "2.27"),
      must: ["no script", "built in"].includes(engine) ? "nothing" : "work",
    },
  ];
}

/** Looks at one engine or tool, without asking it a question. */
async function examine({ name, adapter, model, must }: Dependency): Promise<Finding> {
  const { oldestVersion: minimum, install } = adapter;
  let version: string | undefined;
  const probe = async (
    signal: AbortSignal,
  ): Promise<Pick<Finding, "state" | "problem" | "fix">> => {
    version = await adapter.version?.(signal);
    if (version && minimum && version.localeCompare(minimum, "en", { numeric: true }) < 0) {
      const problem = `it is older than ${minimum}, the oldest that is known to work`;
      return { state: "too old", problem, fix: `Update it with \`${install}\`.` };
    }
    await adapter.preflight?.({ model, signal });
    const signedIn = adapter.isSignedIn ? await adapter.isSignedIn(signal) : true;
    if (signedIn === false) throw new EngineError("signed out", "it has no sign-in and no API key");
    return { state: signedIn ? "ready" : "installed" };
  };
  const { state, problem, fix } = await withinDeadline(probe, { seconds: PROBE_SECONDS }).catch((
    error,
  ) => ({
    state: error instanceof EngineError ? error.kind : "failed" as const,
    problem: causeOf(error),
    fix: fixFor(error, adapter),
  }));
  const ok = !problem || must === "nothing" || (must !== "work" && state === "not installed");
  return { name, state, ok, version, minimum, problem, fix };
}

// The usual advice is about a failed call, and would send the person back to the doctor.
function fixFor(error: unknown, adapter: Dependency["adapter"]): string {
  const hasOwnFix = (error instanceof CallError && error.advice) ||
    (error instanceof EngineError && ["not installed", "signed out"].includes(error.kind));
  if (hasOwnFix) return adviceFor(error, adapter);
  return adapter.install ? `Install it again with \`${adapter.install}\`.` : "Restart it.";
}

/** Looks where the script's launcher does, in the same order, and runs nothing. */
function engineOfScript(dir: string): ScriptEngine {
  const source = textIfAny(join(dir, LOOP_SH));
  if (!isLoopScript(source)) return "no script";
  if (hasOwnEngine(source)) return "built in";
  if (Deno.env.get("RIFFLOOP")) return "variable";
  if (leadsToEngine(join(dir, VENDORED, "engine.sh"), dir)) return "vendored";
  if (leadsToEngine(join(dir, POINTER), dir)) return "pointer";
  if (isOnPath("riffloop")) return "path";
  return leadsToEngine(join(stateFolder(), "engine.sh"), dir) ? "last used" : "missing";
}
