/** What a git command printed. Undefined if it failed, as outside a repository, or there is no git. */
async function git(dir: string, args: string[], input?: string): Promise<string | undefined> {
  try {
    const stdin = input === undefined ? "null" : "piped";
    const child = new Deno.Command("git", {
      args: ["-C", dir, ...args],
      stdin,
      stdout: "piped",
      stderr: "null",
    }).spawn();
    // Outside a repository, git exits without reading its input.
    const feeding = input !== undefined &&
      new Blob([input]).stream().pipeTo(child.stdin).catch(() => {});
    const [{ success, stdout }] = await Promise.all([child.output(), feeding]);
    return success ? new TextDecoder().decode(stdout) : undefined;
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

/** Where a repository is. */
export interface Repository {
  gitDir: string;
  /** The path from the top of the working tree to the folder that was asked about, with a final slash, or "". */
  prefix: string;
}

/** The repository that `dir` is in, if it is in one. */
export async function repositoryOf(dir: string): Promise<Repository | undefined> {
  const listed = await git(dir, [
    "rev-parse",
    "--absolute-git-dir",
    "--is-inside-work-tree",
    "--show-prefix",
  ]);
  const [gitDir = "", isInside, prefix = ""] = listed?.split("\n") ?? [];
  return isInside === "true" ? { gitDir, prefix } : undefined;
}
