// Progress is a commit, or a change to a task's target or to any file that is not hidden, ignored, a
// log or the loop's own.
import { dirname, join, relative, resolve } from "node:path";
import { isWithin } from "../../../files/exists.ts";
import { touchedAt } from "../../../files/stat.ts";
import { rootOf } from "../protection/protected_paths.ts";
import { isLog } from "./file_tree.ts";
import type { ProjectFiles, Snapshot } from "./project_files.ts";

const HIDDEN = /(^|\/)\.(?!\.?(\/|$))/;

interface Call {
  /** A snapshot from any time before the call, and one from its end. */
  before: Snapshot;
  after: Snapshot;
  /** A `touchedAt` time. */
  began: number;
  /** The `targetFile` of each task. */
  targets: unknown[];
}

/** Whether a call changed the project. The files' times tell its changes from those of an earlier gate. */
export async function madeProgress(files: ProjectFiles, call: Call): Promise<boolean> {
  const { before, after, began } = call;
  const isByCall = (path: string): boolean => touchedAt(resolve(files.dir, path)) >= began;
  const hasMoved = files.git && before.status.commit !== after.status.commit;
  if (hasMoved && isByCall(join(files.git.repository.gitDir, "logs/HEAD"))) return true;
  const targets = targetsIn(files.dir, call.targets);
  const isIgnored = (path: string): boolean =>
    after.ignored.has(path) || after.status.output.includes(files.prefix + path);
  const isWork = (path: string): boolean =>
    targets.some((target) => isWithin(path, target)) ||
    (!HIDDEN.test(path) && !isIgnored(path));
  const changed = (await files.snapshots.diff(before.tree, after.tree)).map(({ path }) => path);
  if (changed.filter(isWork).some(isByCall)) return true;

  // A snapshot lacks a target that git ignores, or that is a log.
  const known = new Set([...after.paths, ...files.disk.printedTo()]);
  const isLeftOut = (path: string): boolean =>
    path !== "." && (after.ignored.has(path) || isLog(path) || isLeftOut(dirname(path)));
  return targets.filter(isLeftOut).flatMap((target) => files.disk.filesUnder(target))
    .some((path) => !known.has(path) && isByCall(path));
}

/** The paths in `dir` that targets may mean. Models write `a.py, b.py`, `src/*.py` and `a.py (new)`. */
function targetsIn(dir: string, targets: unknown[]): string[] {
  const paths = targets.flat().filter((item) => typeof item === "string")
    .flatMap((text) => [text.trim(), ...text.split(/[\s,;`]+/)])
    // A glob stands for the folder that it starts in.
    .flatMap((path) => [path, rootOf(path)])
    .filter((path) => !path.includes("\0")).map((path) => relative(dir, resolve(dir, path)));
  return [...new Set(paths)].filter((path) => path && !isWithin(path, ".."));
}
