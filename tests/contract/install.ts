// The real programs that the contract tests drive.
import { join } from "node:path";
import { installOnce, installPackages } from "../support/install.ts";
import { run } from "../support/run.ts";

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
  if (!await Promise.try(run, ["micromamba", "--version"]).catch(() => false)) return undefined;
  // On Linux the default build would bring gigabytes of CUDA with it.
  const build = Deno.build.os === "linux" ? `${OLLAMA}=cpu*` : OLLAMA;
  const folder = await installOnce(
    [OLLAMA],
    (into) => ["micromamba", "create", "-y", "-p", into, "-c", "conda-forge", build],
  );
  return join(folder, "bin/ollama");
}
