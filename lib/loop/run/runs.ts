// Where a project's runs are kept, and how one is added to them.
import { rmSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { exists, isWithin, namesIn } from "../../files/exists.ts";
import { formatJson } from "../../files/json.ts";
import { move } from "../../files/move.ts";
import { textIfAny } from "../../files/read_text.ts";
import { UNFINISHED } from "../../files/write_text.ts";
import { RUN_INFO, RUN_STATE, stateFolder } from "../../loop_script/paths.ts";
import { fingerprint } from "../../text/fingerprint.ts";
import { slug } from "../../text/slug.ts";
import {
  type Branch,
  holdFolder,
  infoOf,
  RUN_FORMAT,
  RunFolder,
  type RunInfo,
} from "./run_folder.ts";
import { FIRST_STATE } from "./state.ts";

/** The folder of a repository's runs. All of its worktrees share it. */
export function runsFolderIn(commonDir: string): string {
  return join(commonDir, "riffloop", "runs");
}

/** The folder of the runs in `dir`, which is in no repository. */
export function runsFolderFor(dir: string, env?: Record<string, string>): string {
  const path = Deno.realPathSync(dir);
  // A new project at the path of a deleted one must not carry on with its runs.
  const id = fingerprint([path, Deno.statSync(path).birthtime]).slice(0, 8);
  return resolve(stateFolder(env), "runs", `${slug(basename(path))}-${id}`);
}

/** Every run in a folder of runs, from the one that started last. */
export function allRunsIn(runsFolder: string): (RunInfo & { run: RunFolder })[] {
  return namesIn(runsFolder).filter((name) => !name.startsWith("."))
    .map((name) => new RunFolder(join(runsFolder, name)))
    .map((run) => ({ run, ...infoOf(run) }))
    .map((it) => ({ ...it, branch: it.branch && afterAnyMove(it.branch, it.run) }))
    .sort((a, b) => b.started - a.started);
}

/** A repository that has been moved takes its branches' worktrees along. A copy of one does not. */
function afterAnyMove(branch: Branch, run: RunFolder): Branch {
  const repository = resolve(run.dir, "../../..");
  if (repository === branch.repository || exists(join(runsFolderIn(branch.repository), run.name))) {
    return branch;
  }
  // Of two copies whose original is gone, the first to use the worktree keeps it.
  const user = textIfAny(join(branch.home, "main/.git")).replace("gitdir:", "").trim();
  return exists(user) && !isWithin(user, repository) ? branch : { ...branch, repository };
}

/** Those of the workspace with this id. */
export function runsIn(runsFolder: string, workspace: string): RunFolder[] {
  return allRunsIn(runsFolder).filter((it) => it.workspace === workspace).map(({ run }) => run);
}

/** What the branch of a named run starts with. */
export const OWN_BRANCHES = "riffloop/";

/** What a run's name may be. It is a folder's, a branch's and a word on a command line. */
export const RUN_NAME = /^\w[\w-]{0,59}$/;

/** The name of a new run: that in its branch's, or else one made from its objective. */
export function nameFor(objective = "", branch?: Pick<Branch, "name">): string {
  const own = branch?.name.startsWith(OWN_BRANCHES) ? branch.name.slice(OWN_BRANCHES.length) : "";
  return RUN_NAME.test(own) ? own : slug(objective || "work");
}

interface NewRun extends Pick<RunInfo, "workspace" | "branch"> {
  /** If it is taken, a number is added. */
  name: string;
  /** Puts more files in the folder, before any other process can find it. */
  fill?(draft: RunFolder): unknown;
}

/** Adds a run's folder, whole or not at all. The caller holds the workspace's lock. */
export async function addRun(
  runsFolder: string,
  { name, workspace, branch, fill }: NewRun,
): Promise<RunFolder> {
  const draft = new RunFolder(join(runsFolder, `.${fingerprint(workspace)}${UNFINISHED}`));
  rmSync(draft.dir, { recursive: true, force: true });
  draft.write(
    RUN_INFO,
    formatJson({ format: RUN_FORMAT, workspace, branch, goal: null, started: 0 }),
  );
  draft.write(RUN_STATE, formatJson(FIRST_STATE));
  await fill?.(draft);
  draft.updateInfo({ workspace, branch });

  // A run in another workspace may want the same name.
  using _held = holdFolder(runsFolder);
  let dir = join(runsFolder, name);
  for (let number = 2; exists(dir); number++) dir = join(runsFolder, `${name}-${number}`);
  const wanted = new RunFolder(join(runsFolder, name));
  const holder = dir === wanted.dir ? undefined : infoOf(wanted);
  // When a branch's name is used again, it is the old run that takes the number.
  if (branch && holder?.branch?.name === branch.name && holder.workspace !== workspace) {
    move(wanted.dir, dir);
    dir = wanted.dir;
  }
  move(draft.dir, dir);
  return new RunFolder(dir);
}
