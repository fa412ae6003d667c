// Which package manager a JavaScript project uses, and how that installs it.
import { join } from "node:path";
import { detect, type DetectStrategy, LOCKS } from "npm:package-manager-detector@1.11.0";
import { textIfAny } from "../files/read_text.ts";
import { foldersUpFrom, type ProjectTree } from "./project_tree.ts";

/** By default these two link to a store, so an edit in one node_modules would reach every other. */
const INSTALLS: Record<string, string> = {
  pnpm: "pnpm install --package-import-method=clone-or-copy",
  bun: "bun install --backend=copyfile",
};

/** The package manager of the package in `folder`. */
export async function packageManagerOf(tree: ProjectTree, folder: string): Promise<string> {
  const root = foldersUpFrom(folder).find((it) => isRoot(tree, it)) ?? folder;
  const ask = async (top: string, strategies: DetectStrategy[]): Promise<string | undefined> =>
    (await detect({ cwd: join(top, root), stopDir: () => true, strategies }))?.name;
  const declared = await ask(tree.top, ["packageManager-field", "devEngines-field"]);
  // Of two lock files, the one that the person has installed from counts.
  const used = await ask(tree.checkout, ["install-metadata"]);
  const locked = locksIn(tree, root);
  return declared ?? locked.find((name) => name === used) ?? locked[0] ?? used ?? "npm";
}

/** The command that installs the packages of `folder`, unless it has none or a workspace above it does that. */
export async function javaScriptInstall(
  tree: ProjectTree,
  folder: string,
): Promise<string | undefined> {
  if (!tree.has(folder, "package.json") || !isRoot(tree, folder)) return;
  const isLocked = locksIn(tree, folder).length > 0;
  if (!isLocked && !/"(\w*dependencies|workspaces)"/i.test(manifestIn(tree, folder))) return;
  const name = await packageManagerOf(tree, folder);
  if (name !== "npm") return INSTALLS[name] ?? `${name} install`;
  return locksIn(tree, folder).includes(name) ? "npm ci" : "npm install --no-package-lock";
}

function isRoot(tree: ProjectTree, folder: string): boolean {
  const hasMembers = (above: string): boolean =>
    tree.has(above, "pnpm-workspace.yaml") || manifestIn(tree, above).includes('"workspaces"');
  return locksIn(tree, folder).length > 0 ||
    (tree.has(folder, "package.json") && !foldersUpFrom(folder).slice(1).some(hasMembers));
}

/** The package manager of each lock file in a folder. */
function locksIn(tree: ProjectTree, folder: string): string[] {
  return Object.entries(LOCKS).flatMap(([file, name]) => tree.has(folder, file) ? name : []);
}

function manifestIn({ top }: ProjectTree, folder: string): string {
  return textIfAny(join(top, folder, "package.json"));
}
