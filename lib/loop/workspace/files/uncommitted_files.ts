// The run's work is what changes while a call is under way. That one rule keeps a person's own files,
// and the new files of a gate or an install, out of every commit.
import { join } from "node:path";
import { namesIn } from "../../../files/exists.ts";
import { formatJson } from "../../../files/json.ts";
import { attempt, linkStatOf, nearestStat, statOf, touchedAt } from "../../../files/stat.ts";
import * as z from "../../../files/zod.ts";
import type { Git } from "../../../git/git.ts";
import { isAmong } from "../../../git/status.ts";
import { RECORDS_IGNORE, UNCOMMITTED } from "../../../loop_script/paths.ts";
import { readRunJsonIfAny, type RunFolder } from "../../run/run_folder.ts";
import { FileTree, isLitter, isLog } from "./file_tree.ts";
import type { ProjectFiles, Snapshot, Status } from "./project_files.ts";
import { holdsPackages, isBuildCache, leavesOf } from "./stray_files.ts";

// During a call the saved file is touched this often. If the engine is killed, the agent outlives it a
// little, so a file that was written just after that still counts as the agent's.
const HEARTBEAT_MS = 500;
const OUTLIVES_MS = 3000;

const paths = z.array(z.string());

const savedSchema = z.object({
  /** How the workspace stood when it was last looked at. */
  seen: z.object({ tree: z.string().nullable(), commit: z.string(), files: paths, ignored: paths }),
  /** Who changed each file: a call, by its task's id or "", or null for a person. Hooks wrote the rest. */
  authors: z.array(z.tuple([z.string(), z.string().nullable()])),
  /** The files and folders that a call has made, and that git ignores. */
  made_ignored: paths,
  /** The same for those that a person has made or changed between starts. */
  given_ignored: paths.default([]),
  /** The call that is under way, and the inode of its folder. After a kill, it is still here. */
  call: z.object({ task: z.string(), began: z.number(), inode: z.number().nullable() }).nullable(),
});

type Saved = z.output<typeof savedSchema>;

const UNSEEN: Saved = {
  seen: { tree: null, commit: "", files: [], ignored: [] },
  authors: [],
  made_ignored: [],
  given_ignored: [],
  call: null,
};

interface TrackingOptions {
  git: Git;
  folder: RunFolder;
  /** Picks the files that were copied in, and are never committed. */
  isCarried?(path: string): boolean;
  /** Set if the workspace will be removed, and a person's ignored files with it. */
  isTemporary?: boolean;
  onSeen?(status: Status): void;
}

/** Who changed each uncommitted file of a workspace. Paths are from the repository's top. */
export class UncommittedFiles {
  #saved: Saved;
  #heartbeat?: ReturnType<typeof setInterval>;

  constructor(private readonly files: ProjectFiles, private readonly options: TrackingOptions) {
    this.#saved = savedIn(options.folder);
  }

  /** Whether a call is under way, or was when the last start was killed. */
  get isInCall(): boolean {
    return this.#saved.call !== null;
  }

  /** The latest time at which the last start, or an agent of its, can have changed anything. */
  get lastAlive(): number {
    const inode = this.#saved.call?.inode;
    // In a copy of the project, no file's time says when it was written.
    if (inode && inode !== statOf(this.files.dir)!.ino) return Infinity;
    return this.#lastSaved + OUTLIVES_MS;
  }

