// The run's work is what changes while a call is under way. That one rule keeps a person's own files,
// and what a gate or an install writes, out of every commit.
import { utimes } from "node:fs";
import { join } from "node:path";
import { exists } from "../../files/exists.ts";
import { formatJson, readJson } from "../../files/json.ts";
import { writeText } from "../../files/write_text.ts";
import * as z from "../../files/zod.ts";
import { isLog, LARGEST_READ, statOf, Tree } from "../watch/tree.ts";
import { callSchema, changedBy, takeBackCommits } from "./call_changes.ts";
import { type CarriedFiles, digestsSchema } from "./carried_files.ts";
import type { Git } from "./git.ts";
import { isAmong, type Uncommitted, uncommittedIn } from "./uncommitted.ts";

// During a call the saved file is touched this often. If the engine is killed, the agent outlives it a little.
const HEARTBEAT_MS = 500;
const OUTLIVES_MS = 3000;

const savedWorkSchema = z.object({
  /** Each uncommitted file that a call has changed, with the id of that call's task, or "". */
  changed: z.array(z.tuple([z.string(), z.string()])),
  /** The files and folders that a call has made, and that git ignores. */
  made_ignored: z.array(z.string()),
  /** The uncommitted files that were written between calls, and so by the script's hooks. */
  generated: digestsSchema,
  /** The call that is under way. After a kill, it is still here. */
  call: callSchema.optional(),
});

type SavedWork = z.output<typeof savedWorkSchema>;

/** The uncommitted work of a run in one working tree. Paths are from the top of that tree. */
export class Work {
  readonly #file: string;
  readonly #tree: Tree;
  readonly #saved: SavedWork;
  /** The uncommitted files that were there when the run began, and that no hook had written. */
  #foundAtStart?: Set<string>;
  #heartbeat?: ReturnType<typeof setInterval>;

  /** `carried` is given in a worktree of the run's own, and not in a person's checkout. */
  constructor(readonly git: Git, readonly carried?: CarriedFiles) {
    const { gitDir, top, prefix } = git.repository;
    this.#file = join(gitDir, "riffloop", `work-${encodeURIComponent(prefix)}.json`);
    this.#tree = new Tree(top);
    this.#saved = exists(this.#file)
      ? readJson(this.#file, savedWorkSchema)
      : { changed: [], made_ignored: [], generated: [] };
  }

  /** Takes over from the last run, which may have been killed in a call. */
  async begin(): Promise<Uncommitted> {
    await this.endCall();
    const now = await uncommittedIn(this.git);
    this.#foundAtStart = new Set(this.#notGenerated(now));
    return now;
  }

  /** Leaves what earlier calls have changed to the person, so that no commit takes it. */
  forgetChanged(): void {
    this.#save({ changed: [] });
  }

  /** Stops counting the ignored files that calls have made as unsaved. */
  forgetIgnored(): void {
    this.#save({ made_ignored: [] });
  }

  async beginCall(task = ""): Promise<void> {
    const began = Date.now();
    const { commit, branch, files, ignored } = await this.refresh();
    const digests = this.#digestsOf([...files.keys()]);
    this.#save({ call: { task, began, commit, branch, digests, ignored } });
    const beat = (): void => utimes(this.#file, new Date(), new Date(), () => {});
    this.#heartbeat = setInterval(beat, HEARTBEAT_MS);
  }

  /** Notes what the call changed. Returns the files in which it took over a person's changes. */
  async endCall(): Promise<string[]> {
    const { call, changed, made_ignored: madeIgnored } = this.#saved;
    if (!call) return [];
    const ended = this.#heartbeat ? Infinity : Number(statOf(this.#file)!.mtime) + OUTLIVES_MS;
    clearInterval(this.#heartbeat);
    let now = await uncommittedIn(this.git);
    if (this.carried && (now.commit !== call.commit || now.branch !== call.branch)) {
      await takeBackCommits(this.git, { ...call, ended });
      now = await uncommittedIn(this.git);
    }
    const [tasks, generated] = [new Map(changed), new Map(this.#saved.generated)];
    const touched = new Set(
      changedBy(call, { tree: this.#tree, now, ended, generated, madeIgnored }),
    );

    const isCommitted = (path: string): boolean =>
      now.commit !== call.commit && !now.files.has(path);
    const takenOver = call.digests.map(([path]) => path)
      .filter((path) => !tasks.has(path) && !generated.has(path) && !this.carried?.has(path))
      .filter((path) => touched.has(path) || isCommitted(path));
    for (const path of touched) tasks.set(path, call.task);
    const isNew = (path: string): boolean => !isAmong(path, call.ignored) && !isLog(path);
    this.#save({
      call: undefined,
      changed: [...tasks].filter(([path]) => now.files.has(path)),
      made_ignored: now.ignored.filter((path) => isNew(path) || isAmong(path, madeIgnored)),
      generated: [...generated].filter(([path]) => !touched.has(path)),
    });
    return takenOver;
  }

  /** The files that calls have changed, for those tasks that `isWanted` picks. */
  changed(isWanted: (task: string) => boolean = () => true): string[] {
    return this.#saved.changed.filter(([, task]) => isWanted(task)).map(([path]) => path);
  }

  /** Those of them that may be committed. */
  toCommit(isWanted?: (task: string) => boolean): string[] {
    return this.changed(isWanted).filter((path) => !this.carried?.has(path));
  }

  /** Between calls: forgets what has been committed, and notes what hooks have written. */
  async refresh(): Promise<Uncommitted> {
    const now = await uncommittedIn(this.git);
    const changed = this.#saved.changed.filter(([path]) => now.files.has(path));
    const found = this.#foundAtStart = this.#foundAtStart!.intersection(now.files);
    const others = new Set(now.files.keys()).difference(found).difference(new Map(changed));
    this.#save({ changed, generated: this.#digestsOf([...others]) });
    return now;
  }

  /** What would be lost with this worktree, whoever wrote it, unless it was a hook. */
  async unsaved(now?: Uncommitted): Promise<{ files: string[]; ignored: string[] }> {
    now ??= await uncommittedIn(this.git);
    const { carried } = this;
    const isEdited = (path: string): boolean => !carried?.isAsCopied(path);
    const output = new Set(now.output);
    const files = new Set([...this.#notGenerated(now), ...carried?.paths ?? []]).difference(output);
    const made = now.ignored.filter((path) => this.#saved.made_ignored.includes(path));
    return { files: [...files].filter(isEdited), ignored: [...output, ...made].filter(isEdited) };
  }

  #notGenerated({ files }: Uncommitted): string[] {
    const generated = new Map(this.#saved.generated);
    return this.#digestsOf([...files.keys()])
      .filter(([path, digest]) => generated.get(path) !== digest).map(([path]) => path);
  }

  #digestsOf(paths: string[]): SavedWork["generated"] {
    return paths.map((path) => [path, this.#tree.digestOf(path, LARGEST_READ)]);
  }

  #save(changes: Partial<SavedWork>): void {
    writeText(this.#file, formatJson(Object.assign(this.#saved, changes)));
  }
}
