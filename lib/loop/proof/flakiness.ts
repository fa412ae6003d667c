// A gate that passes with no file changed since it failed is flaky, or goes by something outside the
// project. Either way, its pass does not show that the work was done.
import { basename, join } from "node:path";
import { namesPath } from "../../ecosystems/test_set_up.ts";
import { namesIn } from "../../files/exists.ts";
import { fromFolder } from "../../git/repository.ts";
import { withVariables } from "../../loop_script/hooks/gate_code.ts";
import { OUTPUT, PLAN, PROGRESS } from "../../loop_script/paths.ts";
import { fingerprint } from "../../text/fingerprint.ts";
import { Ending } from "../run/ending.ts";
import type { Failure } from "../run/state.ts";
import { extrasOf } from "../workspace/clean/extras.ts";
import { isOwn } from "../workspace/files/file_tree.ts";
import type { Snapshot } from "../workspace/files/project_files.ts";
import { isTouched, leavesOf, type Period } from "../workspace/files/stray_files.ts";
import type { GateContext } from "../workspace/objective_gate.ts";
import { isWorktree } from "../workspace/workspace.ts";
import type { Baseline } from "./baseline/baseline.ts";

const REASON =
  "Finished, but you must judge the work: the gate has both failed and passed on the same files.";
const DETAIL = "A test may be flaky, or the gate may go by something outside the project.\n" +
  "To take its pass as it is, start again with LOOP_ACCEPT_CHANGES=1.";

/** Follows the objective gate through one start. */
export class Flakiness {
  /** The gate's failures in this start, and the saved one. A person may have fixed any others. */
  readonly #failures: Failure[];
  #isFlaky = false;

  constructor(private readonly run: GateContext & { baseline: Baseline }) {
    this.#failures = [run.state.now.unproven_by ?? []].flat();
  }

  async noteFailure(): Promise<void> {
    this.#failures.push(await this.#now());
  }

  /** `began` is when the gate that has passed was started. */
  async notePass(began: number): Promise<void> {
    if (this.#failures.length === 0) return;
    const { files } = await this.#now();
    const failure = this.#failures.findLast((it) => it.files === files);
    if (failure && !this.#anyTouched({ after: failure.time, before: began })) this.noteTwoAnswers();
  }

  /** Notes that the gate has both failed and passed on the same files. */
  noteTwoAnswers(): void {
    this.#isFlaky = true;
  }

  /** The ending of a run whose gates have passed, if that proves nothing. It holds until a file changes. */
  async ending(): Promise<Ending | undefined> {
    if (!this.#isFlaky) return;
    this.run.state.update({ unproven_by: await this.#now() });
    return new Ending("unproven", REASON, DETAIL);
  }

  async #now(): Promise<Failure> {
    const { baseline } = this.run;
    return await failureOn(baseline, await baseline.snapshot());
  }

  /** Whether a file that the gate can see was written then. A snapshot misses the ignored ones. */
  #anyTouched(period: Period): boolean {
    const { clean, workspace, baseline, hooks } = this.run;
    const { git, dir, prefix } = workspace.files;
    const top = git?.repository.top ?? dir;
    const seen = clean && isWorktree(workspace)
      ? extrasOf(workspace, clean.needs).keys()
      : namesIn(top).values().flatMap((name) => leavesOf(top, name));
    const code = withVariables(baseline.gate.code, hooks.source);
    const asked = [PLAN, PROGRESS].filter((path) => namesPath(code, basename(path)));
    const isNews = (path: string): boolean => isTouched(join(top, path), period);
    return asked.some((path) => isNews(prefix + path)) || seen.some((path) => {
      const name = fromFolder({ prefix }, path);
      return name !== OUTPUT && !isOwn(name) && !baseline.isGateOutput(name) && isNews(path);
    });
  }
}

/** A failure of the gate, just now, on the files of a snapshot. */
export async function failureOn(baseline: Baseline, { tree, status }: Snapshot): Promise<Failure> {
  const { tree: start, gate_output } = baseline.saved;
  const files = gate_output.length > 0 ? [start, await baseline.between(start, tree)] : tree;
  return { files: fingerprint([files, status.commit]), time: Date.now() };
}
