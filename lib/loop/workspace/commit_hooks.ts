// A project's git hooks may be files that the agent has edited, so they run in the sandbox.
import { join, resolve } from "node:path";
import { exists, namesIn } from "../../files/exists.ts";
import type { GitOptions } from "../../git/git.ts";
import { environmentFrom, withHome } from "../../process/environment.ts";
import type { ProgramResult } from "../../process/run_program.ts";
import type { Worktree } from "./branch/worktree.ts";
import { type CommittingCheckout, type InWorkspace, isWorktree } from "./workspace.ts";

type Context = Pick<InWorkspace<CommittingCheckout | Worktree>, "workspace" | "sandbox">;

/** Commits what is staged in the index that `options` name, if the project's hooks let it. */
export async function commitWithHooks(
  { workspace, sandbox }: Context,
  { message, ...options }: GitOptions & { message: string },
): Promise<ProgramResult> {
  const { git } = workspace;
  const commit = [...await git.identity(), "commit", "-q"];
  const folder = await hooksFolderOf(workspace);
  const hasHooks = namesIn(folder).some((name) => !name.endsWith(".sample")) ||
    (await git.hooksInSettings()).length > 0;
  if (!hasHooks) return await git.try([...commit, "-m", message], options);

  if (!isWorktree(workspace)) {
    const { env, home } = environmentFrom(git.shell.baseEnv);
    const keys = env.GNUPGHOME || join(home, ".gnupg");
    const { spawn } = await git.isOn("commit.gpgsign") ? sandbox.with(keys) : sandbox;
    return await git.try([...commit, "-m", message], { ...options, spawn, runsHooks: true });
  }
  // Git cannot commit to a repository that it may not write to. So the hooks shape a commit in the
  // stand-in, and that is then made again, and signed, without them.
  workspace.standIn.showAt(workspace.status);
  const args = ["-c", `core.hooksPath=${folder}`, ...commit, "-m", message];
  const rehearsal = await workspace.standIn.rehearseCommit(args, {
    ...options,
    spawn: sandbox.spawn,
  });
  if (rehearsal.code !== 0) return rehearsal;
  await git.run(["read-tree", "--reset", "FETCH_HEAD"], { env: options.env });
  return await git.try(
    [...commit, "--allow-empty", "--cleanup=verbatim", "-C", "FETCH_HEAD"],
    options,
  );
}

async function hooksFolderOf(workspace: Context["workspace"]): Promise<string> {
  const { git } = workspace;
  const { home } = environmentFrom(git.shell.baseEnv);
  const path = withHome(await git.setting("core.hookspath"), home);
  if (!path) return join(git.repository.commonDir, "hooks");
  const own = resolve(git.repository.top, path);
  // Husky keeps hooks in an ignored folder, which a worktree may lack.
  return isWorktree(workspace) && !exists(own) ? resolve(workspace.checkoutTop, path) : own;
}
