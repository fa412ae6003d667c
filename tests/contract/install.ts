// The real programs that the contract tests drive.
import { join } from "node:path";
import { installFromConda, installPackages } from "../support/install.ts";

const PACKAGES = [
  "@anthropic-ai/claude-code@2.1.358",
  "@openai/codex@0.177.3",
  "@google/gemini-cli@0.72.0",
];
const OLLAMA = "ollama=0.24.0";

/** The folder that holds `claude`, `codex` and `gemini`. */
export async function installClis() {
  return join(await installPackages(PACKAGES), ".bin");
}

/** The path of `ollama`, or undefined where there is no micromamba to fetch it. */
export async function installOllama() {
  // On Linux the default build would bring gigabytes of CUDA with it.
  const bin = await installFromConda(OLLAMA, Deno.build.os === "linux" ? `${OLLAMA}=cpu*` : OLLAMA);
  return bin && join(bin, "ollama");
}
