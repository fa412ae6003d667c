// Where a project's runs are kept, and how one is added to them.
import { rmSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { exists, namesIn } from "../../files/exists.ts";
import { formatJson } from "../../files/json.ts";
import { changeDisk, UNFINISHED } from "../../files/write_text.ts";
import { RUN_INFO, RUN_STATE, stateFolder } from "../../loop_script/paths.ts";
import { fingerprint } from "../../text/fingerprint.ts";
import { slug } from "../../text/slug.ts";
import { infoOf, RUN_FORMAT, RunFolder } from "./run_folder.ts";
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

/** The runs of the workspace with this id, from the one that started last. */
export function runsIn(runsFolder: string, workspace: string): RunFolder[] {
  const runs = namesIn(runsFolder).map((name) => new RunFolder(join(runsFolder, name)))
    .filter((run) => !run.name.startsWith("."));
  return runs.map((run) => ({ run, ...infoOf(run) }))
    .filter((it) => it.workspace === workspace)
    .sort((a, b) => b.started - a.started).map(({ run }) => run);
}

interface NewRun {
  /** A number is added if it is taken. */
  name: string;
  workspace: string;
  /** Puts more files in the folder, before any other process can find it. */
  fill?(draft: RunFolder): void;
}

/** Adds a run's folder, whole or not at all. The caller holds the workspace's lock. */
export function addRun(
  runsFolder: string,
  { name, workspace, fill }: NewRun,
): RunFolder {
  const draft = new RunFolder(join(runsFolder, `.${fingerprint(workspace)}${UNFINISHED}`));
  rmSync(draft.dir, { recursive: true, force: true });
  draft.write(RUN_INFO, formatJson({ format: RUN_FORMAT, workspace, goal: null, started: 0 }));
  draft.write(RUN_STATE, formatJson(FIRST_STATE));
  fill?.(draft);
  draft.updateInfo({ workspace });

  // A run in another workspace may want the same name.
  using all = Deno.openSync(runsFolder);
  all.lockSync(true);
  let dir = join(runsFolder, name);
  for (let number = 2; exists(dir); number++) dir = join(runsFolder, `${name}-${number}`);
  changeDisk(dir, () => Deno.renameSync(draft.dir, dir));
  return new RunFolder(dir);
}
