import { join } from "node:path";
import { exists } from "../../../files/exists.ts";
import { gitList } from "../../../git/repository.ts";
import { INCLUDE_LIST } from "../../../loop_script/paths.ts";

/** The untracked files that .worktreeinclude names, if there is one. Packages are left out, as they are installed. */
export async function listedForWorktrees(top: string): Promise<string[] | undefined> {
  if (!exists(join(top, INCLUDE_LIST))) return undefined;
  const flags = ["-z", "--others", "--ignored", `--exclude-from=${INCLUDE_LIST}`];
  return await gitList(top, ["ls-files", ...flags, ":(exclude,glob)**/node_modules/**"]);
}