  /** The ignored files and folders that calls have made, or that a person has put there. */
  get ignored(): string[] {
    return [...new Set([...this.#saved.made_ignored, ...this.#saved.given_ignored])];
  }

  /** The ignored files and folders that only a person has written. */
  get givenIgnored(): string[] {
    return this.#saved.given_ignored.filter((path) => !isAmong(path, this.#saved.made_ignored));
  }

  /** Every file that a call or a person has changed. */
  get edited(): string[] {
    return this.#saved.authors.map(([path]) => path);
  }

  /** The files that a person has changed, and no call has. */
  get byPerson(): string[] {
    return this.#saved.authors.flatMap(([path, task]) => task === null ? path : []);
  }

  /** The files that calls have changed, for those tasks that `isWanted` picks. */
  byCalls(isWanted: (task: string) => boolean = () => true): string[] {
    return this.#saved.authors.flatMap(([path, task]) =>
      task !== null && isWanted(task) ? path : []
    );
  }

  /** Those of them that may be committed. */
  toCommit(isWanted?: (task: string) => boolean): string[] {
    return this.byCalls(isWanted).filter((path) => !this.options.isCarried?.(path));
  }

  /** At a start: what has changed since the last one is the person's, or that of a call that was killed. */
  async takeOver(): Promise<void> {
    const { now, changed } = await this.#look();
    const authors = [...changed].map((path): [string, null] => [path, null]);
    const own = this.isInCall ? this.#ofCall(now, { changed, ended: this.lastAlive }) : this.#saved;
    const given_ignored = this.options.isTemporary
      ? [
        ...now.status.ignored.filter((it) => this.#isGiven(it)),
        ...this.#givenInCaches(now.status),
      ]
      : [];
    this.#see(now, { ...own, given_ignored, authors: [...new Map([...authors, ...own.authors])] });
  }

  /** Between calls: forgets what has been committed, and takes any change for a hook's. */
  async refresh(): Promise<Status> {
    return this.#see(await this.files.wideSnapshot());
  }

  async beginCall(task = ""): Promise<void> {
    const call = { task, began: Date.now(), inode: statOf(this.files.dir)!.ino };
    this.#see(await this.files.wideSnapshot(), { call });
    this.#heartbeat = setInterval(() => this.#beat(), HEARTBEAT_MS);
  }

  /** Notes what the call changed. Returns the files in which it took over a person's changes. */
  async endCall(): Promise<string[]> {
    clearInterval(this.#heartbeat);
    const { seen, authors: before } = this.#saved;
    const { now, changed } = await this.#look();
    const { commit, files } = this.#see(now, this.#ofCall(now, { changed }));
    const taken = new Set(this.byCalls());
    return before.flatMap(([path, author]) => author === null ? path : [])
      .filter((path) => taken.has(path) || (commit !== seen.commit && !files.has(path)))
      .filter((path) => !this.options.isCarried?.(path));
  }

  /** Leaves what earlier calls have changed to the person, so that no commit takes it. */
  leaveToPerson(): void {
    this.#save({ authors: this.edited.map((path) => [path, null]) });
  }

  /** Stops counting the ignored files that calls have made as unsaved. */
  forgetIgnored(): void {
    this.#save({ made_ignored: [] });
  }

  /** Whether a person has written an ignored file, or in an ignored folder, since it was last seen. */
  #isGiven(path: string): boolean {
    const { seen, given_ignored } = this.#saved;
    const tree = new FileTree(this.options.git.repository.top);
    const isWritten = (file: string): boolean =>
      Number(statOf(join(tree.dir, file))?.mtime) > this.#lastSaved;
    const isNew = (): boolean =>
      !isAmong(path, seen.ignored) || tree.filesUnder(join(path, ".")).some(isWritten);
    return isAmong(path, given_ignored) || (seen.tree !== null && !isLog(path) && isNew());
  }

  /** The files that a person has put among the records, or in a folder that is a cache only by its name. */
  #givenInCaches({ passedOver }: Status): string[] {
    const { seen, given_ignored } = this.#saved;
    const { top, prefix } = this.options.git.repository;
    const since = seen.tree === null ? Infinity : this.isInCall ? this.lastAlive : this.#lastSaved;
    const isGiven = (path: string): boolean => {
      const stat = linkStatOf(join(top, path));
      return given_ignored.includes(path) || (!!stat?.isFile && Number(stat.mtime) > since);
    };
    return passedOver.filter((it) => !holdsPackages(top, it) && !isBuildCache(top, it))
      .flatMap((folder) => namesIn(join(top, folder)).map((name) => folder + name))
      .filter((path) => !isLitter(path) && path !== prefix + RECORDS_IGNORE)
      .flatMap((path) => [...leavesOf(top, path).filter(isGiven)]);
  }

  get #lastSaved(): number {
    return Number(statOf(this.options.folder.path(UNCOMMITTED))?.mtime ?? 0);
  }

  /** A snapshot, and the uncommitted files that are not as they were last seen. */
  async #look(): Promise<{ now: Snapshot; changed: Set<string> }> {
    const { files, options: { git } } = this;
    const { seen } = this.#saved;
    const now = await files.wideSnapshot();
    const changes = await files.snapshots.diff(seen.tree ?? now.tree, now.tree);
    const differing = new Set(changes.map(({ path }) => join(git.repository.prefix, path)));
    const unchanged = new Set(seen.files).difference(differing);
    return { now, changed: new Set(now.status.files.keys()).difference(unchanged) };
  }

