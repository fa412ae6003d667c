import { cpSync } from "node:fs";
import { dirname, join } from "node:path";
import { RiffloopError } from "../lib/errors.ts";
import { namesIn } from "../lib/files/exists.ts";

/** The repository's root. */
export const ROOT = dirname(import.meta.dirname!);

/** How to run a bundle: deaf to the deno.json of the person's project, and loading only what it uses. */
export const RUN_FLAGS = [
  "run",
  "-A",
  "--no-config",
  "--no-lock",
  "--unstable-lazy-dynamic-imports",
];

/** Builds a riffloop in `folder` that needs neither this checkout nor the network. */
export async function bundle(folder: string): Promise<void> {
  const deno = Deno.execPath();
  // Bundled for Deno, every chunk would load node:module first, which doubles the time to start.
  const platform = ["--platform=browser", "--external=node:*"];
  const flags = [...platform, "--minify", "--code-splitting", "--outdir", join(folder, "lib")];
  await output(deno, ["bundle", ...flags, "mod.ts"]);
  // The bundle has the templates' text. These copies are for people who want to override one.
  for (const name of ["templates", "schemas", "docs", "README.md", "LICENSE"]) {
    cpSync(join(ROOT, name), join(folder, name), { recursive: true });
  }
  const graph = JSON.parse(await output(deno, ["info", "--json", "mod.ts"]));
  Deno.writeTextFileSync(join(folder, "THIRD-PARTY-LICENSES"), licenses(graph));
}

/** Runs a program to its end, and returns what it printed. */
export async function output(program: string, args: string[], cwd = ROOT): Promise<string> {
  const { success, stdout, stderr } = await new Deno.Command(program, { args, cwd }).output();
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
