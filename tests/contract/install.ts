// The real programs that the contract tests drive.
// They go in ~/.cache/riffloop-tests, and get a cleared environment and a throw-away home. The tests need
// npm, ps, openssl, and Node 22.19 or micromamba to install it. Without micromamba, Ollama is skipped.
import { join } from "node:path";
import { installFromConda, installPackages } from "../support/install.ts";
import { run } from "../support/run.ts";

export const COPILOT = "@github/copilot@1.0.102";
const PACKAGES = [
  "@anthropic-ai/claude-code@2.1.358",
  "@openai/codex@0.177.3",
  "@google/gemini-cli@0.72.0",
  "opencode-ai@1.19.5",
  COPILOT,
  "@earendil-works/pi-coding-agent@1.10.0",
];
const NODE = "nodejs=24.16.0";
const OLLAMA = "ollama=0.24.0";

/** The folders to put on PATH. They hold each CLI and, if this machine's is too old for pi, a Node. */
export async function installClis() {
  const clis = join(await installPackages(PACKAGES), ".bin");
  const version = (await run(["node", "-p", "process.versions.node"])).stdout;
  if (version.localeCompare("22.19", "en", { numeric: true }) >= 0) return [clis];
  const node = await installFromConda(NODE);
  if (!node) throw new Error("Cannot run pi: it needs Node 22.19, or micromamba to install that.");
  return [clis, node];
}

/** The path of `ollama`, or undefined where there is no micromamba to fetch it. */
export async function installOllama() {
  // On Linux the default build would bring gigabytes of CUDA with it.
  const bin = await installFromConda(OLLAMA, Deno.build.os === "linux" ? `${OLLAMA}=cpu*` : OLLAMA);
  return bin && join(bin, "ollama");
}
