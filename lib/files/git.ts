import { resolve } from "node:path";

/** How a git command ended. */
export interface GitAnswer {
  code: number;
  stdout: string;
  stderr: string;
}

/** Runs a git command that is safe to repeat. `env` is all of its environment, if it is given. */
export async function askGit(
  dir: string,
  args: string[],
  { input, env }: { input?: string; env?: Record<string, string> } = {},
): Promise<GitAnswer> {
  const child = new Deno.Command("git", {
    args: ["-C", dir, ...args],
    env,
    clearEnv: env !== undefined,
    stdin: input === undefined ? "null" : "piped",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
  // Outside a repository, git exits without reading its input.
  const feeding = input !== undefined &&
    new Blob([input]).stream().pipeTo(child.stdin).catch(() => {});
  const [{ code, signal, stdout, stderr }] = await Promise.all([child.output(), feeding]);
  // A Ctrl-C reaches git too, and must not pass for its answer.
  if (signal === "SIGINT" || signal === "SIGHUP") return await askGit(dir, args, { input, env });
  const decoder = new TextDecoder();
  return { code, stdout: decoder.decode(stdout), stderr: decoder.decode(stderr) };
}

/** What a git command printed. Undefined if it failed, as outside a repository, or there is no git. */
async function git(dir: string, args: string[], input?: string): Promise<string | undefined> {
  try {
    const { code, stdout } = await askGit(dir, args, { input });
    return code === 0 ? stdout : undefined;
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
  }
}

/** The entries that a git command lists. The command must be given `-z`. */
export async function gitList(dir: string, args: string[], input?: string): Promise<string[]> {
  return (await git(dir, args, input) ?? "").split("\0").filter(Boolean);
}

/** The files at or below `path` that git tracks, relative to `dir`. */
export function trackedFiles(dir: string, path: string): Promise<string[]> {
  return gitList(dir, ["ls-files", "-z", "--", path]);
}

/** Those of `paths` that git ignores. Outside a repository, none is. */
export async function ignoredAmong(dir: string, paths: string[]): Promise<Set<string>> {
  return new Set(await gitList(dir, ["check-ignore", "-z", "--stdin"], paths.join("\0")));
}

/** The files and folders in `dir` that git ignores. What is inside such a folder is not listed. */
export async function ignoredIn(dir: string): Promise<Set<string>> {
  const flags = ["-z", "--others", "--ignored", "--exclude-standard", "--directory"];
  const paths = await gitList(dir, ["ls-files", ...flags]);
  return new Set(paths.map((path) => path.replace(/\/$/, "")));
}

/** The arguments of the git command whose entries `parseStatus` reads. It writes nothing. */
export const STATUS: string[] = [
  "--no-optional-locks",
  "status",
  "--porcelain=v2",
  "--branch",
  "--no-ahead-behind",
  "--no-renames",
  "-uall",
  "-z",
];

/** How a working tree stands. */
export interface GitStatus {
  commit: string;
  /** Empty if HEAD is detached. */
  branch: string;
  /** Each file that differs from HEAD, by its path from the top, and whether it is untracked. */
  files: Map<string, boolean>;
  /** What git ignores, if it was asked. A folder ends in a slash. */
  ignored: string[];
}

export function parseStatus(entries: string[]): GitStatus {
  const header = (name: string): string =>
    entries.find((entry) => entry.startsWith(`# branch.${name} `))?.split(" ")[2] ?? "";
  const files = entries.flatMap((entry): [string, boolean][] => {
    const path = /^(?:\? |1 (?:\S+ ){7}|u (?:\S+ ){9})(.*)/s.exec(entry)?.[1];
    return path ? [[path, entry.startsWith("?")]] : [];
  });
  const branch = header("head").replace("(detached)", "");
  const ignored = entries.filter((entry) => entry.startsWith("! ")).map((entry) => entry.slice(2));
  return { commit: header("oid"), branch, files: new Map(files), ignored };
}

/** Where a repository is. */
export interface Repository {
  /** Git's folder for this working tree, and the one that all of its worktrees share. */
  gitDir: string;
  commonDir: string;
  /** The top of the working tree. */
  top: string;
  /** The path from there to the folder that was asked about, with a final slash, or "". */
  prefix: string;
}

/** The repository that `dir` is in, if it is in one. */
export async function repositoryOf(dir: string): Promise<Repository | undefined> {
  const questions = ["--absolute-git-dir", "--git-common-dir", "--show-toplevel", "--show-prefix"];
  const listed = await git(dir, ["rev-parse", ...questions]);
  const [gitDir = "", common = "", top, prefix = ""] = listed?.split("\n") ?? [];
  if (!top) return undefined;
  return { gitDir, commonDir: Deno.realPathSync(resolve(top, prefix, common)), top, prefix };
}
