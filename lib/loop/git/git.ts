import {
  exitCause,
  type ProgramResult,
  type RunOptions,
  runProgram,
} from "../../engines/process/run_program.ts";
import { RiffloopError } from "../../errors.ts";
import { type GitStatus, parseStatus, type Repository, STATUS } from "../../files/git.ts";

/** Whose git it is, and in what environment it runs. */
export type GitShell = Pick<RunOptions, "baseEnv" | "owner">;

interface Options extends Pick<RunOptions, "env" | "input" | "signal" | "onOutput"> {
  /** What the command applies to. Each is taken literally, and there may be any number. */
  paths?: string[];
}

const NO_IDENTITY = { "user.name": "riffloop", "user.email": "riffloop@localhost" };

/** The git program, in one working tree. Every path is from the top of that tree. */
export class Git {
  #identity?: Promise<string[]>;

  constructor(readonly repository: Repository, readonly shell: GitShell = {}) {}

  /** Runs a command that may fail. */
  try(args: string[], { paths, ...options }: Options = {}): Promise<ProgramResult> {
    const pathspec = paths ? ["--pathspec-from-file=-", "--pathspec-file-nul"] : [];
    return runProgram(["git", ...args, ...pathspec], {
      ...this.shell,
      cwd: this.repository.top,
      input: paths?.map((path) => `:(literal)${path}\0`).join(""),
      ...options,
    });
  }

  /** Runs a command that must succeed, and returns what it printed. */
  async run(args: string[], options: Options = {}): Promise<string> {
    // With no path at all, git would apply the command to every file.
    if (options.paths?.length === 0) return "";
    const result = await this.try(args, options);
    if (result.code === 0) return result.stdout;
    const name = args.find((arg) => /^\w[\w-]*$/.test(arg));
    throw new RiffloopError(
      `Cannot run git ${name} in ${this.repository.top}: ${exitCause(result)}`,
    );
  }

  async succeeds(args: string[]): Promise<boolean> {
    return (await this.try(args)).code === 0;
  }

  /** The entries that a command lists. It must be given `-z`. */
  async list(args: string[]): Promise<string[]> {
    return (await this.run(args)).split("\0").filter(Boolean);
  }

  async head(): Promise<string> {
    return (await this.run(["rev-parse", "HEAD"])).trim();
  }

  /** What has changed inside a submodule is left out, as no commit here could hold it. */
  async status(): Promise<GitStatus> {
    return parseStatus(await this.list([...STATUS, "--ignore-submodules=dirty"]));
  }

  /** Whether `commit` is `tip`, or is in its history. */
  isAncestor(commit: string, tip: string): Promise<boolean> {
    return this.succeeds(["merge-base", "--is-ancestor", commit, tip]);
  }

  /** The files that differ between two commits. */
  filesBetween(from: string, to: string): Promise<string[]> {
    return this.list(["diff-tree", "-r", "-z", "--name-only", from, to]);
  }

  /** Stages these files as they are on disk, and returns those that then differ from HEAD. */
  async stage(paths: string[]): Promise<string[]> {
    const input = paths.map((path) => `${path}\0`).join("");
    await this.run(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], { input });
    const staged = await this.list(["diff", "--cached", "--name-only", "--no-renames", "-z"]);
    return [...new Set(paths).intersection(new Set(staged))];
  }

  /** Makes these files, which must be tracked or staged, as they are in HEAD. */
  async restore(paths: string[]): Promise<void> {
    await this.run(["restore", "--source=HEAD", "--staged", "--worktree"], { paths });
  }

  /** The flags to put before a command that commits. They fill in what git's settings lack. */
  identity(): Promise<string[]> {
    return this.#identity ??= this.try(["config", "--get-regexp", "^user\\."]).then(({ stdout }) =>
      Object.entries(NO_IDENTITY)
        .filter(([key]) => !new RegExp(`^${key} \\S`, "m").test(stdout))
        .filter(([key]) => !(key === "user.email" && this.shell.baseEnv?.EMAIL))
        .flatMap(([key, value]) => ["-c", `${key}=${value}`])
    );
  }
}
