// How a Python project is installed, and how pytest is run in it.
import { basename, dirname, join } from "node:path";
import { isMapping } from "../files/fields.ts";
import { textIfAny } from "../files/read_text.ts";
import { tablesIn } from "../files/toml.ts";
import { shellWord } from "../text/phrases.ts";
import { foldersUpFrom, type ProjectTree } from "./project_tree.ts";
import { isRequirementsFile, withIncluded } from "./requirements.ts";

/** The requirements for running and checking a project. Those for its docs, say, may not even install. */
const USUAL_REQUIREMENTS = /^requirements\.txt$|dev|test|lint/i;

/** What the install of a package may write among its source, so that a copy of the source lacks it. */
const BUILT = /(^|\/)_*version_*\.py$|\.(cpython-[\w-]+|abi3)\.so$/;

/** The tool that installs the project in `folder`, if it has one. */
function pythonManagerOf(tree: ProjectTree, folder: string): "uv" | "poetry" | undefined {
  for (const above of foldersUpFrom(folder)) {
    if (tree.has(above, "uv.lock")) return "uv";
    if (tree.has(above, "poetry.lock")) return "poetry";
  }
  return tableAt(projectIn(tree.top, folder), "tool", "poetry").dependencies ? "poetry" : undefined;
}

/** The command that runs pytest through uv or Poetry, if the project uses either. */
export function managedPytest(tree: ProjectTree, folder: string): string | undefined {
  const manager = pythonManagerOf(tree, folder);
  const flags = manager === "uv" ? pytestFlags(projectIn(tree.top, folder), manager) : "";
  return manager && `${manager} run${flags} pytest`;
}

/** What is known of the person's Python environments, of which a worktree has copies. */
export interface PythonPlaces {
  /** The word that starts the copy for this folder, if there is one, and whether uv made it. */
  pythonFor(folder: string): { python: string; isByUv: boolean } | undefined;
  /** Whether the person has made a virtual environment without this tool, which the machine lacks. */
  doesWithout(tool: string): boolean;
}

/** The command that installs the project in `folder`, on top of a copy of the person's environment. */
export function pythonInstall(tree: ProjectTree, folder: string, places: PythonPlaces): string {
  const manager = tree.has(folder, "pyproject.toml") && pythonManagerOf(tree, folder);
  const dropped = droppedPackages(tree, folder);
  if (manager && !places.doesWithout(manager)) {
    const flags = pytestFlags(projectIn(tree.top, folder), manager);
    if (manager === "poetry") return `poetry install${flags}`;
    return `uv sync${dropped.length > 0 ? "" : " --inexact"}${flags}`;
  }
  const place = places.pythonFor(folder);
  const pip = (verb: string, words: string[]): string[] => {
    if (!place || words.length === 0) return [];
    const start = place.isByUv
      ? `uv pip ${verb} --python ${place.python}`
      : `${place.python} -m pip ${verb}${verb === "uninstall" ? " -y" : ""}`;
    return [`${start} ${words.map(shellWord).join(" ")}`];
  };
  const wanted = toInstall(tree, folder, { hasDropped: dropped.length > 0 });
  return [...pip("uninstall", dropped), ...pip("install", wanted)].join(" && ");
}

/** The packages that the person's checkout asks for, and the tree no longer does. A fresh install would lack them. */
function droppedPackages(tree: ProjectTree, folder: string): string[] {
  const namesIn = (it: ProjectTree): Set<string> => {
    const files = requirementFilesIn(it, folder).map((name) => join(folder, name));
    const lines = withIncluded(it.top, files).flatMap((path) =>
      textIfAny(join(it.top, path)).split("\n")
    );
    const names = [...requirementsOf(projectIn(it.top, folder)), ...lines]
      .flatMap((line) => /^\w[\w.-]*(?![\w.+:/-])/.exec(line) ?? []);
    return new Set(names.map((name) => name.toLowerCase().replace(/[._]/g, "-")));
  };
  return [...namesIn(tree.checkout).difference(namesIn(tree))];
}

/** The arguments for `pip install`. What is left of the dependencies may still need one that is dropped. */
function toInstall(
  tree: ProjectTree,
  folder: string,
  { hasDropped }: { hasDropped: boolean },
): string[] {
  const [project, theirs] = [projectIn(tree.top, folder), projectIn(tree.checkout.top, folder)];
  const had = new Set(requirementsOf(theirs));
  const toCheck = hasDropped ? [tableAt(project, "project").dependencies].flat() : [];
  const isPackage = tree.has(folder, "pyproject.toml") || tree.has(folder, "setup.py");
  const isBuilt = tree.checkout.ignored.some((it) =>
    BUILT.test(it) && foldersUpFrom(it).includes(folder)
  );
  const needsBuild = isBuilt || entryPointsOf(project) !== entryPointsOf(theirs);
  return [
    ...requirementFilesIn(tree, folder).flatMap((name) => ["-r", name]),
    ...requirementsOf(project).filter((it) => !had.has(it) || toCheck.includes(it)),
    ...isPackage && needsBuild ? ["-e", "."] : [],
  ];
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
    .filter(isRequirementsFile);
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
