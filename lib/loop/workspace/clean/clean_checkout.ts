// On a branch, the objective gate runs in a worktree that no agent works in, and that holds only what
// is delivered. So it cannot pass thanks to an ignored file, an edited package or an old build.
import { rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { isCode } from "../../../ecosystems/ecosystems.ts";
import { exists } from "../../../files/exists.ts";
import { formatJson, jsonAt } from "../../../files/json.ts";
import { linkStatOf } from "../../../files/stat.ts";
import { changeDisk, writeText } from "../../../files/write_text.ts";
import * as z from "../../../files/zod.ts";
import type { Git } from "../../../git/git.ts";
import { fromFolder } from "../../../git/repository.ts";
import type { Versions } from "../../../git/snapshot_store.ts";
import { StandIn } from "../../../git/stand_in.ts";
import { type OpenScript, scriptIn } from "../../../loop_script/hooks/open_script.ts";
import { happenedIn, type LoopEvent } from "../../run/events.ts";
import type { Branch } from "../../run/run_folder.ts";
import { CLEAN, folderOf, topOf } from "../branch/branches.ts";
import { copyOver } from "../branch/carried_files.ts";
import {
  addWorktree,
  gitIn,
  hasWorktree,
  INSTALLED,
  lockWorktrees,
} from "../branch/linked_worktrees.ts";
import type { Worktree } from "../branch/worktree.ts";
import { FileTree } from "../files/file_tree.ts";
import { ProjectFiles } from "../files/project_files.ts";
import { removeIfEmpty } from "../files/shelf.ts";
import { holdsPackages, isBuildCache, leavesOf, straysIn } from "../files/stray_files.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import type { Needs } from "../set_up/needs.ts";
import { type FailedSetUp, type Recipe, recipeFor, setUp } from "../set_up/set_up.ts";
import type { InWorkspace } from "../workspace.ts";
import { type Extras, extrasOf, lendLoopFiles } from "./extras.ts";

/** What the last set-up left, and its recipe's key. There is none if that set-up cannot be kept. */
const installedSchema = z.object({ key: z.string(), paths: z.array(z.string()) });

/** Code that an install writes whatever the source says: Yarn's loader, git hooks, a version number. */
const NOT_FROM_SOURCE = /(^|\/)(\.pnp\.|\.husky\/|_*version_*\.py$)/;

/** How a set-up went, and the tracked and carried files that it changed. */
interface Installed {
  failure?: FailedSetUp;
  changed: string[];
}

/** The clean checkout, as it is ready for a gate. */
export interface ReadyCheckout extends OpenScript {
  sandbox: Sandbox;
  files: ProjectFiles;
  failure?: FailedSetUp;
  /** The tracked and carried files that have been changed or deleted since, from the top. */
  rewritten(): Promise<string[]>;
}

/** A branch's clean checkout. It is made when it is first needed, and kept until the run is done. */
export class CleanCheckout implements Disposable {
  readonly branch: Branch;
  readonly needs: Needs;
  readonly top: string;
  #opened?: { git: Git; standIn: StandIn };
  /** Set if it is ready, and no gate has run in it yet. */
  #unused?: ReadyCheckout;

  constructor({ branch, needs }: { branch: Branch; needs: Needs }) {
    [this.branch, this.needs] = [branch, needs];
    this.top = topOf(branch, CLEAN);
  }

  /** Makes it ready for the baseline, which must follow before anything changes. */
  async prepare(run: InWorkspace<Worktree>): Promise<ReadyCheckout> {
    return this.#unused = await this.#renew(run, new Map());
  }

  /** Makes it ready for one gate: as the branch is delivered, but with any `versions` of its files. */
  async take(run: InWorkspace<Worktree>, versions: Versions): Promise<ReadyCheckout> {
    const unused = versions.size === 0 ? this.#unused : undefined;
    this.forget();
    return unused ?? await this.#renew(run, versions);
  }

  /** Says that the branch may change from here on. */
  forget(): void {
    this.#unused = undefined;
  }

  [Symbol.dispose](): void {
    this.#opened?.standIn[Symbol.dispose]();
  }

  async #renew(run: InWorkspace<Worktree>, versions: Versions): Promise<ReadyCheckout> {
    const { top, needs } = this;
    const [{ git, standIn }, commit] = await Promise.all([
      this.#open(run),
      run.workspace.git.head(),
    ]);
    await git.run(["checkout", "-q", "--force", "--detach", commit]);
    standIn.showAt({ commit, branch: this.branch.name });
    const extras = extrasOf(run.workspace, needs);
    const known = [...await git.list(["ls-files", "-z"]), ...extras.keys()];
    const installed = jsonAt(top + INSTALLED, installedSchema);
    this.#sweep([...known, ...installed?.paths ?? []]);
    for (const [path, from] of extras) copyOver(path, { from, to: new FileTree(top) });

    const recipe = await recipeFor(git, needs);
    const isSetUp = installed?.key === recipe.key &&
      installed.paths.every((path) => exists(join(top, path)));
    if (!isSetUp) {
      // An install on top of the last would keep a package that the project no longer asks for.
      rmSync(top + INSTALLED, { force: true });
      this.#sweep(known);
    }
    await this.#write(run, versions);
    const opened = {
      ...await scriptIn(folderOf(this.branch, CLEAN), run, { env: git.shell.baseEnv }),
      sandbox: run.sandbox.in(git.repository),
    };
    const { failure, changed }: Installed = isSetUp
      ? { changed: [] }
      : await this.#install({ ...run, ...opened }, { git, recipe, extras });
    // What a set-up has changed is undone for each gate, so then it has to run for each.
    if (!isSetUp && !failure && versions.size + changed.length === 0) this.#keep(recipe, known);
    lendLoopFiles(opened.hooks.dir, run.workspace, needs);
    const files = new ProjectFiles(opened.hooks.dir, { git, folder: run.folder });
    return {
      ...opened,
      files,
      failure,
      rewritten: this.#watch(git, [...extras.keys(), ...changed]),
    };
  }

  async #open(
    { workspace, signal }: InWorkspace<Worktree>,
  ): Promise<{ git: Git; standIn: StandIn }> {
    const id = { branch: this.branch, lane: CLEAN } as const;
    if (!hasWorktree(id)) {
      this.#opened = undefined;
      using _lock = await lockWorktrees(workspace.git);
      await addWorktree(workspace.git, id, signal);
    }
    if (this.#opened) return this.#opened;
    const git = gitIn(id, { checkout: this.needs.checkout, env: this.needs.envIn(this.top) });
    return this.#opened = { git, standIn: await StandIn.open(git) };
  }

  /** A compiler's cache stays, as the compiler knows what is stale in it, unless the gate reaches into it. */
  #sweep(known: string[]): void {
    const { top, branch, needs } = this;
    const isCache = (path: string): boolean =>
      isBuildCache(top, path) &&
      !needs.reachOf(["verify_objective"]).mentions(fromFolder(branch, path));
    for (const path of straysIn(top, known).filter((it) => !isCache(it))) {
      changeDisk(join(top, path), () => rmSync(join(top, path), { recursive: true, force: true }));
    }
    Deno.mkdirSync(folderOf(branch, CLEAN), { recursive: true });
  }

  async #write({ workspace: { files } }: InWorkspace<Worktree>, versions: Versions): Promise<void> {
    const contents = await files.snapshots.read(versions.values());
    // Deletions come first, since a file may take the place of a folder.
    for (const [path, version] of [...versions].sort(([, a], [, b]) => Number(!!a) - Number(!!b))) {
      const [file, content] = [join(folderOf(this.branch, CLEAN), path), contents.get(version)];
      // A version that was not kept is passed over.
      if (version && !content) continue;
      changeDisk(file, () => {
        rmSync(file, { force: true, recursive: true });
        if (!content) return removeIfEmpty(dirname(file));
        Deno.mkdirSync(dirname(file), { recursive: true });
        Deno.writeFileSync(file, content, { mode: parseInt(version!, 8) & 0o777 });
      });
    }
  }

  async #install(
    run: InWorkspace<Worktree>,
    { git, recipe, extras }: { git: Git; recipe: Recipe; extras: Extras },
  ): Promise<Installed> {
    const { branch, needs } = this;
    const emit = (event: LoopEvent): void => run.emit(happenedIn(event, { clean: true }));
    const rewritten = this.#watch(git, [...extras.keys()]);
    const failure = await setUp({ ...run, emit }, { branch, git, needs, recipe });
    return { failure, changed: recipe.install ? await rewritten() : [] };
  }

  /** Notes what the set-up has made, to be kept. Not if it is made from the source, and so would go out of date. */
  #keep({ key, readsSource }: Recipe, known: string[]): void {
    if (readsSource) return;
    const { top } = this;
    const { packages = [], others = [] } = Object.groupBy(
      straysIn(top, known),
      (path) => holdsPackages(top, path) ? "packages" : "others",
    );
    const made = others.flatMap((path) => [...leavesOf(top, path)]);
    if (made.some((it) => (isCode(it) || it.endsWith(".so")) && !NOT_FROM_SOURCE.test(it))) return;
    // With a "." in it, an empty folder is kept, and what a gate puts there is not.
    const paths = made.map((path) => linkStatOf(join(top, path))!.isDirectory ? `${path}/.` : path);
    writeText(top + INSTALLED, formatJson({ key, paths: [...packages, ...paths] }));
  }

  /** Gives a function that lists what changes from here on. `dirty` are the files that differ from the commit now. */
  #watch(git: Git, dirty: string[]): () => Promise<string[]> {
    const disk = new FileTree(this.top);
    const before = new Map(dirty.map((path) => [path, disk.digestOf(path)]));
    return async () => {
      const flags = ["--name-only", "--no-renames", "--ignore-submodules", "-z"];
      const tracked = await git.list(["diff", ...flags, "HEAD"]);
      return [...new Set([...tracked, ...before.keys()])]
        .filter((path) => before.get(path) !== disk.digestOf(path));
    };
  }
}
