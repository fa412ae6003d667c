import { join, resolve } from "node:path";
import { onPath } from "../../engines/adapters/common/agent_cli.ts";
import { phoneAFriend } from "../../engines/adapters/relay.ts";
import { BUILT_IN_NAMES } from "../../engines/built_ins.ts";
import { type Config, configSchema, readConfig } from "../../engines/config.ts";
import { CONFIG_FILE, isManual } from "../../engines/engine_name.ts";
import { Registry } from "../../engines/registry.ts";
import { InputError } from "../../errors.ts";
import { exists } from "../../files/exists.ts";
import { confinementUnder } from "../../process/confine.ts";
import { type Dependency, examine, type Finding } from "./examine.ts";
import { engineOfScript, type ScriptEngine } from "./script_engine.ts";

/** Other programs go by these names too, so a fault in one counts only if the settings choose it. */
const COMMON_NAMES = ["opencode", "copilot", "pi"];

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
