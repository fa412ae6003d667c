import { join } from "node:path";
import { exists } from "../../files/exists.ts";
import { writeText } from "../../files/write_text.ts";
import { fingerprint } from "../../text/fingerprint.ts";
import { DEPENDENCY_FILES } from "../audit/ecosystems.ts";
import { feedbackOf, runCheck } from "../gates.ts";
import { type Run, shownIn } from "../run.ts";
import { Ending } from "../run/ending.ts";
import { Tree } from "../watch/tree.ts";

const HOOK = "setup_worktree";

/**
 * Runs setup_worktree() once in a worktree, and again only if it or the list of dependencies changes.
 * The run ends if it has never worked there. A later failure is returned, as an agent may fix it.
 */
export async function setUpWorktree(run: Run): Promise<string | undefined> {
  if (!run.branch || !run.script.functions.has(HOOK)) return;
  const file = join(run.work!.git.repository.gitDir, "riffloop", "set-up");
  const before = await inputsOf(run);
  if (exists(file) && Deno.readTextFileSync(file).includes(before)) return;

  const verdict = await runCheck(run, HOOK);
  // An install may rewrite its lock file, which calls for no second install.
  if (verdict.outcome === "passed") return void writeText(file, `${before} ${await inputsOf(run)}`);
  const detail = `All that it printed is in ${shownIn(run, verdict.log)}\n${feedbackOf(verdict)}`;
  if (exists(file)) return `The dependencies have changed, and no longer install. ${detail}`;
  throw new Ending("error", `Cannot use the worktree: ${HOOK}() ${verdict.outcome}.`, detail);
}

/** A fingerprint of the hook's code and of the files that it installs from. */
async function inputsOf({ script, work }: Run): Promise<string> {
  const { git } = work!;
  const patterns = DEPENDENCY_FILES.map((name) => `:(glob)**/${name}`);
  const flags = ["-z", "--cached", "--others", "--exclude-standard", "--exclude=node_modules"];
  const paths = (await git.list(["ls-files", ...flags, ...patterns])).sort();
  const tree = new Tree(git.repository.top);
  return fingerprint([script.functions.get(HOOK), paths.map((path) => tree.digestOf(path))]);
}
