import { cpSync } from "node:fs";
import { dirname, join } from "node:path";
import { exists } from "../files/exists.ts";
import { realPathOf } from "../files/stat.ts";
import { tempFolder } from "../files/temp_folder.ts";
import { type ProgramOptions, type ProgramResult, runProgram } from "../process/run_program.ts";
import { asInput, askGit, commandIn, entriesOf, succeeded } from "./ask_git.ts";
import type { GitSetting } from "./git_dir.ts";
import type { Repository } from "./repository.ts";
import { type GitStatus, parseStatus, STATUS } from "./status.ts";

/** The environment of git's processes, and the run that owns them. */
export type GitShell = Pick<ProgramOptions, "baseEnv" | "owner">;

/** How to run a git command. */
export interface GitOptions
  extends Pick<ProgramOptions, "env" | "input" | "signal" | "onOutput" | "spawn" | "filter"> {
  /** What the command applies to. Each is taken literally, and there may be any number. */
  paths?: string[];
  /** Whether the project's hooks run. */
  runsHooks?: boolean;
}

/** A project's hooks and settings for a person's checkouts would get in the way of the loop's own. */
const PLAIN = [
  ...["core.hooksPath=/dev/null", "submodule.recurse=false"],
  ...["core.safecrlf=false", "core.ignoreStat=false"],
].flatMap((setting) => ["-c", setting]);

/** Housekeeping is left to the person's own commands. An index must be whole, for it is copied. */
const ALWAYS = ["-c", "maintenance.auto=false", "-c", "core.splitIndex=false"];

const READS =
  /^(status|rev-parse|rev-list|diff|ls-files|for-each-ref|merge-base|show-ref|check-ref-format|check-ignore|diff-tree|diff-index|cat-file)$/;

/** While one of these is set, a commit would conclude a merge or the like. */
const UNDER_WAY = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"];

const TRUE = /^(true|yes|on|1)$/i;

/** The git program, in one working tree. Every path is from the top of that tree. */
export class Git {
  #settings?: Promise<{ scope: string; name: string; value: string }[]>;

  /** `ownSettings` hold for every command, over the person's. */
  constructor(
    readonly repository: Repository,
    readonly shell: GitShell = {},
    readonly ownSettings: GitSetting[] = [],
  ) {}

