// The objective gate runs in the clean checkout of a run on a branch, and otherwise in place.
import type { Versions } from "../../git/snapshot_store.ts";
import { copyOver } from "./branch/carried_files.ts";
import type { Worktree } from "./branch/worktree.ts";
import { runGate, type Verdict } from "./checks.ts";
import type { CleanCheckout } from "./clean/clean_checkout.ts";
import { FileTree } from "./files/file_tree.ts";
import type { ProjectFiles } from "./files/project_files.ts";
import { withVersions } from "./files/shelf.ts";
import type { Step } from "./step.ts";
import { type InWorkspace, isWorktree } from "./workspace.ts";

const GATE = "verify_objective";

const ONLY_IN_WORKSPACE = "The gate passes in your folder, but fails on what is delivered: a " +
  "fresh checkout of the last commit, with its dependencies installed. This is what differs.";

/** What the objective gate needs of a run. */
export interface GateContext extends InWorkspace {
  /** A run has one if it is on a branch. */
  clean?: CleanCheckout;
}

/** What the objective gate said. */
export interface ObjectiveVerdict extends Verdict {
  /** Gives the workspace the tracked and carried files that the gate rewrote elsewhere, and lists them. */
  takeRewritten(): Promise<string[]>;
}

interface Options {
  step: Step;
  /** These stand in for the real files. */
  versions?: Versions;
  /** Is given the files among which the gate is to run, and runs it. */
  around?(files: ProjectFiles, run: () => Promise<Verdict>): Promise<Verdict>;
}

/** Runs the objective gate as part of a step. */
export async function runObjectiveGate(
  run: GateContext,
  { step, versions = new Map(), around = (_, run) => run() }: Options,
): Promise<ObjectiveVerdict> {
  const { clean, workspace } = run;
  if (!clean || !isWorktree(workspace)) {
    const work = (): Promise<Verdict> =>
      around(workspace.files, () => runGate(run, { gate: GATE, step }));
    const verdict = await (versions.size > 0 ? withVersions(run, { versions, work }) : work());
    return { ...verdict, takeRewritten: () => Promise.resolve([]) };
  }
  const { hooks, files, failure, rewritten } = await clean.take({ ...run, workspace }, versions);
  const verdict = failure
    ? {
      ...failure,
      reason: `The dependencies do not install in a fresh checkout. See ${failure.log}`,
    }
    : await around(files, () => runGate({ ...run, hooks }, { gate: GATE, step }));
  // An agent would follow a path in a traceback, and edit a file that the next gate replaces.
  const moved = (text: string): string => text.replaceAll(clean.top, workspace.git.repository.top);
  return {
    ...verdict,
    reason: moved(verdict.reason),
    output: moved(verdict.output),
    takeRewritten: async () => takeIn(await rewritten(), { from: clean.top, workspace }),
  };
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
