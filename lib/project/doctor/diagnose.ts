import { join, resolve } from "node:path";
import type { Adapter } from "../../engines/adapter.ts";
import { onPath } from "../../engines/adapters/agent_cli.ts";
import { phoneAFriend } from "../../engines/adapters/relay.ts";
import { BUILT_IN_NAMES } from "../../engines/built_ins.ts";
import { type Config, configSchema, readConfig } from "../../engines/config.ts";
import { EngineError, type FailureKind } from "../../engines/engine.ts";
import { CONFIG_FILE, isManual } from "../../engines/engine_name.ts";
import { adviceFor, causeOf } from "../../engines/explain_failure.ts";
import { CallError } from "../../engines/failure.ts";
import { withinDeadline } from "../../engines/process/deadline.ts";
import { Registry } from "../../engines/registry.ts";
import { InputError } from "../../errors.ts";
import { exists } from "../../files/exists.ts";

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
  // Only `count` checks, `syntax` checks and scripts of format 1 need Python.
  const forLoop = Object.entries({ bash: true, python3: false }).map(([name, needed]) => (
    { name, adapter: { ...onPath(name), install: `${installer} ${name}` }, needed }
  ));
  return [...forLoop, { name: "phone-a-friend", adapter: phoneAFriend, needed: false }];
}

const PROBE_SECONDS = 20;

/** The state of one engine or tool. */
export interface Finding {
  name: string;
  /** `installed` is for one whose sign-in only a paid call could check. */
  state: "ready" | "installed" | FailureKind;
  /** False when it needs fixing. Something optional that is not installed does not. */
  ok: boolean;
  version?: string;
  problem?: string;
  fix?: string;
}

/** Something to look at. It is `needed` if riffloop or the project's settings rely on it. */
export interface Subject {
  name: string;
  adapter: Omit<Adapter, "ask">;
  model?: string;
  needed: boolean;
}

/** Looks at one engine or tool, without asking it a question. */
export async function examine({ name, adapter, model, needed }: Subject): Promise<Finding> {
  let version: string | undefined;
  const probe = async (signal: AbortSignal): Promise<Finding["state"]> => {
    version = await adapter.version?.(signal);
    await adapter.preflight?.({ model, signal });
    const signedIn = adapter.isSignedIn ? await adapter.isSignedIn(signal) : true;
    if (signedIn === false) throw new EngineError("signed out", "it has no sign-in and no API key");
    return signedIn ? "ready" : "installed";
  };
  try {
    const state = await withinDeadline(probe, { seconds: PROBE_SECONDS });
    return { name, state, ok: true, version };
  } catch (error) {
    const state = error instanceof EngineError ? error.kind : "failed";
    const ok = state === "not installed" && !needed;
    return { name, state, ok, version, problem: causeOf(error), fix: fixFor(error, adapter) };
  }
}

// The usual advice is about a failed call, and would send the person back to the doctor.
function fixFor(error: unknown, adapter: Subject["adapter"]): string {
  const hasOwnFix = (error instanceof CallError && error.advice) ||
    (error instanceof EngineError && ["not installed", "signed out"].includes(error.kind));
  if (hasOwnFix) return adviceFor(error, adapter);
  return adapter.install ? `Install it again with \`${adapter.install}\`.` : "Restart it.";
}
