// A project's git hooks may be files that the agent has edited, so they run in the sandbox.
import { join, resolve } from "node:path";
import { exists, namesIn } from "../../../files/exists.ts";
import type { GitOptions } from "../../../git/git.ts";
import { environmentFrom, withHome } from "../../../process/environment.ts";
import type { ProgramResult } from "../../../process/run_program.ts";
import type { Worktree } from "../branch/worktree.ts";
import { leaksInCommit } from "./obstacles.ts";
import { type CommittingCheckout, type InWorkspace, isWorktree } from "../workspace.ts";

type HooksContext<Kind extends CommittingCheckout | Worktree = CommittingCheckout | Worktree> =
  Pick<
    InWorkspace<Kind>,
    "workspace" | "sandbox" | "secrets"
  >;

/** How to run git. `commit` is the start of its arguments. */
type CommitCommand = GitOptions & { commit: string[]; message: string };

/** How git ended. With a `leak`, there is no commit, since a hook had put a secret in it. */
type HookedResult = ProgramResult & { leak?: string };

/** Commits what is staged in the index that `options` name, if the project's hooks let it. */
export async function commitWithHooks(
  run: HooksContext,
  options: Omit<CommitCommand, "commit">,
): Promise<HookedResult> {
  const { workspace, workspace: { git } } = run;
  const commit = [...await git.identity(), "commit", "-q"];
  const folder = await hooksFolderOf(workspace);
  const hasHooks = namesIn(folder).some((name) => !name.endsWith(".sample")) ||
    (await git.hooksInSettings()).length > 0;
  if (!hasHooks) return await git.try([...commit, "-m", options.message], options);
  return isWorktree(workspace)
    ? await byWayOfStandIn({ ...run, workspace }, { ...options, commit, folder })
    : await inCheckout({ ...run, workspace }, { ...options, commit });
}

/**
 * Git cannot commit to a repository that it may not write to. So the hooks shape a commit in the
 * stand-in, and that is then made again, and signed, without them.
 */
async function byWayOfStandIn(
  { workspace: { git, standIn, status }, sandbox: { spawn }, secrets }: HooksContext<Worktree>,
  { commit, message, folder, ...options }: CommitCommand & { folder: string },
): Promise<HookedResult> {
  standIn.showAt(status);
  const args = ["-c", `core.hooksPath=${folder}`, ...commit, "-m", message];
  const trial = await standIn.rehearseCommit(args, { ...options, spawn });
  if (!trial.commit) return trial;
  const leak = await leaksInCommit(trial.commit, { git, secrets });
  if (leak) return { ...trial, leak };
  await git.run(["read-tree", "--reset", trial.commit], { env: options.env });
  return await git.try(
    [...commit, "--allow-empty", "--cleanup=verbatim", "-C", trial.commit],
    options,
  );
}

/** Here git signs inside the sandbox, and gpg has to lock its keys for that. */
async function inCheckout(
  { workspace: { git }, sandbox, secrets }: HooksContext<CommittingCheckout>,
  { commit, message, ...options }: CommitCommand,
): Promise<HookedResult> {
  const { env, home } = environmentFrom(git.shell.baseEnv);
  const keys = env.GNUPGHOME || join(home, ".gnupg");
  const { spawn } = await git.isOn("commit.gpgsign") ? sandbox.with(keys) : sandbox;
  const before = await git.idOf("HEAD");
  const result = await git.try([...commit, "-m", message], { ...options, spawn, runsHooks: true });
  const leak = result.code === 0 ? await leaksInCommit("HEAD", { git, secrets }) : "";
  if (leak) await git.run(["update-ref", ...before ? ["HEAD", before] : ["-d", "HEAD"]]);
  return { ...result, leak };
}

async function hooksFolderOf(workspace: HooksContext["workspace"]): Promise<string> {
  const { git } = workspace;
  const { home } = environmentFrom(git.shell.baseEnv);
  const path = withHome(await git.setting("core.hookspath"), home);
  if (!path) return join(git.repository.commonDir, "hooks");
  const own = resolve(git.repository.top, path);
  // Husky keeps hooks in an ignored folder, which a worktree may lack.
  return isWorktree(workspace) && !exists(own) ? resolve(workspace.checkoutTop, path) : own;
}
