// What stands in the way of committing a file, in words for the agent that has to put it right.
import { basename, dirname, join } from "node:path";
import { marksProject } from "../../ecosystems/ecosystems.ts";
import { isWithin } from "../../files/exists.ts";
import { attempt } from "../../files/stat.ts";
import { textsInCommit } from "../../git/repository.ts";
import { LARGEST_KEPT } from "../../git/snapshots.ts";
import type { Worktree } from "./branch/worktree.ts";
import { FileTree } from "./files/file_tree.ts";
import { isRepository, ownWorkIn } from "./set_up/submodules.ts";
import { type InWorkspace, isWorktree, shownIn } from "./workspace.ts";

/** The obstacle to a path, from the top of the repository, if there is one. */
export async function obstacleTo(path: string, run: InWorkspace): Promise<string | undefined> {
  if (path.endsWith("/")) {
    return `No commit can hold ${path}, as it has a .git of its own. Remove that.`;
  }
  // Such a name has lost bytes in decoding, so it cannot be given back to git.
  if (path.includes("\uFFFD")) return `The name of ${path} is not UTF-8. Rename it.`;
  const { workspace } = run;
  if (!isWorktree(workspace)) return;
  return isRepository(join(workspace.git.repository.top, path))
    ? await inSubmodule(path, { ...run, workspace })
    : await inContent(path, workspace);
}

async function inSubmodule(
  path: string,
  { workspace, folder, warn }: InWorkspace<Worktree>,
): Promise<string | undefined> {
  const work = await ownWorkIn(workspace.git, { path, folder });
  if (!work) return;
  const cause = `${path} is a submodule, and the branch cannot deliver a change inside it.`;
  const kept = work.bundle &&
    ` The agent's commits there are in ${shownIn(workspace, work.bundle)}`;
  warn({ kind: "submodule changed", message: cause + (kept ?? "") }, { atOnce: true });
  return `${cause} Undo that change. If the objective needs it, say so and end with BLOCKED.`;
}

async function inContent(path: string, workspace: Worktree): Promise<string | undefined> {
  const { git, branch: { home } } = workspace;
  const { top } = git.repository;
  const text = attempt(() => Deno.readLinkSync(join(top, path))) ??
    new FileTree(top).textOf(path, LARGEST_KEPT) ?? "";
  // The gate would pass while the worktree is there, and fail once it is merged.
  if (text.includes(`/${basename(home)}/`)) {
    return `${path} has the full path of your folder in it, and that folder will be removed. ` +
      "Use a relative path, or delete the file if it is only a program's output.";
  }
  const ways = marksProject(path) ? text.match(/(\.\.\/)+[\w.@/-]*/g) ?? [] : [];
  for (const way of ways.filter((it) => isWithin(join(dirname(path), it), ".."))) {
    if ((await textsInCommit(top, { commit: await git.head(), texts: [way] })).length > 0) continue;
    return `${path} leads out of the repository, to ${way}, which no other checkout has there.`;
  }
}
