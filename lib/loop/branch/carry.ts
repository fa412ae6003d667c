// A worktree starts from a commit. But the script, the tests and the protected files say what "done"
// means, so they are carried over from the person's checkout as they are on disk.
import { rmSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { ignoredAmong } from "../../files/git.ts";
import { changeDisk } from "../../files/write_text.ts";
import { isInTests } from "../audit/ecosystems.ts";
import type { Git } from "../git/git.ts";
import { changesIn } from "../git/work.ts";
import type { OpenScript } from "../script/open_script.ts";
import { ProtectedPaths } from "../watch/patterns.ts";
import { realPathOf, statOf, Tree } from "../watch/tree.ts";

/** The checkout's uncommitted files, and its script, sorted in two. Paths are from its top. */
export async function sortUncommitted(
  git: Git,
  { hooks, script }: OpenScript,
): Promise<{ carried: string[]; leftOut: string[] }> {
  const { top, prefix } = git.repository;
  const { found, names } = await ProtectedPaths.ofScript(new Tree(hooks.dir), script);
  const guarded = new Set(
    [...found, ...names].map((path) => relative(top, realPathOf(join(top, prefix, path))))
      .filter((path) => !/^\.\.(\/|$)/.test(path)),
  );
  const ignored = await ignoredAmong(top, [...guarded]);
  const dirty = new Set((await changesIn(git)).files.keys());
  const isTest = (path: string): boolean =>
    path.startsWith(prefix) && isInTests(path.slice(prefix.length));
  const carried = new Set([
    prefix + hooks.name,
    ...[...dirty, ...ignored].filter((path) => guarded.has(path) || isTest(path))
      .filter((path) => !statOf(join(top, path))?.isDirectory),
  ]);
  return { carried: [...carried], leftOut: [...dirty.difference(carried)] };
}

/** Makes a file in one tree the same as in another, which may mean deleting it. */
export function mirror(path: string, { from, to }: { from: Tree; to: Tree }): void {
  const file = join(to.dir, path);
  changeDisk(file, () => {
    rmSync(file, { force: true });
    if (!from.digestOf(path)) return;
    Deno.mkdirSync(dirname(file), { recursive: true });
    Deno.copyFileSync(join(from.dir, path), file);
  });
}
