import type { Adapter } from "./adapter.ts";
import { agy } from "./adapters/agy.ts";
import { claude } from "./adapters/claude.ts";
import { codex } from "./adapters/codex.ts";
import { copilot } from "./adapters/copilot.ts";
import { gemini } from "./adapters/gemini.ts";
import { ollama } from "./adapters/ollama.ts";
import { opencode } from "./adapters/opencode.ts";
import { pi } from "./adapters/pi.ts";

// To add one:
// 1. Write its adapter in adapters/, following pi.ts. `Adapter` explains each field.
// 2. List it below, and run `deno task schemas`.
// 3. Add its program to `MODEL_CLI`, so that a gate which calls it is refused. Add it to `RELAYED` if
//    the relay can reach it, and to `COMMON_NAMES` if other programs share its name.
// 4. Name it in the README, the help and the tables of docs/engines.md, and if it has `work`, in
//    docs/agents.md and the help of `loop run`.
// 5. Test it with a stand-in, as agy_test.ts does, and in tests/contract/ if it can be installed. Add it
//    to the engines in diagnose_test.ts, agent_cli_test.ts and tests/loop/project.ts.
// 6. Update the snapshots: deno task test tests/cli/help_test.ts tests/project -u

/** The engines that need no set-up, by name. */
export const BUILT_INS: ReadonlyMap<string, Adapter> = new Map(
  Object.entries({ claude, codex, gemini, agy, opencode, copilot, pi, ollama }),
);

/** Their names. */
export const BUILT_IN_NAMES: string[] = [...BUILT_INS.keys()];
