import { scriptIn } from "../../../loop_script/hooks/open_script.ts";
import { listed } from "../../../text/phrases.ts";
import { PlanFile } from "../../plan/plan_file.ts";
import { happenedIn, type LoopEvent } from "../../run/events.ts";
import { HandOff } from "../../run/hand_off.ts";
import { hasWorktree, removeWorktree } from "../../workspace/branch/linked_worktrees.ts";
import type { Worktree } from "../../workspace/branch/worktree.ts";
import { ProtectedFiles } from "../../workspace/protection/protected_files.ts";
import { ProtectedPaths } from "../../workspace/protection/protected_paths.ts";
import { Protection } from "../../workspace/protection/protection.ts";
import type { BuildContext } from "../build_context.ts";
import { Lane } from "./lane.ts";
import { editedCopies, pullCarried } from "./moves.ts";

/** Opens a lane of the run `main`, and makes its worktree if need be. `held` closes it. */
export async function openLane(
  main: BuildContext<Worktree>,
  { number, held }: { number: number; held: DisposableStack },
): Promise<Lane> {
  const { state, signal } = main;
  if (!hasWorktree({ branch: main.workspace.branch, lane: number })) {
    state.setEntry("lanes", number, undefined);
  }
  const workspace = await main.workspace.openLane(number, signal);
  const { files: { dir, disk }, folder } = workspace;
  const emit = (event: LoopEvent): void => main.emit(happenedIn(event, { lane: number }));
  const say = (message: string): void => emit({ type: "notice", message });

  if (new ProtectedFiles(disk, folder).keepOnlyChanged().length > 0) {
    const kept = listed(await workspace.rollBack(workspace.unsaved.files));
    say(`Lane ${number} changed protected files, so it starts afresh. Its work is in ${kept}`);
    await removeWorktree(main.workspace.git, workspace);
    return await openLane(main, { number, held });
  }

  await pullCarried(workspace, { from: main.workspace, edited: await editedCopies(workspace) });
  const { hooks, script } = await scriptIn(dir, main, { env: workspace.git.shell.baseEnv, signal });
  const handOff = new HandOff(dir, folder);
  handOff.sync();
  const plan = new PlanFile(handOff, { say, isPart: true });
  plan.repair();
  const protectedPaths = await ProtectedPaths.ofScript(disk, script);
  const sandbox = main.sandbox.in(workspace.git.repository);
  const context = {
    ...main,
    workspace,
    sandbox,
    hooks,
    script,
    handOff,
    plan,
    emit,
    protectedPaths,
  };
  const protection = new Protection(context, main.protection);
  held.defer(() => protection.files.keepOnlyChanged());
  return new Lane(number, { ...context, protection }, main);
}
