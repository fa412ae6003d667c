import { exists } from "../../files/exists.ts";
import type { Repository } from "../../files/git.ts";
import { LoopLock } from "../run/lock.ts";
import type { Plan } from "../plan/parse_plan.ts";
import { readPlan } from "../plan/plan_file.ts";
import { type OtherFolders, RunFiles, safeFolderIn } from "../run/run_folder.ts";

/** A folder that a run works in. Disposing of it lets another run in. */
export interface Claim extends Disposable {
  files: RunFiles;
  /** Set if the last run there was killed: the plan as it last knew it. */
  planAtKill?: Plan;
}

interface Options extends OtherFolders {
  /** The process that a second run is told of. */
  pid: number;
  repository?: Repository;
  say(message: string): void;
  /** Runs once the folder is locked, before anything in it is read. */
  onLocked?(): Promise<void>;
}

/** Locks `dir`, and opens the loop's files there. */
export async function claimFolder(dir: string, options: Options): Promise<Claim> {
  const { pid, repository, say, onLocked } = options;
  using held = new DisposableStack();
  const lock = held.use(await LoopLock.take(dir, pid));
  await onLocked?.();
  const onPutBack = (): void => {
    lock.renew();
    say("The loop's own files had been removed, and are put back.");
  };
  const safe = repository && safeFolderIn(repository);
  const planAtKill = safe && exists(safe)
    ? readPlan(safe, { isPart: options.logs !== undefined })
    : undefined;
  const files = held.use(new RunFiles(dir, { ...options, wasWiped: lock.wasMissing, onPutBack }));
  return Object.assign(held.move(), { files, planAtKill });
}
