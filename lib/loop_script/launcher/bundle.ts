import { cpSync } from "node:fs";
import { dirname, join } from "node:path";
import { RiffloopError } from "../../errors.ts";
import { namesIn } from "../../files/exists.ts";
import { ownEntry } from "./pointers.ts";

const THIRD_PARTY = "THIRD-PARTY-LICENSES";

/** How the bundler starts the name of a package's module, in a comment or as a key. */
const PACKAGE_CACHE = /(?<=^\/\/ |^ +")\.\.\/.*\/npm\/[^/]+\//gm;

/**
 * Puts in `folder` a riffloop that needs neither this one nor the network: its code in the subfolder
 * `code`, to be started as mod.js, and the licences.
 */
export async function writeBundle(folder: string, code: string): Promise<void> {
  const entry = ownEntry();
  if (!entry) {
    throw new RiffloopError("Cannot copy riffloop: it is not on disk. Run it from a clone.");
  }
  const root = entry.isBundle ? dirname(dirname(entry.path)) : dirname(entry.path);
  cpSync(join(root, "LICENSE"), join(folder, "LICENSE"));
  if (entry.isBundle) {
    cpSync(dirname(entry.path), join(folder, code), { recursive: true });
    return cpSync(join(root, THIRD_PARTY), join(folder, THIRD_PARTY));
  }
  const deno = Deno.execPath();
  // Bundled for Deno, every chunk would load node:module first, which doubles the time to start.
  const platform = ["--platform=browser", "--external=node:*"];
  // No --minify: it drops a `using` whose variable is never read, so a lock would not be released.
  const flags = [...platform, "--code-splitting", "--outdir", join(folder, code)];
  await runTool([deno, "bundle", ...flags, "mod.ts"], root);
  hidePackagePaths(join(folder, code));
  const graph = JSON.parse(await runTool([deno, "info", "--json", "mod.ts"], root));
  Deno.writeTextFileSync(join(folder, THIRD_PARTY), licenses(graph));
}

/** A bundle may be committed, so it must not say where this machine keeps its packages. */
function hidePackagePaths(folder: string): void {
  for (const file of namesIn(folder).map((name) => join(folder, name))) {
    Deno.writeTextFileSync(file, Deno.readTextFileSync(file).replace(PACKAGE_CACHE, "npm/"));
  }
}

/** Runs a build tool to its end, and returns what it printed. */
export async function runTool([program, ...args]: string[], cwd: string): Promise<string> {
  const { success, stdout, stderr } = await new Deno.Command(program!, { args, cwd }).output();
  if (success) return new TextDecoder().decode(stdout);
  throw new RiffloopError(`Cannot run ${program} ${args[0]}: ${new TextDecoder().decode(stderr)}`);
}

interface Graph {
  modules: { npmPackage?: string }[];
  npmPackages: Record<string, { dependencies: string[]; localPath: string }>;
}

/** The licence of every package that the bundle can hold. */
function licenses({ modules, npmPackages }: Graph): string {
  const used = new Set(modules.flatMap(({ npmPackage }) => npmPackage ?? []));
  for (const id of used) npmPackages[id]!.dependencies.forEach((other) => used.add(other));
  return [...used].sort().map((id) => {
    const { localPath } = npmPackages[id]!;
    const read = (name: string): string => Deno.readTextFileSync(join(localPath, name));
    const file = namesIn(localPath).find((name) => /^licen[cs]e/i.test(name));
    return `== ${id} ==\n\n${
      file ? read(file).trim() : JSON.parse(read("package.json")).license
    }\n`;
  }).join("\n");
}
