import { listed } from "../../text/phrases.ts";
import { madeProgress } from "./files/progress.ts";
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
  { workspace, warn }: Pick<InWorkspace, "workspace" | "warn">,
  task?: string,
): Promise<WatchedCall> {
  const { files } = workspace;
  if (commits(workspace)) await workspace.uncommitted.beginCall(task);
  const before = files.latest ?? await files.wideSnapshot();
  return {
    async end() {
      if (isWorktree(workspace)) await workspace.standIn.readBack();
      const takenOver = commits(workspace) && listed(await workspace.uncommitted.endCall());
      const message = `Your uncommitted changes in ${takenOver} are now part of the agent's work.`;
      if (takenOver) warn({ kind: "changes taken over", message });
    },
    async madeProgress(call) {
      const after = commits(workspace) ? files.latest! : await files.wideSnapshot();
      return await madeProgress(files, { ...call, before, after });
    },
  };
}
