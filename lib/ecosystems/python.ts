// How a Python project is installed, and how pytest is run in it.
import { basename, dirname, join } from "node:path";
import { isMapping } from "../files/fields.ts";
import { textIfAny } from "../files/read_text.ts";
import { tablesIn } from "../files/toml.ts";
import { shellWord } from "../text/phrases.ts";
import { foldersUpFrom, type ProjectTree } from "./project_tree.ts";

/** The requirements for running and checking a project. Those for its docs, say, may not even install. */
const USUAL_REQUIREMENTS = /^requirements\.txt$|dev|test|lint/i;

/** What the install of a package may write among its source, so that a copy of the source lacks it. */
const BUILT = /(^|\/)_*version_*\.py$|\.(cpython-[\w-]+|abi3)\.so$/;

/** The tool that installs the project in `folder`, if it has one. */
export function pythonManagerOf(tree: ProjectTree, folder: string): "uv" | "poetry" | undefined {
  for (const above of foldersUpFrom(folder)) {
    if (tree.has(above, "uv.lock")) return "uv";
    if (tree.has(above, "poetry.lock")) return "poetry";
  }
  return tableAt(projectIn(tree.top, folder), "tool", "poetry").dependencies ? "poetry" : undefined;
}

/** The command that runs pytest by way of that tool. */
export function managedPytest(tree: ProjectTree, folder: string): string | undefined {
  const manager = pythonManagerOf(tree, folder);
  const flags = manager === "uv" ? pytestFlags(projectIn(tree.top, folder), manager) : "";
  return manager && `${manager} run${flags} pytest`;
}

/** What is known of the person's Python environments, of which a worktree has copies. */
export interface PythonPlaces {
  /** The start of a command that installs into the copy for this folder, if there is one. */
  pipFor(folder: string): string | undefined;
  /** Whether they have made a virtual environment without this tool, which the machine lacks. */
  doesWithout(tool: string): boolean;
}

/** The command that installs the project in `folder`, on top of a copy of the person's environment. */
export function pythonInstall(
  tree: ProjectTree,
  folder: string,
  places: PythonPlaces,
): string | undefined {
  const project = projectIn(tree.top, folder);
  const named = tree.has(folder, "pyproject.toml") && pythonManagerOf(tree, folder);
  const manager = named && !places.doesWithout(named) && named;
  if (manager === "uv") return `uv sync --inexact${pytestFlags(project, manager)}`;
  if (manager) return `poetry install${pytestFlags(project, manager)}`;

  const theirs = projectIn(tree.checkout, folder);
  const had = new Set(requirementsOf(theirs));
  const isPackage = tree.has(folder, "pyproject.toml") || tree.has(folder, "setup.py");
  const isBuilt = tree.ignored.some((it) => BUILT.test(it) && foldersUpFrom(it).includes(folder));
  const needsBuild = isBuilt || entryPointsOf(project) !== entryPointsOf(theirs);
  const wanted = [
    ...requirementFilesIn(tree, folder).flatMap((name) => ["-r", name]),
    ...requirementsOf(project).filter((it) => !had.has(it)),
    ...isPackage && needsBuild ? ["-e", "."] : [],
  ];
  const pip = places.pipFor(folder);
  return pip && wanted.length > 0 ? `${pip} ${wanted.map(shellWord).join(" ")}` : undefined;
}

/** The flags that add the extra or the group which has pytest, unless it is installed anyway. */
function pytestFlags(project: object, manager: "uv" | "poetry"): string {
  const hasPytest = (value: unknown): boolean => /"pytest\b/.test(JSON.stringify(value ?? ""));
  const holder = (...keys: string[]): string | undefined =>
    Object.entries(tableAt(project, ...keys)).find(([, it]) => hasPytest(it))?.[0];
  const group = holder("dependency-groups") ?? holder("tool", "poetry", "group");
  const extra = holder("project", "optional-dependencies") ?? holder("tool", "poetry", "extras");
  if (hasPytest(tableAt(project, "project").dependencies)) return "";
  if (group === "dev" && manager === "uv") return "";
  if (group) return ` ${manager === "uv" ? "--group" : "--with"} ${shellWord(group)}`;
  return extra ? ` ${manager === "uv" ? "--extra" : "--extras"} ${shellWord(extra)}` : "";
}

function requirementFilesIn(tree: ProjectTree, folder: string): string[] {
  const all = tree.files.filter((path) => dirname(path) === folder).map((path) => basename(path))
    .filter((name) => /^requirements.*\.txt$/.test(name))
    .filter((name) => textIfAny(join(tree.top, folder, name)).trim());
  const usual = all.filter((name) => USUAL_REQUIREMENTS.test(name));
  return usual.length > 0 ? usual : all;
}

function requirementsOf(project: object): string[] {
  const lists = [
    tableAt(project, "project").dependencies,
    ...Object.values(tableAt(project, "project", "optional-dependencies")),
    ...Object.values(tableAt(project, "dependency-groups")),
  ];
  return [...new Set(lists.flat())].filter((it) => typeof it === "string");
}

function entryPointsOf(project: object): string {
  return JSON.stringify(["scripts", "entry-points"].map((key) => tableAt(project, "project", key)));
}

function projectIn(top: string, folder: string): object {
  return tablesIn(textIfAny(join(top, folder, "pyproject.toml")));
}

function tableAt(value: unknown, ...[key, ...rest]: string[]): Record<string, unknown> {
  if (!isMapping(value)) return {};
  return key === undefined ? value : tableAt(value[key], ...rest);
}
