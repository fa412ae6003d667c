// The run's work is what changes while a call is under way. That one rule keeps a person's own files,
// and what a gate or an install writes, out of every commit.
import { join, relative } from "node:path";
import { exists } from "../../files/exists.ts";
import type { GitStatus } from "../../files/git.ts";
import { formatJson, jsonIn } from "../../files/json.ts";
import { writeText } from "../../files/write_text.ts";
import * as z from "../../files/zod.ts";
import type { RunFiles } from "../state/run_files.ts";
import { isClutter, isLog, isOwn, LARGEST_READ, Tree } from "../watch/tree.ts";
import type { Git } from "./git.ts";

const journalSchema = z.object({
  /** Each uncommitted file that a call has changed, with the id of that call's task, or "". */
  changed: z.array(z.tuple([z.string(), z.string()])),
  /** The untracked files that hooks have written. */
  litter: z.array(z.string()),
  /** How things stood before the call that is under way. After a kill, it is still here. */
  call: z.object({
    task: z.string(),
    commit: z.string(),
    branch: z.string(),
    digests: z.array(z.tuple([z.string(), z.string().nullable()])),
  }).optional(),
});

type Journal = z.output<typeof journalSchema>;
type Call = NonNullable<Journal["call"]>;

/** Git's status, less the loop's own files, untracked caches and nested repositories. */
export async function changesIn(git: Git): Promise<GitStatus> {
  const status = await git.status();
  const files = [...status.files].filter(([path, isUntracked]) =>
    !isOwn(relative(`/${git.repository.prefix}`, `/${path}`)) &&
    !(isUntracked && (isClutter(path) || path.endsWith("/")))
  );
  return { ...status, files: new Map(files) };
}

/** The uncommitted work of a run in one working tree. Paths are from the top of that tree. */
export class Work {
  readonly #file: string;
  readonly #tree: Tree;
  readonly #journal: Journal;
  /** What was uncommitted when the run began, and so is no litter of its hooks. */
  #found?: Set<string>;

  /** `carried` is given in a worktree of the run's own: the files there that are never committed. */
  constructor(readonly git: Git, private readonly carried?: ReadonlySet<string>) {
    const { gitDir, top, prefix } = git.repository;
    this.#file = join(gitDir, "riffloop", `work-${encodeURIComponent(prefix)}.json`);
    this.#tree = new Tree(top);
    const saved = exists(this.#file) && jsonIn(Deno.readTextFileSync(this.#file), journalSchema);
    this.#journal = saved || { changed: [], litter: [] };
  }

  /** Takes over from the last run. In a person's checkout, what it left for other work is theirs. */
  async begin({ isSameWork }: { isSameWork: boolean }): Promise<void> {
    await this.endCall();
    this.#found = new Set((await changesIn(this.git)).files.keys());
    if (!isSameWork && !this.carried) this.#save({ changed: [] });
  }

  async beginCall(task = ""): Promise<void> {
    const status = await this.sweep();
    const { commit, branch } = status;
    this.#save({ call: { task, commit, branch, digests: [...this.#digestsOf(status)] } });
  }

  /** Notes what the call changed. Returns those files that had someone else's changes in them. */
  async endCall(): Promise<string[]> {
    const { call, changed, litter } = this.#journal;
    if (!call) return [];
    if (this.carried) await this.#takeBackCommits(call);
    const status = await changesIn(this.git);
    const touched = this.#touchedBy(call, status);
    const before = new Map(call.digests);
    const tasks = new Map(changed);
    const shared = touched.filter((path) =>
      before.has(path) && !tasks.has(path) && !litter.includes(path)
    );
    for (const path of touched) tasks.set(path, call.task);
    this.#save({
      call: undefined,
      changed: [...tasks].filter(([path]) => status.files.has(path)),
      litter: litter.filter((path) => !tasks.has(path)),
    });
    return shared;
  }

  /** The files that may be committed, of those tasks that `isWanted` picks. */
  paths(isWanted: (task: string) => boolean = () => true): string[] {
    return this.#journal.changed
      .filter(([path, task]) => isWanted(task) && !this.carried?.has(path)).map(([path]) => path);
  }

  /** Forgets the files that are no longer uncommitted, and takes new ones for litter. */
  async sweep(): Promise<GitStatus> {
    const status = await changesIn(this.git);
    const changed = this.#journal.changed.filter(([path]) => status.files.has(path));
    const [tasks, known] = [new Map(changed), new Set(this.#journal.litter)];
    const litter = [...status.files].filter(([path, isUntracked]) =>
      isUntracked && !tasks.has(path) && (known.has(path) || this.#found?.has(path) === false)
    ).map(([path]) => path);
    this.#save({ changed, litter });
    return status;
  }

  /** Every uncommitted file that is not litter, whoever changed it. */
  async uncommitted(): Promise<string[]> {
    const { files } = await changesIn(this.git);
    return [...new Set(files.keys()).difference(new Set(this.#journal.litter))];
  }

  /** The files that calls have changed, counting a call that a kill cut short. */
  async unfinished(): Promise<string[]> {
    const { call, changed } = this.#journal;
    const status = await changesIn(this.git);
    const touched = call ? this.#touchedBy(call, status) : [];
    return [...new Set([...changed.map(([path]) => path), ...touched])]
      .filter((path) => status.files.has(path));
  }

  /** Undoes the work of the tasks that `isWanted` picks. Returns the patch that keeps it, if any. */
  async rollBack(
    files: RunFiles,
    isWanted?: (task: string) => boolean,
  ): Promise<string | undefined> {
    const paths = this.paths(isWanted);
    if (paths.length === 0) return;
    await this.git.run(["reset", "-q"]);
    const staged = await this.git.stage(paths);
    const patch = staged[0] && await this.savePatch(["diff-index", "--cached", "HEAD"], files);
    await this.git.restore(staged);
    await this.sweep();
    return patch;
  }

  /** Keeps what a diff command prints among the logs, as a patch that `git apply` takes. */
  async savePatch([command, ...args]: string[], files: RunFiles): Promise<string> {
    const draft = `${this.#file}.patch`;
    await this.git.run([command!, "--binary", `--output=${draft}`, ...args]);
    return files.rescue(draft, "task.patch");
  }

  /** An agent's own commits are unchecked, and may hold carried files. Their changes stay on disk. */
  async #takeBackCommits({ commit, branch }: Call): Promise<void> {
    const { stdout } = await this.git.try(["rev-parse", "HEAD", "--symbolic-full-name", "HEAD"]);
    const ref = branch ? `refs/heads/${branch}` : "HEAD";
    if (stdout === `${commit}\n${ref}\n`) return;
    await this.git.run(
      branch ? ["symbolic-ref", "HEAD", ref] : ["update-ref", "--no-deref", "HEAD", commit],
    );
    await this.git.run(["reset", "-q", commit]);
  }

  #touchedBy({ digests }: Call, status: GitStatus): string[] {
    const before = new Map(digests);
    // A log that was there already may be this run's own output.
    const printedTo = this.#tree.printedTo();
    const isOutput = (path: string): boolean =>
      before.has(path) && (isLog(path) || printedTo.includes(path));
    return [...this.#digestsOf(status)]
      .filter(([path, digest]) => digest !== before.get(path) && !isOutput(path))
      .map(([path]) => path);
  }

  #digestsOf({ files }: GitStatus): Map<string, string | null> {
    return new Map(files.keys().map((path) => [path, this.#tree.digestOf(path, LARGEST_READ)]));
  }

  #save(changes: Partial<Journal>): void {
    writeText(this.#file, formatJson(Object.assign(this.#journal, changes)));
  }
}
