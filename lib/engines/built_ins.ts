import type { Adapter } from "./adapter.ts";
import { agy } from "./adapters/agy.ts";
import { claude } from "./adapters/claude.ts";
import { codex } from "./adapters/codex.ts";
import { copilot } from "./adapters/copilot.ts";
import { gemini } from "./adapters/gemini.ts";
import { ollama } from "./adapters/ollama.ts";
import { opencode } from "./adapters/opencode.ts";
import { pi } from "./adapters/pi.ts";

/** The engines that need no set-up, by name. docs/contributing.md says how to add one. */
export const BUILT_INS: ReadonlyMap<string, Adapter> = new Map(
  Object.entries({ claude, codex, gemini, agy, opencode, copilot, pi, ollama }),
);

/** Their names. */
export const BUILT_IN_NAMES: string[] = [...BUILT_INS.keys()];
