// A linked worktree shares its repository's stash, branches, settings and remotes. So while other
// programs work in one, its .git leads to a stand-in: a git folder that borrows the objects, has copies
// of the refs and settings, and cannot push. `Git` still uses the real one.
import { cpSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { exists, isFolder, namesIn } from "../files/exists.ts";
import { textIfAny } from "../files/read_text.ts";
import { stampOf, statOf } from "../files/stat.ts";
import { changeDisk, writeText } from "../files/write_text.ts";
import { renameAtExit } from "../process/reaper.ts";
import { asInput, entriesOf } from "./ask_git.ts";
import type { ProgramResult } from "../process/run_program.ts";
import type { Git, GitOptions } from "./git.ts";
import { formatSettings, type GitSetting, hashSettings, layOutGitDir } from "./git_dir.ts";
import { STAND_IN } from "./repository.ts";
import type { GitStatus } from "./status.ts";

/** The settings that are true only of the real git folder, or that say where to push. */
const NOT_COPIED =
  /^(include|includeif|extensions)\.|^core\.(repositoryformatversion|bare|worktree)$|\.pushurl$/;
/** A place to which every push fails. */
export const NO_PUSHING = "/dev/null/a-run-does-not-push";
const FETCH = [
  "-c",
  "protocol.file.allow=always",
  "fetch",
  "-q",
  "--no-tags",
  "--no-recurse-submodules",
];
const COPIED_FILES = ["info/exclude", "info/attributes", "shallow"];
/** What git leaves of a merge, a rebase or a write that was not finished. */
const UNFINISHED_WORK = /_HEAD$|^rebase-|^sequencer$|\.lock$/;

/** The stand-in for one worktree's git folder. Disposing of it gives the worktree the real one back. */
export class StandIn implements Disposable {
  readonly dir: string;
  readonly #link: string;
  /** A .git that leads to the real folder. No other start has its name, so none can put it in place. */
  readonly #realLink: string;
  /** The commit that it was last shown at, and the stamp that its index then had. */
  #shown?: { commit: string; index: string };

  /** `copies` are its files that are the same at every commit. */
  private constructor(private readonly git: Git, private readonly copies: Record<string, string>) {
    this.dir = join(git.repository.gitDir, STAND_IN);
    this.#link = join(git.repository.top, ".git");
    this.#realLink = join(this.dir, `${crypto.randomUUID()}.lock`);
  }

  /** Reads what it is to have. It is in use from `showAt` on, until it is disposed of or riffloop dies. */
  static async open(git: Git): Promise<StandIn> {
    const { commonDir, objectFormat } = git.repository;
    const format = "--format=%(objectname) %(refname)";
    const [settings, refs] = await Promise.all([
      git.settings(),
      git.run(["for-each-ref", format, "refs/heads", "refs/tags", "refs/remotes"]),
    ]);
    // A person's name may come from a file that is included only for the real folder.
    const copied = settings.filter(({ scope, name }) =>
      (/^(local|worktree)$/.test(scope) || name.startsWith("user.")) && !NOT_COPIED.test(name)
    );
    const files = COPIED_FILES.filter((name) => exists(join(commonDir, name)))
      .map((name) => [name, textIfAny(join(commonDir, name))]);
    const remotes = new Set(
      settings.flatMap(({ name }) => /^remote\..+(?=\.url$)/.exec(name) ?? []),
    );
    const standIn = new StandIn(git, {
      ...Object.fromEntries(files),
      "objects/info/alternates": "../../../../objects\n",
      "packed-refs": refs,
      "config": formatSettings([
        ...hashSettings(objectFormat),
        ["lfs.storage", join(commonDir, "lfs")],
        ...copied.map(({ name, value }): GitSetting => [name, value]),
        ...await git.overrides(),
        ...git.ownSettings,
        ...[...remotes].map((remote): GitSetting => [`${remote}.pushurl`, NO_PUSHING]),
      ]),
    });
    await renameAtExit(standIn.#realLink, standIn.#link);
    return standIn;
  }

  /** A stash is the one place where git keeps work that is no longer on disk or in a branch. */
  get stashes(): string[] {
    return textIfAny(join(this.dir, "logs/refs/stash")).match(/(?<=^\w+ )\w+/gm) ?? [];
  }

  /** Copies their commits into the real repository, and returns them. The person's own stash is not touched. */
  async adoptStashes(): Promise<string[]> {
    const { git, dir, stashes } = this;
    if (stashes.length > 0) await git.run(["-c", "protocol.version=2", ...FETCH, dir, ...stashes]);
    return stashes;
  }

  /** Gives it the real HEAD, index and settings, whatever was done to its own, and puts it in use. */
  showAt({ commit, branch }: Pick<GitStatus, "commit" | "branch">): void {
    const ref = `refs/heads/${branch}`;
    const head = branch ? { [ref]: `${commit}\n`, HEAD: `ref: ${ref}\n` } : { HEAD: `${commit}\n` };
    const { gitDir } = this.git.repository;
    const index = join(this.dir, "index");
    changeDisk(this.dir, () => {
      for (const name of namesIn(this.dir).filter((name) => UNFINISHED_WORK.test(name))) {
        if (name !== basename(this.#realLink)) rmSync(join(this.dir, name), { recursive: true });
      }
      const link = { [basename(this.#realLink)]: `gitdir: ${gitDir}\n` };
      layOutGitDir(this.dir, { ...this.copies, ...head, ...link });
      cpSync(join(gitDir, "index"), index, { preserveTimestamps: true });
    });
    this.#shown = { commit, index: stampOf(Deno.statSync(index)) };
    this.#leadTo(this.dir);
  }

  /**
   * Runs a `git commit` here, with the person's hooks, which so never reach the real repository. If that
   * succeeds, it gives the commit, which the real one then has too.
   */
  async rehearseCommit(
    args: string[],
    options: GitOptions,
  ): Promise<ProgramResult & { commit?: string }> {
    const { git, dir } = this;
    const flags = [];
    for (const hook of await git.hooksInSettings()) {
      flags.push("-c", `${hook}.enabled=${await git.setting(`${hook}.enabled`) || "true"}`);
    }
    const env = { ...options.env, GIT_DIR: dir };
    const result = await git.try([...flags, ...args, "--no-gpg-sign"], {
      ...options,
      env,
      runsHooks: true,
    });
    if (result.code !== 0) return result;
    await git.run([...FETCH, dir, "HEAD"]);
    return { ...result, commit: (await git.run(["rev-parse", "FETCH_HEAD"])).trim() };
  }

  /** Takes in what a call has done to the stand-in, as far as the files on disk do not show it. */
  async readBack(): Promise<void> {
    const stat = statOf(join(this.dir, "index"));
    if (!stat || stampOf(stat) === this.#shown?.index) return;
    layOutGitDir(this.dir, { config: this.copies.config! });
    // After a kill the files may since have been changed by a person, so they are left as they are.
    if (this.#shown) await this.#undoRewind(this.#shown.commit);
    await this.#adoptTracking();
  }

  /**
   * After a power cut the stand-in is still in use, and a person may commit there. So each branch, and
   * HEAD, is taken in if its commit is later than `time`.
   */
  async adoptCommitsAfter(time: number): Promise<void> {
    const { git, dir } = this;
    const isLater = (seconds = ""): boolean => Number(seconds) * 1000 > time;
    const fetch = [...FETCH, dir];
    const format = "--format=%(committerdate:unix) %(refname)";
    for (const line of (await this.#ask(["for-each-ref", format, "refs/heads"])).split("\n")) {
      const [seconds, ref] = line.split(" ");
      if (isLater(seconds)) await git.try([...fetch, `${ref}:${ref}`]);
    }
    if (!isLater(await this.#ask(["log", "-1", "--no-show-signature", "--format=%ct"]))) return;
    await git.run([...fetch, "HEAD"]);
    await git.run(["reset", "-q", "FETCH_HEAD"]);
  }

  [Symbol.dispose](): void {
    if (exists(this.git.repository.top)) this.#leadTo(this.git.repository.gitDir);
    rmSync(this.#realLink, { force: true });
  }

  /** A checkout of another branch takes the work of earlier tasks off the disk. This puts it back. */
  async #undoRewind(commit: string): Promise<void> {
    const base = await this.#ask(["merge-base", "HEAD", commit]);
    if (!base || base === commit) return;
    await this.#ask(["update-index", "-q", "--refresh"]);
    await this.#ask(["read-tree", "-m", "-u", base, commit]);
  }

  /** Repeats a `git submodule add`, and a `git add --force` or `git rm --cached` of an ignored file. */
  async #adoptTracking(): Promise<void> {
    const { git } = this;
    const list = ["ls-files", "-z"];
    const [real, own] = await Promise.all([git.list(list), this.#ask(list)]);
    const wanted = new Set(entriesOf(own));
    const differing = [...wanted.symmetricDifference(new Set(real))];
    if (wanted.size === 0 || differing.length === 0) return;
    const check = ["check-ignore", "--no-index", "-z", "--stdin"];
    const ignored = entriesOf((await git.try(check, { input: asInput(differing) })).stdout);
    const modules = textIfAny(join(git.repository.top, ".gitmodules"));
    const submodules = differing.filter((path) => modules.includes(`path = ${path}\n`));
    const paths = [...ignored, ...submodules];
    if (paths.length > 0) await git.stage(paths, { isUnwanted: (path) => !wanted.has(path) });
  }

  /** What a command prints in the stand-in. It may be in any state, so a failure is no error. */
  async #ask(args: string[]): Promise<string> {
    return (await this.git.try(args, { env: { GIT_DIR: this.dir } })).stdout.trimEnd();
  }

  #leadTo(gitDir: string): void {
    // `git init` makes a folder of it.
    if (isFolder(this.#link)) changeDisk(this.#link, () => rmSync(this.#link, { recursive: true }));
    writeText(this.#link, `gitdir: ${gitDir}\n`);
  }
}
