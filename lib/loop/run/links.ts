// working-records/ shows a person the latest run of a workspace, by a link to each of its files.
import { basename, dirname, join, relative, resolve } from "node:path";
import { exists, namesIn } from "../../files/exists.ts";
import { linkStatOf } from "../../files/stat.ts";
import { changeDisk, UNFINISHED, writeText } from "../../files/write_text.ts";
import {
  BACKUPS,
  LANES,
  LOCK,
  PULL_REQUEST,
  PUT_AWAY,
  RECORDS,
  RECORDS_IGNORE,
  REQUEST_BASELINES,
  REQUESTS,
  RUN_FILES,
  RUN_INFO,
  RUN_STATE,
  SHELF,
  SNAPSHOTS,
  STEERING,
  WORKTREE_FILES,
} from "../../loop_script/paths.ts";
import { RunFolder } from "./run_folder.ts";

/** These are riffloop's own business, or have their place in output/. */
const UNLINKED = [
  ...[RUN_INFO, RUN_STATE, LANES, STEERING, SNAPSHOTS, SHELF, BACKUPS, PUT_AWAY],
  ...[REQUESTS, REQUEST_BASELINES, PULL_REQUEST],
  ...WORKTREE_FILES,
  ...RUN_FILES,
]
  .map((file) => basename(file));

/** Makes the links in `dir` lead to the files that `run` has now. What is in their way joins its logs. */
export function linkRecords(run: RunFolder, dir: string): void {
  if (!exists(join(dir, RECORDS_IGNORE))) writeText(join(dir, RECORDS_IGNORE), "*\n");
  const records = Deno.realPathSync(join(dir, RECORDS));
  // A repository may be moved or copied with its runs in it.
  const isInside = records.startsWith(`${run.dir.split("/.git/")[0]}/`);
  const way = isInside ? relative(records, run.dir) : run.dir;
  const wanted = new Set(
    namesIn(run.dir).filter((name) => !UNLINKED.includes(name) && !name.endsWith(UNFINISHED)),
  );
  changeDisk(records, () => {
    for (const { name, isSymlink } of [...Deno.readDirSync(records)]) {
      const path = join(records, name);
      const target = isSymlink ? Deno.readLinkSync(path) : "";
      if (target === join(way, name) && wanted.has(name)) wanted.delete(name);
      else if (leadsToRun(target)) Deno.removeSync(path);
      else if (wanted.has(name)) run.rescue(path, name);
    }
    for (const name of wanted) Deno.symlinkSync(join(way, name), join(records, name));
  });
}

/** The run that the links in `dir` lead to, if that is still there. */
export function linkedRun(dir: string): RunFolder | undefined {
  const lock = join(dir, LOCK);
  if (!linkStatOf(lock)?.isSymlink) return undefined;
  const run = new RunFolder(resolve(dir, RECORDS, dirname(Deno.readLinkSync(lock))));
  return run.has(RUN_INFO) ? run : undefined;
}

/** A person may have a link of their own there. */
function leadsToRun(target: string): boolean {
  return target.includes("/riffloop/runs/");
}
