// What an agent's call changes: in its workspace, and in the person's checkout if it can reach that.
import { dirname, join, relative, resolve } from "node:path";
import { isWithin } from "../../files/exists.ts";
import { linkStatOf, stampOf, touchedAt } from "../../files/stat.ts";
import type { Git } from "../../git/git.ts";
import { fromFolder } from "../../git/repository.ts";
import type { GitStatus } from "../../git/status.ts";
import { listed } from "../../text/phrases.ts";
import { isLog, isOwn } from "./files/file_tree.ts";
import type { ProjectFiles, Snapshot } from "./files/project_files.ts";
import { rootOf } from "./protection/protected_paths.ts";
import { commits, type InWorkspace, isWorktree } from "./workspace.ts";

const HIDDEN = /(^|\/)\.(?!\.?(\/|$))/;

/** A call that is under way in a workspace. */
export interface WatchedCall {
  /** Notes what it has changed, where the run commits. */
  end(): Promise<void>;
  /** Whether it changed the project, once it has ended. */
  madeProgress(call: { began: number; targets: unknown[] }): Promise<boolean>;
}

/** Begins to watch what a call does. Where nothing is committed, a snapshot waits until it is needed. */
export async function watchCall(
  { workspace, sandbox, warn }: Pick<InWorkspace, "workspace" | "sandbox" | "warn">,
  task?: string,
): Promise<WatchedCall> {
  const { files } = workspace;
  const checkout = isWorktree(workspace) && workspace.needs?.checkout;
  const [changesInCheckout] = await Promise.all([
    checkout && sandbox.allows(checkout.repository.top) ? watchCheckout(checkout) : undefined,
    commits(workspace) && workspace.uncommitted.beginCall(task),
  ]);
  const before = files.latest ?? await files.wideSnapshot();
  return {
    async end() {
      if (isWorktree(workspace)) await workspace.standIn.readBack();
      const [takenOver = [], changed = []] = await Promise.all([
        commits(workspace) ? workspace.uncommitted.endCall() : undefined,
        changesInCheckout?.(),
      ]);
      if (takenOver.length > 0) {
        const names = listed(takenOver);
        const message = `Your uncommitted changes in ${names} are now part of the agent's work.`;
        warn({ kind: "changes taken over", message });
      }
      if (changed.length > 0) {
        const names = listed(changed, 100);
        const message = `Changed in your checkout during a call, by you or by the agent: ${names}`;
        warn({ kind: "checkout changed", message }, { atOnce: true });
      }
    },
    async madeProgress(call) {
      const after = commits(workspace) ? files.latest! : await files.wideSnapshot();
      return await madeProgress(files, { ...call, before, after });
    },
  };
}

interface CallSpan {
  /** A snapshot from any time before the call, and one from its end. */
  before: Snapshot;
  after: Snapshot;
  /** A `touchedAt` time. */
  began: number;
  /** The `targetFile` of each task. */
  targets: unknown[];
}

/**
 * Progress is a commit, or a change to a task's target or to any file that is not hidden, ignored, a
 * log or the loop's own. The files' times tell a call's changes from those of an earlier gate.
 */
async function madeProgress(files: ProjectFiles, call: CallSpan): Promise<boolean> {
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

/** Gives a function that lists the files of a checkout which change from now on, but for those in ignored folders. */
async function watchCheckout(checkout: Git): Promise<() => Promise<string[]>> {
  const { repository } = checkout;
  const stampAt = (path: string): string | undefined => {
    const stat = linkStatOf(join(repository.top, path));
    return stat && stampOf(stat);
  };
  const before = await checkout.status();
  const stamps = new Map(uncommittedIn(before).map((path) => [path, stampAt(path)]));
  return async () => {
    const after = await checkout.status();
    const committed = before.commit && after.commit && before.commit !== after.commit
      ? await checkout.filesBetween(before.commit, after.commit)
      : [];
    return [...new Set([...stamps.keys(), ...uncommittedIn(after), ...committed])]
      .filter((path) => !stamps.has(path) || stamps.get(path) !== stampAt(path))
      .filter((path) => !isOwn(fromFolder(repository, path)) && !isLog(path)).sort();
  };
}

function uncommittedIn({ files, ignored }: GitStatus): string[] {
  return [...files.keys(), ...ignored].filter((path) => !path.endsWith("/"));
}