  /** Runs a command that may fail. */
  async try(
    args: string[],
    { paths, runsHooks, ...options }: GitOptions = {},
  ): Promise<ProgramResult> {
    const { top } = this.repository;
    const isRead = READS.test(commandIn(args));
    const overrides = isRead || runsHooks ? [] : await this.overrides();
    const settings = [...overrides, ...this.ownSettings].flatMap((it) => ["-c", it.join("=")]);
    const pathspec = paths ? ["--pathspec-from-file=-", "--pathspec-file-nul"] : [];
    const all = [...ALWAYS, ...runsHooks ? [] : PLAIN, ...settings, ...args, ...pathspec];
    const input = paths ? asInput(paths.map((path) => `:(literal)${path}`)) : options.input;
    // What changes nothing of the project's needs no reaper, which costs more than git itself.
    if (!runsHooks && !options.signal && (isRead || options.env?.GIT_INDEX_FILE)) {
      return await askGit(top, all, { input, env: { ...this.#env, ...options.env } });
    }
    const shell = { ...this.shell, baseEnv: this.#env };
    return await runProgram(["git", ...all], { ...shell, cwd: top, ...options, input });
  }

  /** Runs a command that must succeed, and returns what it printed. */
  async run(args: string[], options: GitOptions = {}): Promise<string> {
    // With no path at all, git would apply the command to every file.
    if (options.paths?.length === 0) return "";
    return succeeded(await this.try(args, options), { args, dir: this.repository.top }).stdout;
  }

  async succeeds(args: string[]): Promise<boolean> {
    return (await this.try(args)).code === 0;
  }

  /** The entries that a command lists. It must be given `-z`. */
  async list(args: string[], options?: GitOptions): Promise<string[]> {
    return entriesOf(await this.run(args, options));
  }

  async head(): Promise<string> {
    return (await this.run(["rev-parse", "HEAD"])).trim();
  }

  /** The id of what a name such as "HEAD" stands for, or "" if there is no such thing. */
  async idOf(name: string): Promise<string> {
    return (await this.try(["rev-parse", "-q", "--verify", name])).stdout.trim();
  }

  async status(): Promise<GitStatus> {
    const [entries, isBlind] = await Promise.all([
      this.list(STATUS),
      this.isOn("core.ignorestat"),
    ]);
    if (!isBlind) return parseStatus(entries);
    using index = await this.privateIndex();
    return parseStatus(await this.list(STATUS, index));
  }

  /** A copy of the index, for the commands that are given its `env`. */
  async privateIndex(): Promise<Disposable & { env: Record<string, string> }> {
    const [real, folder] = [join(this.repository.gitDir, "index"), tempFolder()];
    const env = { GIT_INDEX_FILE: join(folder.path, "index") };
    if (exists(real)) cpSync(real, env.GIT_INDEX_FILE, { preserveTimestamps: true });
    // Under this setting, git marks every file as one that it need not look at.
    if (await this.isOn("core.ignorestat")) {
      const input = await this.run(["ls-files", "-z"], { env });
      await this.try(["update-index", "--no-assume-unchanged", "-z", "--stdin"], { input, env });
    }
    return { ...folder, env };
  }

  /** The head of the merge, cherry-pick or revert that is under way, if one is. */
  async underWay(): Promise<string | undefined> {
    const input = UNDER_WAY.map((name) => `${name}\n`).join("");
    const types = await this.run(["cat-file", "--batch-check=%(objecttype)"], { input });
    return UNDER_WAY[types.split("\n").indexOf("commit")];
  }

  /** The files that a merge, a cherry-pick or a revert could not merge. */
  conflicts(): Promise<string[]> {
    return this.list(["diff", "--name-only", "--diff-filter=U", "-z"]);
  }

  /** The top of the working tree that has a branch checked out, or "". */
  async worktreeOf(branch: string): Promise<string> {
    return (await this.run(["branch", "--list", "--format=%(worktreepath)", branch])).trim();
  }

  /** Whether `commit` is `tip`, or is in its history. */
  isAncestor(commit: string, tip: string): Promise<boolean> {
    return this.succeeds(["merge-base", "--is-ancestor", commit, tip]);
  }

  /** The files that differ between two commits. */
  filesBetween(from: string, to: string): Promise<string[]> {
    return this.list(["diff-tree", "-r", "-z", "--name-only", from, to]);
  }

  /**
   * Stages these files as they are on disk, and returns all that the index then has staged. Those that
   * `isUnwanted` picks are staged as deleted. `env` may name another index.
   */
  async stage(
    paths: string[],
    { env, isUnwanted }: Pick<GitOptions, "env"> & { isUnwanted?(path: string): boolean } = {},
  ): Promise<string[]> {
    const groups = Object.groupBy(
      paths,
      (path) => isUnwanted?.(path) || !this.#canHold(path) ? "--force-remove" : "--add",
    );
    for (const flag of ["--force-remove", "--add"] as const) {
      const input = asInput(groups[flag] ?? []);
      if (input) {
        await this.run(["update-index", flag, "--replace", "-z", "--stdin"], { input, env });
      }
    }
    return await this.list(["diff", "--cached", "--name-only", "--no-renames", "-z"], { env });
  }

  /** Every setting, as it was when it was first asked for. Of two with one name, the later counts. */
  settings(): Promise<{ scope: string; name: string; value: string }[]> {
    const args = ["config", "--list", "--show-scope", "-z"];
    return this.#settings ??= askGit(this.repository.top, args, { env: this.#env })
      .then(({ stdout }) =>
        [...stdout.matchAll(/(\w+)\0([^\n\0]+)(?:\n([^\0]*))?\0/g)]
          .map(([, scope, name, value = "true"]) => ({ scope: scope!, name: name!, value }))
      );
  }

  /** One setting's value, or "". Its name is in lower case. */
  async setting(name: string): Promise<string> {
    return (await this.settings()).findLast((it) => it.name === name)?.value ?? "";
  }

  /** The flags to put before a command that commits. They fill in what git's settings lack. */
  async identity(): Promise<string[]> {
    const email = await this.setting("user.email") || this.shell.baseEnv?.EMAIL;
    return [
      ...await this.setting("user.name") ? [] : ["-c", "user.name=riffloop"],
      ...email ? [] : ["-c", "user.email=riffloop@localhost"],
    ];
  }

  /** Settings that switch off the hooks which are defined in the config, and the writing of CRLF. */
  async overrides(): Promise<GitSetting[]> {
    const all = (await this.hooksInSettings()).map((
      hook,
    ): GitSetting => [`${hook}.enabled`, "false"]);
    // A script that runs in the person's checkout would not run with CRLF in a worktree.
    return await this.isOn("core.autocrlf") ? [...all, ["core.autocrlf", "input"]] : all;
  }

  /** The hooks that are defined in the config, each as in `hook.NAME`. */
  async hooksInSettings(): Promise<string[]> {
    return (await this.settings()).flatMap(({ name }) => /^hook\..+(?=\.event$)/.exec(name) ?? []);
  }

  /** Whether a setting is true. Its name is in lower case. */
  async isOn(name: string): Promise<boolean> {
    return TRUE.test(await this.setting(name));
  }

  /** Git may refuse to find its own folder from inside it, and a worktree's .git may lead to a stand-in. */
  get #env(): Record<string, string> {
    const { gitDir, commonDir, top } = this.repository;
    const env = this.shell.baseEnv ?? Deno.env.toObject();
    return gitDir === commonDir && top !== gitDir ? env : { ...env, GIT_DIR: gitDir };
  }

  /** Whether there is a file, a link or a submodule at a path, and no link on the way to it. */
  #canHold(path: string): boolean {
    const file = join(this.repository.top, path);
    if (!exists(file) || realPathOf(dirname(file)) !== dirname(file)) return false;
    return !Deno.lstatSync(file).isDirectory || exists(join(file, ".git"));
  }
}
