// A worktree's submodules are cloned from the person's own copies, which needs no network or login.
import { join } from "node:path";
import { exists } from "../../../files/exists.ts";
import { askGit, succeeded } from "../../../git/ask_git.ts";
import type { Git } from "../../../git/git.ts";
import { NO_PUSHING } from "../../../git/stand_in.ts";
import { LOGS } from "../../../loop_script/paths.ts";
import type { RunFolder } from "../../run/run_folder.ts";

type Env = Record<string, string> | undefined;

/** By path, the commit that the index of the working tree at `top` has for each submodule. */
export async function submodulesIn(top: string, env: Env): Promise<Map<string, string>> {
  if (!exists(join(top, ".gitmodules"))) return new Map();
  const entries = await printed(top, ["ls-files", "--stage", "-z"], env);
  const links = entries.matchAll(/(?<=^|\0)160000 (\w+) 0\t([^\0]+)/g);
  return new Map(links.map(([, commit, path]) => [path!, commit!]));
}

/**
 * Checks out the submodules at `top`, but for those in `edited`. `sources` are the working trees to
 * clone them from. The first is the person's, and one that they have left empty stays so.
 */
export async function setUpSubmodules(
  top: string,
  { sources, edited = [], env }: { sources: string[]; edited?: string[]; env: Env },
): Promise<void> {
  for (const [path, commit] of await submodulesIn(top, env)) {
    const [dir, others] = [join(top, path), sources.map((source) => join(source, path))];
    const copies = others.filter((it) => it !== dir && isRepository(it));
    if (edited.includes(path) || (copies.length === 0 && exists(others[0]!))) continue;
    if (copies.length === 0) {
      await printed(top, ["submodule", "update", "--init", "--recursive", "--", path], env);
      continue;
    }
    if (!isRepository(dir)) await clone(copies[0]!, { dir, env });
    for (const source of [...copies, "origin"]) {
      if ((await askGit(dir, ["cat-file", "-e", commit], { env })).code === 0) break;
      await askGit(dir, ["fetch", "-q", source, commit], { env });
    }
    await printed(
      dir,
      ["-c", "core.hooksPath=/dev/null", "checkout", "-qf", "--detach", commit],
      env,
    );
    await setUpSubmodules(dir, { sources: others, env });
  }
}

/** Whether a folder is the top of a working tree of its own. */
export function isRepository(dir: string): boolean {
  return exists(join(dir, ".git"));
}

/**
 * The work in a submodule that no commit of the project can deliver, if there is any. Its commits are
 * kept among the logs of `folder`, since they would be lost with the worktree.
 */
export async function ownWorkIn(
  git: Git,
  { path, folder }: { path: string; folder: RunFolder },
): Promise<{ bundle?: string } | undefined> {
  const [dir, env] = [join(git.repository.top, path), git.shell.baseEnv];
  const recorded = await git.idOf(`HEAD:${path}`);
  const known = ["--not", "--remotes", ...recorded ? [recorded] : []];
  const own = await printed(dir, ["rev-list", "--ignore-missing", "-1", "HEAD", ...known], env);
  if (own) {
    const bundle = `${LOGS}/submodule-${own.slice(0, 12)}.bundle`;
    await printed(dir, ["bundle", "create", "-q", folder.path(bundle), "HEAD"], env);
    return { bundle };
  }
  return await printed(dir, ["status", "--porcelain", "-uno"], env) ? {} : undefined;
}

/** The clone fetches from where the person's does, and cannot push. */
async function clone(theirs: string, { dir, env }: { dir: string; env: Env }): Promise<void> {
  await printed(theirs, ["clone", "-q", "--no-checkout", "--origin=origin", ".", dir], env);
  await printed(dir, ["fetch", "-q", theirs, "+refs/remotes/origin/*:refs/remotes/origin/*"], env);
  const url = (await askGit(theirs, ["remote", "get-url", "origin"], { env })).stdout.trim();
  await printed(dir, ["config", "remote.origin.url", url || theirs], env);
  await printed(dir, ["config", "remote.origin.pushurl", NO_PUSHING], env);
}

async function printed(dir: string, args: string[], env: Env): Promise<string> {
  return succeeded(await askGit(dir, args, { env }), { args, dir }).stdout;
}
