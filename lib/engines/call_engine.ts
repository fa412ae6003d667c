import { Buffer } from "node:buffer";
import { setTimeout as sleep } from "node:timers/promises";
import { inMebibytes, LIMITS } from "../files/limits.ts";
import type { Driver } from "./driver.ts";
import { EngineError, type EngineReply, type EngineRequest } from "./engine.ts";

const RETRY_PAUSES_MS = [1000, 2000];

/** Gets a usable reply, trying again after an overload. No other failure passes that quickly. */
export async function callEngine(driver: Driver, request: EngineRequest): Promise<EngineReply> {
  const pauses = driver.retriesItself ? [] : [...RETRY_PAUSES_MS];
  while (true) {
    try {
      return usable(await driver.ask(request));
    } catch (error) {
      const pause = pauses.shift();
      if (!pause || !(error instanceof EngineError && error.kind === "overloaded")) throw error;
      await sleep(pause, undefined, { signal: request.signal });
    }
  }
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
