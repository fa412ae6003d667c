// A worktree starts from a commit, and a person's checkout is more than that. This finds out, from the
// checkout and the script, what else a worktree needs for the checks to work there.
import { basename, dirname, isAbsolute, join, relative } from "node:path";
import { isDependencyFile, marksProject } from "../../../ecosystems/ecosystems.ts";
import { installsFor } from "../../../ecosystems/installs.ts";
import { foldersUpFrom, ProjectTree } from "../../../ecosystems/project_tree.ts";
import { TestSetUp } from "../../../ecosystems/test_set_up.ts";
import { exists, isWithin } from "../../../files/exists.ts";
import { realPathOf } from "../../../files/stat.ts";
import type { Git } from "../../../git/git.ts";
import { fromFolder, ignoredAmong } from "../../../git/repository.ts";
import { LARGEST_KEPT } from "../../../git/snapshots.ts";
import { isAmong } from "../../../git/status.ts";
import { unquoted } from "../../../loop_script/bash/quoting.ts";
import { GATES, SET_UP_HOOK, TASK_CHECK } from "../../../loop_script/hook_names.ts";
import { codeOf, withVariables } from "../../../loop_script/hooks/gate_code.ts";
import type { OpenScript } from "../../../loop_script/hooks/open_script.ts";
import { OUTPUT, PLAN, PROGRESS, RECORDS } from "../../../loop_script/paths.ts";
import { shellWord } from "../../../text/phrases.ts";
import { FileTree, isClutter } from "../files/file_tree.ts";
import { type Status, withoutIncidental } from "../files/project_files.ts";
import { listedForWorktrees } from "./include_list.ts";
import { PythonEnvironments, venvsIn } from "./python_environments.ts";

/** A test of whether a file is there, such as the interview writes for each deliverable. */
const FILE_TEST = /\[ (?:! )?-[defs] ("(?:[^"\\]|\\.)*"|'[^']*'|[^\s"']+) \]/g;

/** How the person's checkout stands. Paths are from its top. */
interface Survey {
  status: Status;
  tracked: string[];
  /** The files that git does not track, and that are to be copied. */
  included: string[];
  /** The files and folders that the work is to make, although git ignores them. */
  deliverables: string[];
}

/** What the worktrees of one start need. */
export class Needs {
  /** The person's checkout, as far as git tracks it. */
  readonly tree: ProjectTree;
  readonly python: PythonEnvironments;
  readonly #reaches = new Map<string, TestSetUp>();

  private constructor(
    readonly checkout: Git,
    readonly original: OpenScript,
    readonly survey: Survey,
  ) {
    const [files, reach] = [survey.tracked.filter(isDependencyFile), this.reachOf()];
    const { ignored } = survey.status;
    const tree = this.tree = new ProjectTree(checkout.repository.top, { files, ignored });
    this.python = new PythonEnvironments(tree, {
      folders: this.#foldersIn(tree),
      env: original.script.env,
      isNamed: (word) => reach.mentions(word),
    });
  }

  /** `original` is the script as it reads in `checkout`. Nothing is changed. */
  static async of(checkout: Git, original: OpenScript): Promise<Needs> {
    const [status, tracked, deliverables] = await Promise.all([
      checkout.status().then((all) => withoutIncidental(all, { git: checkout })),
      checkout.list(["ls-files", "-z"]),
      ignoredDeliverables(checkout, original),
    ]);
    const included = await includedIn(checkout, status);
    return new Needs(checkout, original, { status, tracked, included, deliverables });
  }

