import { join, resolve } from "node:path";
import { onPath } from "../engines/adapters/agent_cli.ts";
import { phoneAFriend } from "../engines/adapters/relay.ts";
import { BUILT_IN_NAMES } from "../engines/built_ins.ts";
import { type Config, CONFIG_FILE, configSchema, readConfig } from "../engines/config.ts";
import { isManual } from "../engines/engine_name.ts";
import { Registry } from "../engines/registry.ts";
import { InputError } from "../errors.ts";
import { exists } from "../files/exists.ts";
import { examine, type Finding, type Subject } from "./finding.ts";

/** What `riffloop doctor` found. */
export interface Diagnosis {
  /** False if anything needs fixing. */
  ok: boolean;
  config: { file: string; state: "absent" | "valid" | "invalid"; problems: string[] };
  engines: Finding[];
  tools: Finding[];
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
  const subjects = [...new Set([...BUILT_IN_NAMES, ...named])].flatMap((name) =>
    noting(() =>
      isManual(name) ? [] : [{ name, ...registry.resolve(name), needed: named.includes(name) }]
    ) ??
      []
  );
  const [engines, tools] = await Promise.all([
    Promise.all(subjects.map(examine)),
    Promise.all(toolSubjects().map(examine)),
  ]);
  const state = problems.length ? "invalid" : exists(join(dir, CONFIG_FILE)) ? "valid" : "absent";
  const ok = !problems.length && [...engines, ...tools].every((finding) => finding.ok);
  return { ok, config: { file: CONFIG_FILE, state, problems }, engines, tools };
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

function toolSubjects(): Subject[] {
  const installer = Deno.build.os === "darwin" ? "brew install" : "sudo apt install";
  const forLoop = ["bash", "python3"].map((name) => (
    { name, adapter: { ...onPath(name), install: `${installer} ${name}` }, needed: true }
  ));
  return [...forLoop, { name: "phone-a-friend", adapter: phoneAFriend, needed: false }];
}
