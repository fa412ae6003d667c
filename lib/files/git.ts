/** What a git command printed. Undefined if it failed, as outside a repository, or there is no git. */
export async function git(dir: string, ...args: string[]): Promise<string | undefined> {
  try {
    const { success, stdout } = await new Deno.Command("git", { args, cwd: dir }).output();
    return success ? new TextDecoder().decode(stdout) : undefined;
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
  }
}

/** The paths that a git command lists. The command must be given `-z`. */
export async function gitPaths(dir: string, ...args: string[]): Promise<string[]> {
  return (await git(dir, ...args) ?? "").split("\0").filter(Boolean);
}

/** The files at or below `path` that git tracks, relative to `dir`. */
export function trackedFiles(dir: string, path: string): Promise<string[]> {
  return gitPaths(dir, "ls-files", "-z", "--", path);
}

/** Those of `paths` that git ignores. Outside a repository, none is. */
export async function ignoredAmong(dir: string, paths: string[]): Promise<Set<string>> {
  try {
    const args = ["check-ignore", "-z", "--stdin"];
    const child = new Deno.Command("git", {
      args,
      cwd: dir,
      stdin: "piped",
      stdout: "piped",
      stderr: "null",
    })
      .spawn();
    // Outside a repository, git exits without reading its input.
    const feeding = new Blob([paths.join("\0")]).stream().pipeTo(child.stdin).catch(() => {});
    const [{ stdout }] = await Promise.all([child.output(), feeding]);
    return new Set(new TextDecoder().decode(stdout).split("\0"));
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
    return new Set();
  }
}

/** Where a repository is. */
export interface Repository {
  /** The top of the working tree. */
  root: string;
  gitDir: string;
  /** The path from `root` to the folder that was asked about, with a final slash, or "". */
  prefix: string;
}

/** The repository that `dir` is in, if it is in one. */
export async function repositoryOf(dir: string): Promise<Repository | undefined> {
  const listed = await git(
    dir,
    "rev-parse",
    "--show-toplevel",
    "--absolute-git-dir",
    "--show-prefix",
  );
  const [root, gitDir = "", prefix = ""] = listed?.split("\n") ?? [];
  return root ? { root, gitDir, prefix } : undefined;
}