  /** What is to be saved, once the call's changes are put down to it. */
  #ofCall(
    { status }: Snapshot,
    { changed, ended = Infinity }: { changed: Set<string>; ended?: number },
  ): Omit<Saved, "seen" | "given_ignored"> {
    const { seen, call, made_ignored } = this.#saved;
    const authors = new Map(this.#saved.authors);
    const isCalls = (path: string): boolean => {
      const file = join(this.options.git.repository.top, path);
      // A ctime would not do here, as a backup that is restored has a new one.
      if (nearestStat(file).mtime!.getTime() > ended) return false;
      const isTouched = touchedAt(file) > call!.began;
      // A new .gitignore may bring a person's secret to light, which does not make it the call's.
      if (isAmong(path, seen.ignored)) return isTouched || isAmong(path, made_ignored);
      // A snapshot has the file that a link leads to, which may change without it.
      const stat = linkStatOf(file);
      if (stat?.isSymlink && seen.files.includes(path)) return isTouched;
      // A call may write over what a hook has written. An untracked log is only a program's output.
      const isOutput = isLog(path) && status.files.get(path);
      return changed.has(path) || (!!stat && isTouched && !authors.has(path) && !isOutput);
    };
    for (const path of [...status.files.keys()].filter(isCalls)) authors.set(path, call!.task);
    const isMade = (path: string): boolean =>
      isAmong(path, made_ignored) || (!isAmong(path, seen.ignored) && !isLog(path));
    return { call: null, authors: [...authors], made_ignored: status.ignored.filter(isMade) };
  }

  #see({ tree, status }: Snapshot, changes: Partial<Saved> = {}): Status {
    const { commit, files, ignored } = status;
    const { authors, made_ignored } = { ...this.#saved, ...changes };
    this.#save({
      ...changes,
      seen: { tree, commit, files: [...files.keys()], ignored },
      authors: authors.filter(([path]) => files.has(path)),
      made_ignored: ignored.filter((path) => isAmong(path, made_ignored)),
    });
    this.options.onSeen?.(status);
    return status;
  }

  #beat(): void {
    attempt(() => Deno.utimeSync(this.options.folder.path(UNCOMMITTED), new Date(), new Date()));
  }

  #save(changes: Partial<Saved>): void {
    this.#saved = { ...this.#saved, ...changes };
    this.options.folder.write(UNCOMMITTED, formatJson(this.#saved));
    this.#beat();
  }
}

/** The tree that a run's next commits will be worked out from, if it has made any. */
export function treeLastSeenBy(folder: RunFolder): string | null {
  return savedIn(folder).seen.tree;
}

function savedIn(folder: RunFolder): Saved {
  return readRunJsonIfAny(folder, { file: UNCOMMITTED, schema: savedSchema }) ?? UNSEEN;
}
