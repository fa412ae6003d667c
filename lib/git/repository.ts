// Where a repository is, and what it says of some files. Outside git, each answer is empty.
import { basename, dirname, join, relative, resolve } from "node:path";
import { namesIn } from "../files/exists.ts";
import { textIfAny } from "../files/read_text.ts";
import { asInput, askGit, entriesOf } from "./ask_git.ts";

/** Where a repository is. */
export interface Repository {
  /** Git's folder for this working tree, and the one that all of its worktrees share. */
  gitDir: string;
  commonDir: string;
  /** The top of the working tree. */
  top: string;
  /** The path from there to the folder that was asked about, with a final slash, or "". */
  prefix: string;
  /** The hash that names its objects. */
  objectFormat: string;
}

/** The repository that `dir` is in. For a worktree with a stand-in for its git folder, it is the real one. */
export async function repositoryOf(dir: string): Promise<Repository | undefined> {
  const questions = ["--absolute-git-dir", "--git-common-dir", "--show-toplevel", "--show-prefix"];
  const listed = await printed(dir, ["rev-parse", ...questions, "--show-object-format"]);
  const [gitDir = "", common = "", top, prefix = "", objectFormat = ""] = listed.split("\n");
  if (!top) return undefined;
  const isStandIn = basename(gitDir) === STAND_IN;
  const commonDir = Deno.realPathSync(
    isStandIn ? join(gitDir, "../../..") : resolve(top, prefix, common),
  );
  return { gitDir: isStandIn ? dirname(gitDir) : gitDir, commonDir, top, prefix, objectFormat };
}

/** The name of the stand-in for a worktree's git folder, which is kept inside the real one. */
export const STAND_IN = "riffloop-stand-in";

/** Whether the .git of the worktree at `top` leads to a stand-in. After a power cut, it still does. */
export function hasStandIn(top: string): boolean {
  return basename(textIfAny(join(top, ".git")).trim()) === STAND_IN;
}

/** The worktree at `top`, as its repository lists it. This does not go by its .git, which anyone may change. */
export function linkedWorktree(worktree: Omit<Repository, "gitDir">): Repository | undefined {
  const all = join(worktree.commonDir, "worktrees");
  const gitDir = namesIn(all).map((name) => join(all, name)).find((folder) =>
    resolve(folder, textIfAny(join(folder, "gitdir")).trim()) === join(worktree.top, ".git")
  );
  return gitDir ? { ...worktree, gitDir } : undefined;
}

/** A path from the top of a repository, as it is from the folder that was asked about. */
export function fromFolder({ prefix }: Pick<Repository, "prefix">, path: string): string {
  return path.startsWith(prefix) ? path.slice(prefix.length) : relative(`/${prefix}`, `/${path}`);
}

/** The entries that a git command lists. The command must be given `-z`. */
export async function gitList(dir: string, args: string[], input?: string): Promise<string[]> {
  return entriesOf(await printed(dir, args, input));
}

/** The files at or below `paths` that git tracks, relative to `dir`. */
export function trackedFiles(dir: string, ...paths: string[]): Promise<string[]> {
  return gitList(dir, ["ls-files", "-z", "--", ...paths]);
}

/** Those of `paths` that git ignores. */
export async function ignoredAmong(dir: string, paths: string[]): Promise<Set<string>> {
  if (paths.length === 0) return new Set();
  return new Set(await gitList(dir, ["check-ignore", "-z", "--stdin"], asInput(paths)));
}

/** The files and folders in `dir` that git ignores. What is inside such a folder is not listed. */
export async function ignoredIn(dir: string): Promise<Set<string>> {
  const flags = ["-z", "--others", "--ignored", "--exclude-standard", "--directory"];
  const paths = await gitList(dir, ["ls-files", ...flags]);
  return new Set(paths.map((path) => path.replace(/\/$/, "")));
}

/** The text files at or below `dir`, in a repository or not. No link is followed. */
export function textFilesIn(dir: string, { withIgnored = false } = {}): Promise<string[]> {
  const rules = withIgnored ? "--no-exclude-standard" : "--exclude-standard";
  return gitList(dir, [
    "grep",
    "--no-index",
    rules,
    "--no-color",
    "--no-full-name",
    "-Ilz",
    "-e",
    "",
  ]);
}

/** The id of the commit that is checked out, or "". */
export async function headOf(dir: string): Promise<string> {
  return (await printed(dir, ["rev-parse", "-q", "--verify", "HEAD"])).trim();
}

/** Those of some one-line texts that are in a file of a commit. */
export async function textsInCommit(
  dir: string,
  { commit, texts }: { commit: string; texts: string[] },
): Promise<string[]> {
  const search = ["grep", "--no-color", "-hoIF", "-f", "-", commit, "--", ":/"];
  const found = await printed(dir, search, texts.join("\n"));
  return texts.filter((text) => found.includes(text));
}

/** What a git command printed. Nothing if it failed, or if there is no git. */
export async function printed(dir: string, args: string[], input?: string): Promise<string> {
  try {
    const { code, stdout } = await askGit(dir, args, { input });
    return code === 0 ? stdout : "";
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return "";
    throw error;
  }
}
