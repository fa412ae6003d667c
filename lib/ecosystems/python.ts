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
  /** The word that starts the copy for this folder, if there is one, and whether uv made it. */
  pythonFor(folder: string): { python: string; isByUv: boolean } | undefined;
  /** Whether they have made a virtual environment without this tool, which the machine lacks. */
  doesWithout(tool: string): boolean;
}

/** The command that installs the project in `folder`, on top of a copy of the person's environment. */
export function pythonInstall(
  tree: ProjectTree,
  folder: string,
  places: PythonPlaces,
): string | undefined {
  const [project, theirs] = [projectIn(tree.top, folder), projectIn(tree.checkout, folder)];
  const files = requirementFilesIn(tree, folder);
  const namesIn = (top: string, project: object): Set<string> => {
    const lines = files.flatMap((name) => textIfAny(join(top, folder, name)).split("\n"));
    return new Set(
      [...requirementsOf(project), ...lines].flatMap((it) =>
        /^\w[\w.-]*(?![\w.+:/-])/.exec(it) ?? []
      ),
    );
  };
  // The copy has these, and a fresh install would not.
  const dropped = [...namesIn(tree.checkout, theirs).difference(namesIn(tree.top, project))];
  const named = tree.has(folder, "pyproject.toml") && pythonManagerOf(tree, folder);
  const manager = named && !places.doesWithout(named) && named;
  const flags = manager ? pytestFlags(project, manager) : "";
  if (manager === "uv") return `uv sync${dropped.length > 0 ? "" : " --inexact"}${flags}`;
  if (manager) return `poetry install${flags}`;

  const had = new Set(requirementsOf(theirs));
  // What is left may still need a package that is dropped.
  const isToCheck = (it: string): boolean =>
    dropped.length > 0 && [tableAt(project, "project").dependencies].flat().includes(it);
  const isPackage = tree.has(folder, "pyproject.toml") || tree.has(folder, "setup.py");
  const isBuilt = tree.ignored.some((it) => BUILT.test(it) && foldersUpFrom(it).includes(folder));
  const needsBuild = isBuilt || entryPointsOf(project) !== entryPointsOf(theirs);
  const wanted = [
    ...files.flatMap((name) => ["-r", name]),
    ...requirementsOf(project).filter((it) => !had.has(it) || isToCheck(it)),
    ...isPackage && needsBuild ? ["-e", "."] : [],
  ];
  const place = places.pythonFor(folder);
  if (!place) return;
  const pip = (verb: string, words: string[]): string[] => {
    const start = place.isByUv
      ? `uv pip ${verb} --python ${place.python}`
      : `${place.python} -m pip ${verb}${verb === "uninstall" ? " -y" : ""}`;
    return words.length > 0 ? [`${start} ${words.map(shellWord).join(" ")}`] : [];
  };
  return [...pip("uninstall", dropped), ...pip("install", wanted)].join(" && ");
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
    .filter((name) => /^requirements.*\.txt$/.test(name));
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
