// The objective gate runs in the clean checkout of a run on a branch, and otherwise in place.
import type { Versions } from "../../git/snapshot_store.ts";
import { copyOver } from "./branch/carried_files.ts";
import type { Worktree } from "./branch/worktree.ts";
import { runCommand, runGate, type Verdict } from "./checks.ts";
import type { CleanCheckout } from "./clean/clean_checkout.ts";
import { FileTree } from "./files/file_tree.ts";
import type { ProjectFiles } from "./files/project_files.ts";
import { withVersions } from "./files/shelf.ts";
import type { Step } from "./step.ts";
import { type InWorkspace, isWorktree, type Workspace } from "./workspace.ts";

const GATE = "verify_objective";

/** A path in a folder beside the script's, or beside one that is above it. */
const BESIDE = /^(\.\.\/)+(?!\.\.\/)[^/]+\//;

const NO_INSTALL = "The dependencies do not install in a fresh checkout.";

const ONLY_IN_WORKSPACE = "The gate passes in your folder, but fails on what is delivered: a " +
  "fresh checkout of the last commit, with its dependencies installed. This is what differs.";

/** What the objective gate needs of a run. */
export interface GateContext extends InWorkspace {
  /** A run has one if it is on a branch. */
  clean?: CleanCheckout;
}

/** Where the work is judged. */
export interface Site {
  files: ProjectFiles;
  /** Runs a task's `command` there, or else the objective gate. */
  check(step: Step, command?: string): Promise<Verdict>;
  /** Gives the workspace the tracked and carried files that a check rewrote elsewhere, and lists them. */
  takeRewritten(): Promise<string[]>;
}

/** Whether another version may stand in for a file. A person or another loop may be at work beside the script's folder. */
export function mayReplace(workspace: Workspace, path: string): boolean {
  return isWorktree(workspace) || !BESIDE.test(path);
}

/** Does some work on the files as they are delivered, but with any `versions` in their place. */
export async function withSite<T>(
  run: GateContext,
  versions: Versions,
  work: (site: Site) => Promise<T>,
): Promise<T> {
  const { clean, workspace } = run;
  const checkIn = (place: GateContext, step: Step, command?: string): Promise<Verdict> =>
    command ? runCommand(place, { command, step }) : runGate(place, { gate: GATE, step });
  if (!clean || !isWorktree(workspace)) {
    const inPlace = (): Promise<T> =>
      work({
        files: workspace.files,
        check: (step, command) => checkIn(run, step, command),
        takeRewritten: () => Promise.resolve([]),
      });
    const own = new Map([...versions].filter(([path]) => mayReplace(workspace, path)));
    return await (own.size > 0 ? withVersions(run, { versions: own, work: inPlace }) : inPlace());
  }
  const { hooks, sandbox, files, failure, rewritten } = await clean.take(
    { ...run, workspace },
    versions,
  );
  // An agent would follow a path in a traceback, and edit a file that the next gate replaces.
  const moved = (text: string): string => text.replaceAll(clean.top, workspace.git.repository.top);
  return await work({
    files,
    async check(step, command) {
      const verdict = failure
        ? { ...failure, reason: `${NO_INSTALL} See ${failure.log}` }
        : await checkIn({ ...run, hooks, sandbox }, step, command);
      return { ...verdict, reason: moved(verdict.reason), output: moved(verdict.output) };
    },
    takeRewritten: async () => takeIn(await rewritten(), { from: clean.top, workspace }),
  });
}

/** A failure in the clean checkout, with what differs if the gate passes where the agent sees it. */
export async function explained(
  run: GateContext,
  { failure, step }: { failure: Verdict; step: Step },
): Promise<Verdict> {
  const { clean, workspace } = run;
  if (!clean || !isWorktree(workspace) || failure.outcome !== "failed") return failure;
  await workspace.uncommitted.refresh();
  const { differencesOf } = await import("./clean/differences.ts");
  const differences = await differencesOf(workspace, clean.top);
  if (differences.length === 0) return failure;
  step.again("in the agent's folder");
  if ((await runGate(run, { gate: GATE, step })).outcome !== "passed") return failure;
  return { ...failure, note: [ONLY_IN_WORKSPACE, ...differences].join("\n") };
}

function takeIn(
  paths: string[],
  { from, workspace }: { from: string; workspace: Worktree },
): string[] {
  const [source, to] = [new FileTree(from), new FileTree(workspace.git.repository.top)];
  const unsaved = new Set(workspace.unsaved.files);
  const taken = paths.filter((path) => !unsaved.has(path));
  for (const path of taken) copyOver(path, { from: source, to });
  return taken;
}
