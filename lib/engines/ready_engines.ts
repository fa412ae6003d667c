// Who takes part, when nobody has said.
import { EngineError } from "../errors.ts";
import type { EngineClient } from "./client.ts";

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