  /** What some checks run and name, by default all three. Its paths are from the script's folder. */
  reachOf(checks: readonly string[] = [...GATES, TASK_CHECK]): TestSetUp {
    const { checkout: { repository }, original: { hooks, script }, survey } = this;
    return this.#reaches.getOrInsertComputed(checks.join(), () => {
      const { files, ignored } = survey.status;
      const paths = new Set([...survey.tracked, ...files.keys(), ...ignored]);
      const disk = new FileTree(hooks.dir);
      return new TestSetUp({
        gate: { code: withVariables(codeOf(script, checks), hooks.source) },
        paths: [...paths].map((path) => fromFolder(repository, path)),
        textOf: (path) => disk.textOf(path, LARGEST_KEPT),
      });
    });
  }

  /** Those of the loop's own files and folders that a check asks for. */
  loopFilesFor(check: string): string[] {
    return [PLAN, PROGRESS, RECORDS].filter((it) => this.reachOf([check]).mentions(basename(it)));
  }

  /** The person's environment, with what leads into their checkout leading into the worktree at `top`. */
  envIn(top: string): Record<string, string> {
    const { checkout, original: { hooks, script } } = this;
    const theirs = checkout.repository.top;
    const moved = (folder: string): string => {
      const real = isAbsolute(folder) ? realPathOf(folder) : folder;
      const own = join(top, relative(theirs, real));
      return isWithin(real, theirs) && exists(own) ? own : folder;
    };
    const env = Object.entries(this.python.envIn(top, hooks.shell.baseEnv ?? script.env));
    return Object.fromEntries(env.map(([name, value]) => [
      name,
      name.endsWith("PATH") ? value.split(":").map(moved).join(":") : value,
    ]));
  }

  /** The working tree at `top`, given its files. */
  treeOf(top: string, files: string[]): ProjectTree {
    return new ProjectTree(top, { checkout: this.tree, files: files.filter(isDependencyFile) });
  }

  /** The command that installs a tree's dependencies, from the script's folder. It is "" if none is needed. */
  async installIn(tree: ProjectTree): Promise<string> {
    if (this.original.script.functions.has(SET_UP_HOOK)) return SET_UP_HOOK;
    const installs = await installsFor(tree, {
      folders: this.#foldersIn(tree),
      python: this.python,
    });
    return installs.map(({ folder, command }) => {
      const way = relative(join(this.checkout.repository.prefix, "."), folder);
      if (way) return `(cd ${shellWord(way)} && ${command})`;
      return installs.length > 1 && command.includes("||") ? `(${command})` : command;
    }).join(" && ");
  }

  /** The script's folder, and each other project that the checks name, as in `cd web && npm test`. */
  #foldersIn(tree: ProjectTree): string[] {
    const { repository } = this.checkout;
    const own = join(repository.prefix, ".");
    // A folder that has only a list of requirements is more often one of docs.
    const projects = tree.files.filter((path) =>
      marksProject(path) &&
      (!path.endsWith(".txt") || venvsIn(tree.checkout.top, dirname(path)).length > 0)
    );
    const others = new Set(projects.map((path) => dirname(path)))
      .difference(new Set(foldersUpFrom(own)));
    return [
      own,
      ...[...others].filter((it) => this.reachOf().mentions(fromFolder(repository, it))),
    ];
  }
}

async function includedIn(checkout: Git, { files, ignored }: Status): Promise<string[]> {
  const named = await listedForWorktrees(checkout.repository.top);
  if (!named) {
    const untracked = files.keys().filter((path) => files.get(path));
    return [...ignored, ...untracked]
      .filter((path) => basename(path).startsWith(".env") && !path.endsWith("/"));
  }
  return named.filter((path) => files.has(path) || isAmong(path, ignored));
}

/** A path that verify() looks for, and that git ignores, is meant to be untracked. */
async function ignoredDeliverables({ repository }: Git, { script }: OpenScript): Promise<string[]> {
  const paths = [...codeOf(script, ["verify"]).matchAll(FILE_TEST)]
    .map(([, word]) => join(repository.prefix, unquoted(word!), "."))
    .filter((path) => !isWithin(path, repository.prefix + OUTPUT) && !isClutter(path))
    .filter((path) => !isWithin(path, "..") && !path.startsWith("/"));
  return [...await ignoredAmong(repository.top, paths)];
}
