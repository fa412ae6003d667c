// Putting a question to an engine by its name, and finding which engines can take one.
import { Buffer } from "node:buffer";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { EngineError, InputError } from "../errors.ts";
import { inMebibytes, LIMITS } from "../files/limits.ts";
import type { Clock } from "../process/clock.ts";
import { withinDeadline } from "../process/deadline.ts";
import type { Adapter } from "./adapter.ts";
import { type Config, readConfig } from "./config.ts";
import type { Engine, EngineReply, EngineRequest } from "./engine.ts";
import { isManual } from "./engine_name.ts";
import { CallError, explainFailure, FAILURES, reasonOf, SHORT_WAIT } from "./failure.ts";
import { Registry, type Relay } from "./registry.ts";

const PREFLIGHT_SECONDS = 15;
const RETRY_PAUSES_MS = [1000, 2000];

/** One question for an engine. */
interface ClientRequest extends Pick<EngineRequest, "prompt" | "schema" | "baseEnv"> {
  /** The model, unless the engine's name has one. */
  model?: string;
  /** Lets the engine read the project. */
  repo?: boolean;
  relay?: Relay;
  signal?: AbortSignal;
}

/** The one way to put a question to any engine that a project can name. */
export interface EngineClient {
  config: Config;
  /** Throws an `InputError` unless `name` is an engine's. It runs nothing. */
  check(name: string): void;
  /** Throws an `EngineError` if a call could not work. It is quick and spends no tokens. */
  preflight(name: string, options?: { relay?: Relay }): Promise<void>;
  /** Gets a reply that is not empty, or throws an `EngineError`, or the reason for cancelling. */
  ask(name: string, call: ClientRequest): Promise<EngineReply>;
}

/** The built-in engines, those of the project's riffloop.yaml, and a script's own. */
export function openClient(
  dir: string,
  { engines, clock }: { engines?: Record<string, Engine>; clock?: Clock } = {},
): EngineClient {
  const project = resolve(dir);
  const config = readConfig(project);
  const registry = new Registry(project, { config, own: engines });
  return {
    config,
    check(name) {
      if (!isManual(name)) registry.resolve(name);
    },
    async preflight(name, { relay } = {}) {
      if (isManual(name)) return;
      const { adapter, model } = registry.resolve(name, { relay });
      try {
        const probe = async (signal: AbortSignal) => await adapter.preflight?.({ model, signal });
        await withinDeadline(probe, { seconds: PREFLIGHT_SECONDS });
      } catch (error) {
        throw explainFailure(error, { name, adapter });
      }
    },
    async ask(name, { prompt, schema, baseEnv, repo, relay, signal, model: usual }) {
      if (isManual(name)) throw new InputError(`Cannot ask ${name}: a person answers for it`);
      const { adapter, model, timeout } = registry.resolve(name, { relay, model: usual });
      const request = { prompt, schema, model, baseEnv, repo: repo ? project : undefined };
      try {
        const call = (signal: AbortSignal) => callEngine(adapter, { ...request, signal });
        const reply = await withinDeadline(call, { seconds: timeout, signal, clock });
        return { ...reply, model: reply.model ?? model };
      } catch (error) {
        signal?.throwIfAborted();
        throw explainFailure(error, { name, adapter });
      }
    },
  };
}

/** Gets a usable reply, trying again after a failure that passes quickly. */
async function callEngine(adapter: Adapter, request: EngineRequest): Promise<EngineReply> {
  const pauses = adapter.retriesItself ? [] : [...RETRY_PAUSES_MS];
  while (true) {
    try {
      return usable(await adapter.ask(request));
    } catch (error) {
      const pause = Math.max(pauses.shift() ?? Infinity, millisecondsToPass(error));
      if (pause > SHORT_WAIT * 1000) throw error;
      await sleep(pause, undefined, { signal: request.signal });
    }
  }
}

/** How soon another try could work. A limit that names no end is taken to last. */
function millisecondsToPass(error: unknown): number {
  const reason = reasonOf(error);
  if (FAILURES[reason].needs !== "time") return Infinity;
  if (error instanceof CallError && error.resetsAt) return error.resetsAt * 1000 - Date.now();
  return reason === "rate limited" ? Infinity : 0;
}

function usable(reply: EngineReply): EngineReply {
  if (typeof reply?.text !== "string") {
    throw new EngineError("malformed", "its ask() did not return { text }");
  }
  if (!reply.text.trim()) throw new EngineError("empty", "its reply had no text");
  if (Buffer.byteLength(reply.text) > LIMITS.reply) {
    throw new EngineError("malformed", `its reply is over ${inMebibytes(LIMITS.reply)}`);
  }
  // A script's engine may give anything for these, and a bad figure must not cost the reply.
  const figure = (value?: number): number | undefined => Number.isFinite(value) ? value : undefined;
  return {
    text: reply.text,
    model: typeof reply.model === "string" ? reply.model : undefined,
    inputTokens: figure(reply.inputTokens),
    outputTokens: figure(reply.outputTokens),
    costUsd: figure(reply.costUsd),
  };
}

const USUAL = ["claude", "codex", "agy"];
const OTHER_CLIS = ["gemini", "opencode", "copilot", "pi"];

/**
 * Those of claude, codex and agy that are ready. If that is fewer than two, other CLIs make up the
 * number. Only where there is no CLI at all does it turn to riffloop.yaml, and then to Ollama.
 */
export async function readyEngines(
  client: EngineClient,
  say: (message: string) => void,
): Promise<string[]> {
  const isReady = async (engine: string): Promise<boolean> => {
    try {
      await client.preflight(engine);
      return true;
    } catch (error) {
      if (!(error instanceof EngineError)) throw error;
      const isSurprise = error.kind !== "not installed" && engine !== "ollama";
      if (isSurprise) say(`Leaving out ${engine}. ${error.message}`);
      return false;
    }
  };
  const ready: string[] = [];
  const add = async (engines: string[], most: number): Promise<void> => {
    for (const engine of engines) {
      if (ready.length < most && await isReady(engine)) ready.push(engine);
    }
  };
  await add(USUAL, USUAL.length);
  await add(OTHER_CLIS, 2);
  const configured = Object.keys(client.config.engines)
    .filter((engine) => ![...USUAL, ...OTHER_CLIS].includes(engine));
  if (ready.length === 0) await add(configured, 2);
  if (ready.length === 0) await add(["ollama"], 1);
  return ready;
}
