import { resolve } from "node:path";
import { type Config, readConfig } from "../config/config.ts";
import { InputError } from "../errors.ts";
import { callEngine } from "./call_engine.ts";
import type { Engine, EngineReply } from "./engine.ts";
import { isManual } from "./engine_name.ts";
import { explainFailure } from "./explain_failure.ts";
import { lineUp, type Relay } from "./line_up.ts";
import { withinDeadline } from "./within_deadline.ts";

const PREFLIGHT_SECONDS = 15;

/** One question for an engine. */
export interface RosterRequest {
  prompt: string;
  schema?: Record<string, unknown>;
  /** Lets the engine read the project. */
  repo?: boolean;
  relay?: Relay;
  signal?: AbortSignal;
}

/** Every engine that a project can name, and the one way to call them. */
export interface Roster {
  config: Config;
  /** Throws an `InputError` unless `name` is an engine's. It runs nothing. */
  check(name: string): void;
  /** Throws an `EngineError` if a call could not work. It is quick and spends no tokens. */
  preflight(name: string, options?: { relay?: Relay }): Promise<void>;
  /** Gets a reply that is not empty, or throws an `EngineError`, or the reason for cancelling. */
  ask(name: string, call: RosterRequest): Promise<EngineReply>;
}

/** The built-in engines, those of the project's riffloop.yaml, and a script's own. */
export function openRoster(
  dir: string,
  options: { engines?: Record<string, Engine> } = {},
): Roster {
  const project = resolve(dir);
  const config = readConfig(project);
  const find = lineUp(config, { dir: project, own: options.engines });
  return {
    config,
    check(name) {
      if (!isManual(name)) find(name);
    },
    async preflight(name, { relay } = {}) {
      if (isManual(name)) return;
      const { driver, model } = find(name, relay);
      try {
        const probe = async (signal: AbortSignal) => await driver.preflight?.({ model, signal });
        await withinDeadline(probe, { seconds: PREFLIGHT_SECONDS });
      } catch (error) {
        throw explainFailure(error, { name, driver });
      }
    },
    async ask(name, { prompt, schema, repo, relay, signal }) {
      if (isManual(name)) throw new InputError(`Cannot ask ${name}: a person answers for it`);
      const { driver, model, timeout } = find(name, relay);
      const request = { prompt, schema, model, repo: repo ? project : undefined };
      try {
        const call = (signal: AbortSignal) => callEngine(driver, { ...request, signal });
        const reply = await withinDeadline(call, { seconds: timeout, signal });
        return { ...reply, model: reply.model ?? model };
      } catch (error) {
        signal?.throwIfAborted();
        throw explainFailure(error, { name, driver });
      }
    },
  };
}
