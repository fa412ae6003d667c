// Which package manager a JavaScript project uses, and how that installs it.
import { basename, dirname, join } from "node:path";
import { detect, type DetectStrategy, LOCKS } from "npm:package-manager-detector@1.11.0";
import { jsonIn } from "../files/json.ts";
import { textIfAny } from "../files/read_text.ts";
import * as z from "../files/zod.ts";
import { isInTests } from "./ecosystems.ts";
import { foldersUpFrom, type Install, type ProjectTree } from "./project_tree.ts";
import { namesPath } from "./test_set_up.ts";

/** By default pnpm and Bun link to a store, so an edit in one node_modules would reach every other. */
const INSTALLS: Record<string, string> = {
  pnpm: "pnpm install --package-import-method=clone-or-copy",
  bun: "bun install --backend=copyfile",
};

const table = z.record(z.string(), z.unknown()).optional();

const manifestSchema = z.object({
  name: z.string().default(""),
  ...{ scripts: table, dependencies: table, devDependencies: table },
  ...{ main: z.unknown().optional(), exports: z.unknown().optional() },
});

/** The package manager of the package in `folder`. */
export async function packageManagerOf(tree: ProjectTree, folder: string): Promise<string> {
  const root = rootOf(tree, folder) ?? folder;
  // Trimming drops a BOM.
  const packageJsonParser = (text: string): unknown => JSON.parse(text.trim());
  const ask = async (top: string, strategies: DetectStrategy[]): Promise<string | undefined> =>
    (await detect({ cwd: join(top, root), stopDir: () => true, strategies, packageJsonParser }))
      ?.name;
  const declared = await ask(tree.top, ["packageManager-field", "devEngines-field"]);
  // Of two lock files, the one that the person has installed from counts.
  const used = await ask(tree.checkout.top, ["install-metadata"]);
  const locked = locksIn(tree, root);
  return declared ?? locked.find((name) => name === used) ?? locked[0] ?? used ?? "npm";
}

/** The command that installs the packages of `folder`, unless it has none or a workspace above it does that. */
export async function javaScriptInstall(
  tree: ProjectTree,
  folder: string,
): Promise<string | undefined> {
  if (!tree.has(folder, "package.json") || !isRoot(tree, folder)) return;
  const locks = locksIn(tree, folder);
  if (locks.length === 0 && !/"(\w*dependencies|workspaces)"/i.test(manifestIn(tree, folder))) {
    return;
  }
  const name = await packageManagerOf(tree, folder);
  if (name !== "npm") return INSTALLS[name] ?? `${name} install`;
  return locks.includes(name) ? "npm ci" : "npm install --no-package-lock";
}

/**
 * The commands that build the packages of a workspace which `folder` imports, each after those that it
 * needs. A package counts if its manifest leads to a folder that git ignores, and the person has built.
 */
export async function siblingBuilds(tree: ProjectTree, folder: string): Promise<Install[]> {
  const root = rootOf(tree, folder);
  if (!root || !hasMembers(tree, root)) return [];
  const members = tree.files.filter((path) => basename(path) === "package.json")
    .map((path) => dirname(path)).filter((it) =>
      foldersUpFrom(it).includes(root) && !isInTests(`${it}/`)
    )
    .flatMap((it) => {
      const manifest = jsonIn(manifestIn(tree, it), manifestSchema);
      return manifest ? { folder: it, ...manifest } : [];
    });
  const [seen, needed] = [new Set<string>(), new Set<typeof members[number]>()];
  const visit = ({ folder, dependencies, devDependencies }: typeof members[number]): void => {
    if (seen.has(folder)) return;
    seen.add(folder);
    for (
      const other of members.filter(({ name }) => name in { ...dependencies, ...devDependencies })
    ) {
      visit(other);
      needed.add(other);
    }
  };
  members.filter((it) => foldersUpFrom(it.folder).includes(folder)).forEach(visit);
  const command = `${await packageManagerOf(tree, root)} run build`;
  return [...needed].filter(({ folder, scripts, main, exports }) =>
    scripts?.build &&
    tree.checkout.ignored.some((path) =>
      dirname(path) === folder && namesPath(JSON.stringify([main, exports]), basename(path))
    )
  ).map(({ folder }) => ({ folder, command }));
}

function hasMembers(tree: ProjectTree, folder: string): boolean {
  return tree.has(folder, "pnpm-workspace.yaml") ||
    manifestIn(tree, folder).includes('"workspaces"');
}

/** The nearest folder, from `folder` up, in which packages are installed. */
function rootOf(tree: ProjectTree, folder: string): string | undefined {
  return foldersUpFrom(folder).find((it) => isRoot(tree, it));
}

function isRoot(tree: ProjectTree, folder: string): boolean {
  return locksIn(tree, folder).length > 0 ||
    (tree.has(folder, "package.json") &&
      !foldersUpFrom(folder).slice(1).some((it) => hasMembers(tree, it)));
}

/** The package manager of each lock file in a folder. */
function locksIn(tree: ProjectTree, folder: string): string[] {
  return Object.entries(LOCKS).flatMap(([file, name]) => tree.has(folder, file) ? name : []);
}

function manifestIn({ top }: ProjectTree, folder: string): string {
  return textIfAny(join(top, folder, "package.json"));
}
