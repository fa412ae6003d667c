import { DEPENDENCY_FILES } from "../../ecosystems/ecosystems.ts";
import { fromFolder } from "../../git/repository.ts";
import { SET_UP } from "../../loop_script/paths.ts";
import { fingerprint } from "../../text/fingerprint.ts";
import { Ending } from "../run/ending.ts";
import type { Worktree } from "./branch/worktree.ts";
import { feedbackOf, runCheck } from "./checks.ts";
import { type InWorkspace, isWorktree, shownIn } from "./workspace.ts";

const HOOK = "setup_worktree";

/**
 * Runs setup_worktree() once in a worktree, and again only if it or the list of dependencies changes.
 * The run ends if it has never worked there. A later failure is returned, as an agent may fix it.
 */
export async function setUpWorktree(context: InWorkspace): Promise<string | undefined> {
  const { workspace, script } = context;
  const code = script.functions.get(HOOK);
  if (!isWorktree(workspace) || !code) return;
  const { folder } = workspace;
  const before = await inputsOf(workspace, code);
  if (folder.read(SET_UP).includes(before)) return;

  const verdict = await runCheck(context, HOOK, { env: { LOOP_CHECKOUT: workspace.checkout } });
  // An install may rewrite its lock file, which calls for no second install.
  if (verdict.outcome === "passed") {
    return void folder.write(SET_UP, `${before} ${await inputsOf(workspace, code)}`);
  }
  const log = shownIn(workspace, verdict.log);
  const detail = `All that it printed is in ${log}\n${feedbackOf(verdict)}`;
  if (folder.has(SET_UP)) return `The dependencies have changed, and no longer install. ${detail}`;
  throw new Ending("error", `Cannot use the worktree: ${HOOK}() ${verdict.outcome}.`, detail);
}

/** A fingerprint of the hook's code and of the files that it installs from. */
async function inputsOf({ git, files }: Worktree, code: string): Promise<string> {
  const patterns = DEPENDENCY_FILES.map((name) => `:(glob)**/${name}`);
  const flags = ["-z", "--cached", "--others", "--exclude-standard", "--exclude=node_modules"];
  const paths = (await git.list(["ls-files", ...flags, ...patterns])).sort();
  return fingerprint([code, paths.map((path) => files.disk.digestOf(fromFolder(files, path)))]);
}
