// The installs that a project's own files imply. Cargo, Go and Deno fetch what they need as they run.
import { basename, dirname } from "node:path";
import { isPythonManifest } from "./ecosystems.ts";
import { foldersUpFrom, type Install, type ProjectTree } from "./project_tree.ts";
import type { PythonPlaces } from "./python.ts";

/** The install that each file calls for. Missing gems go in the worktree, not among the machine's. */
const OTHERS = {
  "Gemfile": "bundle check || { bundle config set --local path vendor/bundle && bundle install; }",
  "composer.json": "composer install --no-interaction",
};

/** What must be installed for commands to work in `folders`, from the outermost folder in. */
export async function installsFor(
  tree: ProjectTree,
  { folders, python }: { folders: string[]; python: PythonPlaces },
): Promise<Install[]> {
  const holding = (isWanted: (name: string) => boolean, files = tree.files): Set<string> =>
    new Set(files.filter((path) => isWanted(basename(path))).map((path) => dirname(path)));
  const nearest = (among: Set<string>): Set<string> =>
    new Set(folders.flatMap((it) => foldersUpFrom(it).find((up) => among.has(up)) ?? []));
  const installs: { folder: string; command?: string }[] = [];
  // A package may import from the node_modules of any folder above it.
  const above = new Set(folders.flatMap((folder) => foldersUpFrom(folder).reverse()));
  for (const folder of [...above].filter((folder) => tree.has(folder, "package.json"))) {
    const { javaScriptInstall } = await import("./javascript.ts");
    installs.push({ folder, command: await javaScriptInstall(tree, folder) });
  }
  for (const folder of nearest(holding((name) => name === "package.json"))) {
    installs.push(...await (await import("./javascript.ts")).siblingBuilds(tree, folder));
  }
  // The copy of the person's environment has the packages of a list that the work has deleted.
  for (
    const folder of nearest(holding(isPythonManifest, [...tree.files, ...tree.checkout.files]))
  ) {
    const { pythonInstall } = await import("./python.ts");
    installs.push({ folder, command: pythonInstall(tree, folder, python) });
  }
  for (const [file, command] of Object.entries(OTHERS)) {
    for (const folder of nearest(holding((it) => it === file))) installs.push({ folder, command });
  }
  return installs.flatMap(({ folder, command }) => command ? { folder, command } : []);
}
