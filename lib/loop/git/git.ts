import { dirname, join } from "node:path";
import {
  exitCause,
  type ProgramOptions,
  type ProgramResult,
  runProgram,
} from "../../engines/process/run_program.ts";
import { RiffloopError } from "../../errors.ts";
import { exists } from "../../files/exists.ts";
import { askGit, type GitStatus, parseStatus, type Repository, STATUS } from "../../files/git.ts";
import { realPathOf } from "../watch/tree.ts";

/** The environment of git's processes, and the run that owns them. */
export type GitShell = Pick<ProgramOptions, "baseEnv" | "owner">;

interface Options extends Pick<ProgramOptions, "env" | "input" | "signal" | "onOutput"> {
  /** What the command applies to. Each is taken literally, and there may be any number. */
  paths?: string[];
  /** Whether the project's hooks run. */
  runsHooks?: boolean;
}

/** A project's hooks and settings for a person's checkouts would get in the way of the loop's own. */
const PLAIN = ["-c", "core.hooksPath=/dev/null", "-c", "submodule.recurse=false"];

/** Housekeeping is left to the person's own commands, where no other lane is at work. */
const ALWAYS = ["-c", "maintenance.auto=false"];

const READS =
  /^(status|rev-parse|diff|ls-files|config|merge-base|show-ref|check-ref-format|diff-tree)$/;

const NO_IDENTITY = { "user.name": "riffloop", "user.email": "riffloop@localhost" };

/** The git program, in one working tree. Every path is from the top of that tree. */
export class Git {
  #identity?: Promise<string[]>;

  constructor(readonly repository: Repository, readonly shell: GitShell = {}) {}

  /** Runs a command that may fail. */
  try(args: string[], { paths, runsHooks, ...options }: Options = {}): Promise<ProgramResult> {
    const { top } = this.repository;
    const pathspec = paths ? ["--pathspec-from-file=-", "--pathspec-file-nul"] : [];
    const all = [...ALWAYS, ...runsHooks ? [] : PLAIN, ...args, ...pathspec];
    const input = paths?.map((path) => `:(literal)${path}\0`).join("") ?? options.input;
    // What changes nothing of the project's needs no reaper, which costs more than git itself.
    if (!runsHooks && (READS.test(commandIn(args)) || options.env?.GIT_INDEX_FILE)) {
      const env = { ...this.shell.baseEnv ?? Deno.env.toObject(), ...options.env };
      return askGit(top, all, { input, env });
    }
    return runProgram(["git", ...all], { ...this.shell, cwd: top, ...options, input });
  }

  /** Runs a command that must succeed, and returns what it printed. */
  async run(args: string[], options: Options = {}): Promise<string> {
    // With no path at all, git would apply the command to every file.
    if (options.paths?.length === 0) return "";
    const result = await this.try(args, options);
    if (result.code === 0) return result.stdout;
    throw new RiffloopError(
      `Cannot run git ${commandIn(args)} in ${this.repository.top}: ${exitCause(result)}`,
    );
  }

  async succeeds(args: string[]): Promise<boolean> {
    return (await this.try(args)).code === 0;
  }

  /** The entries that a command lists. It must be given `-z`. */
  async list(args: string[], options?: Options): Promise<string[]> {
    return (await this.run(args, options)).split("\0").filter(Boolean);
  }

  async head(): Promise<string> {
    return (await this.run(["rev-parse", "HEAD"])).trim();
  }

  async status(): Promise<GitStatus> {
    return parseStatus(await this.list([...STATUS, "--ignored=matching"]));
  }

  /** The files that a cherry-pick or a revert could not merge. */
  conflicts(): Promise<string[]> {
    return this.list(["diff", "--name-only", "--diff-filter=U", "-z"]);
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
    { env, isUnwanted }: Pick<Options, "env"> & { isUnwanted?(path: string): boolean } = {},
  ): Promise<string[]> {
    const groups = Object.groupBy(
      paths,
      (path) => isUnwanted?.(path) || !this.#canHold(path) ? "--force-remove" : "--add",
    );
    for (const flag of ["--force-remove", "--add"] as const) {
      const input = groups[flag]?.map((path) => `${path}\0`).join("");
      if (input) {
        await this.run(["update-index", flag, "--replace", "-z", "--stdin"], { input, env });
      }
    }
    return await this.list(["diff", "--cached", "--name-only", "--no-renames", "-z"], { env });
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

  /** Whether there is a file, a link or a submodule at a path, and no link on the way to it. */
  #canHold(path: string): boolean {
    const file = join(this.repository.top, path);
    if (!exists(file) || realPathOf(dirname(file)) !== dirname(file)) return false;
    return !Deno.lstatSync(file).isDirectory || exists(join(file, ".git"));
  }
}

function commandIn(args: string[]): string {
  return args.find((arg) => /^\w[\w-]*$/.test(arg))!;
}
