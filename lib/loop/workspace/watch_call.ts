import { listed } from "../../text/phrases.ts";
import { madeProgress } from "./files/progress.ts";
import { watchCheckout } from "./sandbox/watch_checkout.ts";
import { commits, type InWorkspace, isWorktree } from "./workspace.ts";

/** A call that is under way in a workspace. */
export interface WatchedCall {
  /** Notes what it has changed, where the run commits. */
  end(): Promise<void>;
  /** Whether it changed the project, once it has ended. */
  madeProgress(call: { began: number; targets: unknown[] }): Promise<boolean>;
}

/** Begins to watch what a call does. Where nothing is committed, a snapshot waits until it is needed. */
export async function watchCall(
  { workspace, sandbox, warn }: Pick<InWorkspace, "workspace" | "sandbox" | "warn">,
  task?: string,
): Promise<WatchedCall> {
  const { files } = workspace;
  const checkout = isWorktree(workspace) && workspace.needs?.checkout;
  const [changesInCheckout] = await Promise.all([
    checkout && sandbox.allows(checkout.repository.top) ? watchCheckout(checkout) : undefined,
    commits(workspace) && workspace.uncommitted.beginCall(task),
  ]);
  const before = files.latest ?? await files.wideSnapshot();
  return {
    async end() {
      if (isWorktree(workspace)) await workspace.standIn.readBack();
      const [takenOver = [], changed = []] = await Promise.all([
        commits(workspace) ? workspace.uncommitted.endCall() : undefined,
        changesInCheckout?.(),
      ]);
      if (takenOver.length > 0) {
        const message = `Your uncommitted changes in ${
          listed(takenOver)
        } are now part of the agent's work.`;
        warn({ kind: "changes taken over", message });
      }
      if (changed.length > 0) {
        const message = `Changed in your checkout during a call, by you or by the agent: ${
          listed(changed, 100)
        }`;
        warn({ kind: "checkout changed", message }, { atOnce: true });
      }
    },
    async madeProgress(call) {
      const after = commits(workspace) ? files.latest! : await files.wideSnapshot();
      return await madeProgress(files, { ...call, before, after });
    },
  };
}
