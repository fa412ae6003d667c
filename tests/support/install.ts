// Installs real programs, once, into a cache outside the source tree.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { run } from "./run.ts";
import { CACHE } from "./scratch.ts";

/** The node_modules folder that holds these npm packages. */
export async function installPackages(packages) {
  const folder = await installOnce(
    packages,
    (into) => ["npm", "install", "--prefix", into, "--no-audit", "--no-fund", ...packages],
  );
  return join(folder, "node_modules");
}

/** The bin folder of `builds` from conda-forge, or undefined where there is no micromamba to fetch them. */
export async function installFromConda(name, builds = name) {
  if (!await Promise.try(run, ["micromamba", "--version"]).catch(() => false)) {
    console.log(`Skipping what needs ${name}: micromamba, which installs it, is not on PATH.`);
    return undefined;
  }
  const create = (into) =>
    ["micromamba", "create", "-y", "-p", into, "-c", "conda-forge", builds].flat();
  return join(await installOnce([name], create), "bin");
}

/** The folder into which `command` has installed `packages`. */
export async function installOnce(packages, command) {
  const folder = join(CACHE, packages.join("+").replace(/@[\w-]+\//g, "").replace(/[@=]/g, "-"));
  const finished = join(folder, "installed");
  Deno.mkdirSync(CACHE, { recursive: true });
  // Another test file may be installing the same.
  using lock = Deno.openSync(`${folder}.lock`, { create: true, write: true });
  await lock.lock(true);
  if (existsSync(finished)) return folder;
  if (existsSync(folder)) Deno.removeSync(folder, { recursive: true });
  const { code, stderr } = await Promise.try(run, command(folder))
    .catch(({ message }) => ({ code: 1, stderr: message }));
  if (code !== 0) throw new Error(`Cannot install ${packages.join(", ")}: ${stderr}`);
  Deno.writeTextFileSync(finished, "");
  return folder;
}
