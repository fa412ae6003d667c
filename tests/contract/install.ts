// Installs the real programs, once, into a cache outside the source tree.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { run } from "../support/run.ts";

const PACKAGES = [
  "@anthropic-ai/claude-code@2.1.358",
  "@openai/codex@0.177.3",
  "@google/gemini-cli@0.72.0",
];
const OLLAMA = "ollama=0.24.0";

const CACHE = join(Deno.env.get("XDG_CACHE_HOME") || join(homedir(), ".cache"), "riffloop-tests");

/** The folder that holds `claude`, `codex` and `gemini`. */
export async function installClis() {
  const folder = await installOnce(
    PACKAGES,
    (into) => ["npm", "install", "--prefix", into, "--no-audit", "--no-fund", ...PACKAGES],
  );
  return join(folder, "node_modules/.bin");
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

async function installOnce(packages, command) {
  const folder = join(CACHE, packages.join("+").replace(/@[\w-]+\//g, "").replace(/[@=]/g, "-"));
  const finished = join(folder, "installed");
  if (existsSync(finished)) return folder;
  if (existsSync(folder)) Deno.removeSync(folder, { recursive: true });
  const { code, stderr } = await Promise.try(run, command(folder))
    .catch(({ message }) => ({ code: 1, stderr: message }));
  if (code !== 0) throw new Error(`Cannot install ${packages.join(", ")}: ${stderr}`);
  Deno.writeTextFileSync(finished, "");
  return folder;
}
