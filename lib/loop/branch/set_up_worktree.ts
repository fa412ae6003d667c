import { join } from "node:path";
import { exists } from "../../files/exists.ts";
import { writeText } from "../../files/write_text.ts";
import { fingerprint } from "../../text/fingerprint.ts";
import { DEPENDENCY_FILES } from "../audit/ecosystems.ts";
import { Ending, EXIT } from "../ending.ts";
import { feedbackOf, runCheck } from "../gates.ts";
import { type Run, shownIn } from "../run.ts";

const HOOK = "setup_worktree";

/**
 * Runs setup_worktree() once in a worktree. It runs again only if it is edited, or if a commit that
 * was made elsewhere changes the dependencies.
 */
export async function setUpWorktree(run: Run): Promise<void> {
  const code = run.script.functions.get(HOOK);
  if (!code || !run.branch) return;
  const { git } = run.work!;
  const patterns = DEPENDENCY_FILES.map((name) => `:(glob)**/${name}`);
  const stamp = fingerprint([code, await git.list(["ls-files", "-z", "--stage", ...patterns])]);
  const file = join(git.repository.gitDir, "riffloop", "set-up");
  if (exists(file) && Deno.readTextFileSync(file) === stamp) return;

  const verdict = await runCheck(run, HOOK);
  if (verdict.outcome === "passed") return writeText(file, stamp);
  const detail = `${feedbackOf(verdict)}\n\nSee ${shownIn(run, verdict.log)}`;
  throw new Ending(EXIT.error, `Cannot use the worktree: ${HOOK}() ${verdict.outcome}.`, detail);
}
