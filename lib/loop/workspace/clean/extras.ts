// What the clean checkout has besides the branch's last commit.
import { basename, join } from "node:path";
import { exists } from "../../../files/exists.ts";
import { OUTPUT, RECORDS } from "../../../loop_script/paths.ts";
import type { Worktree } from "../branch/worktree.ts";
import { FileTree } from "../files/file_tree.ts";
import type { Needs } from "../set_up/needs.ts";

/** By its path from the top, the working tree to copy each file from. Null stands for no file. */
export type Extras = Map<string, FileTree | null>;

/** The person's carried files, and the deliverables that are meant to be untracked. */
export function extrasOf(workspace: Worktree, needs: Needs): Extras {
  const { git: { repository: { top, prefix } }, carried, uncommitted, status } = workspace;
  const [own, theirs] = [new FileTree(top), new FileTree(needs.checkout.repository.top)];
  const gate = needs.reachOf(["verify_objective"]);
  // A person may answer a gate by putting a file in the worktree, such as one that signals approval.
  const given = [
    ...uncommitted.byPerson.filter((path) => status.files.get(path)),
    ...uncommitted.givenIgnored.filter((path) => !path.endsWith("/")),
  ].filter((path) => path.startsWith(`${prefix}${OUTPUT}/`) || gate.mentions(basename(path)));
  const untracked = [...status.output, ...given];
  const extras: Extras = new Map(untracked.map((path) => [path, own]));
  // An agent's edit to a carried file is never delivered, so the person's version judges the work.
  for (const path of carried.paths.filter((path) => !status.output.includes(path))) {
    const source = carried.isAsCopied(path) || !theirs.digestOf(path) ? own : theirs;
    extras.set(path, carried.wasDeleted(path) ? null : source);
  }
  return extras;
}

/** Gives the script's folder `dir` the loop's own files that the objective gate asks for. */
export function lendLoopFiles(dir: string, { files }: Worktree, needs: Needs): void {
  for (const path of needs.loopFilesFor("verify_objective")) {
    const [from, to] = [join(files.dir, path), join(dir, path)];
    if (!exists(from) || exists(to)) continue;
    Deno.mkdirSync(join(to, ".."), { recursive: true });
    if (path === RECORDS) Deno.symlinkSync(from, to);
    else Deno.copyFileSync(from, to);
  }
}
