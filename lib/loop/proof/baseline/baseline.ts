// How the project and its objective gate stood before the agent's first call.
import { testCountsSchema } from "../../../ecosystems/test_counts.ts";
import { formatJson } from "../../../files/json.ts";
import { shownPath } from "../../../files/shown_path.ts";
import * as z from "../../../files/zod.ts";
import type { Change, Versions } from "../../../git/snapshot_store.ts";
import { LARGEST_KEPT } from "../../../git/snapshots.ts";
import { BASELINE, REQUEST_BASELINES, SNAPSHOTS } from "../../../loop_script/paths.ts";
import { failuresIn } from "../../../text/excerpt.ts";
import { damaged, readRunJson, type RunFolder } from "../../run/run_folder.ts";
import type { Verdict } from "../../workspace/checks.ts";
import type { Snapshot } from "../../workspace/files/project_files.ts";
import type { ProtectedPaths } from "../../workspace/protection/protected_paths.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { changedOutside } from "./outside_files.ts";

const LOCK_FILE = /(^|\/)(package-lock\.json|pnpm-lock\.yaml|go\.sum|[\w-]+\.lock)$/;

const gateSchema = z.object({
  /** The gate's code, as bash prints it. */
  code: z.string(),
  passed: z.boolean(),
  tests: testCountsSchema.nullable(),
  /** For the planner. */
  feedback: z.string(),
  /** The lines of its output that tell of a failure. */
  failures: z.string(),
  /** Which of its checks failed, where they can be told apart. */
  failed_checks: z.array(z.string()).nullable().default(null),
  /** If it failed, the files of code that its output names. */
  named: z.array(z.string()).default([]),
  log: z.string(),
});

const treeSchema = z.string().regex(/^[\da-f]{40,64}$/, "must be the id of a git tree");

/** working-records/baseline.json */
export const savedBaselineSchema = z.object({
  gate: gateSchema,
  tree: treeSchema,
  /** The commit that the workspace was on, or "". */
  commit: z.string().default(""),
  /** The files that the gate itself writes, such as a log or a coverage report. */
  gate_output: z.array(z.string()),
  /** How the last start left the project. Null after a kill. */
  tree_at_exit: treeSchema.nullable(),
  is_done: z.boolean(),
});

export type SavedBaseline = z.output<typeof savedBaselineSchema>;

/** What the objective gate said at the baseline. */
export type BaselineGate = SavedBaseline["gate"];

/** Where the baseline of a request is kept. */
export function requestBaselinePath(request: number): string {
  return `${REQUEST_BASELINES}/${request}.json`;
}

/** The lines of a verdict that tell of a failure. */
export function failuresOf({ output, reason }: Verdict): string {
  return failuresIn(`${output}\n${reason}`, 100_000);
}

/** Whether the gate passed at the baseline although tests failed, as under `|| true`. */
export function toleratesFailures({ passed, tests }: BaselineGate): boolean {
  return passed && Boolean(tests?.failed);
}

/** A change with its two texts. Either is "" where there is no file, or no copy of it. */
export interface Edit extends Change {
  before: string;
  after: string;
  /** False if a text is missing, as it is of a large file. */
  isWhole: boolean;
  isIgnored: boolean;
}

/** Why an edit's content is kept from the reviewer and from the report, if it is. */
export function whyHidden(
  { path, before, after, isIgnored, isWhole }: Omit<Edit, "was" | "now">,
): string | undefined {
  if (isIgnored) return "git ignores it, so it may hold secrets";
  if (LOCK_FILE.test(path)) return "it is a lock file";
  if (!isWhole) return "it is too large";
  if ((before + after).includes("\0")) return "it is not text";
}

/** The project as it is now, against its baseline. */
export interface Comparison {
  gate: BaselineGate;
  /** Every file that there was. */
  paths: string[];
  changes: Change[];
  /** A file's text as it was. Undefined if there was none, or it was not kept. */
  textOf(path: string): string | undefined;
  read(change: Change): Edit;
}

/** What a baseline is of, and where it is kept. Protected files are covered wherever they are. */
export interface BaselineContext {
  folder: RunFolder;
  workspace: Workspace;
  protectedPaths: ProtectedPaths;
}

/** The baseline of one objective. It outlasts a start, until the objective is met or changed. */
export class Baseline {
  readonly #gateOutput: Set<string>;

  constructor(
    private readonly context: BaselineContext,
    readonly saved: SavedBaseline,
    private readonly files: { has(path: string): boolean; keys(): Iterable<string> },
  ) {
    this.#gateOutput = new Set(saved.gate_output);
  }

  /** The one that is saved in `file`. There may be none, unless the run knows that it `isTaken`. */
  static async read(
    context: BaselineContext,
    { file = BASELINE, isTaken = false },
  ): Promise<Baseline | undefined> {
    const { folder, workspace: { files } } = context;
    if (!isTaken && !folder.has(file)) return undefined;
    const saved = readRunJson(folder, { file, schema: savedBaselineSchema });
    const versions = await files.snapshots.filesIn(saved.tree).catch(() => {
      throw damaged(`Cannot read ${shownPath(folder.path(SNAPSHOTS))}: it lacks the baseline.`);
    });
    return new Baseline(context, saved, versions);
  }

  /** The baseline of a request that has been taken up. */
  static async ofRequest(context: BaselineContext, request: number): Promise<Baseline> {
    return (await Baseline.read(context, { file: requestBaselinePath(request), isTaken: true }))!;
  }

  get gate(): BaselineGate {
    return this.saved.gate;
  }

  has(path: string): boolean {
    return this.files.has(path);
  }

  isGateOutput(path: string): boolean {
    return this.#gateOutput.has(path);
  }

  /** A snapshot of all that it covers. A file stays covered, even if git has come to ignore it. */
  async snapshot(): Promise<Snapshot> {
    return await this.#snapshotWith(await this.#changedOutside());
  }

  /** The files that differ between two trees, in order, less the gate's own. */
  async between(from: string, to: string): Promise<Change[]> {
    const changes = await this.context.workspace.files.snapshots.diff(from, to);
    return changes.filter(({ path }) => !this.isGateOutput(path));
  }

  /** The files that differ from it now. */
  async changes(): Promise<Change[]> {
    const outside = await this.#changedOutside();
    const { tree } = await this.#snapshotWith(outside);
    return await this.between(await this.#treeWith(outside), tree);
  }

  /** The files that differ from it now, with their texts. `taken` is a fresh snapshot to reuse. */
  async compare(taken?: Snapshot): Promise<Comparison> {
    const { snapshots, disk } = this.context.workspace.files;
    const outside = await this.#changedOutside();
    const { tree, ignored } = taken ?? await this.#snapshotWith(outside);
    const changes = await this.between(await this.#treeWith(outside), tree);
    const texts = await snapshots.readTexts(changes.map(({ was }) => was));
    const versions = new Map(changes.map(({ path, was }) => [path, was]));
    const wereOutside = outside.keys().filter((path) => outside.get(path));
    const paths = [...new Set([...this.files.keys(), ...wereOutside])].filter((path) =>
      !this.isGateOutput(path)
    );
    const textOf = (path: string): string | undefined => {
      if (!versions.has(path)) return this.has(path) ? disk.textOf(path, LARGEST_KEPT) : undefined;
      return texts.get(versions.get(path)!);
    };
    const read = (change: Change): Edit => {
      const { path, was, now } = change;
      const [before, after] = [textOf(path), disk.textOf(path, LARGEST_KEPT)];
      const isWhole = (!was || before !== undefined) && (!now || after !== undefined);
      const isSecret = ignored.has(path) && (!!now || this.context.protectedPaths.found.has(path));
      const isIgnored = !outside.has(path) && (isSecret || path.startsWith("../"));
      return { ...change, before: before ?? "", after: after ?? "", isWhole, isIgnored };
    };
    return { gate: this.gate, paths, changes, textOf, read };
  }

  /** A baseline that differs from this one in these fields. */
  async with(fields: Partial<SavedBaseline>): Promise<Baseline> {
    const { snapshots } = this.context.workspace.files;
    const files = fields.tree ? await snapshots.filesIn(fields.tree) : this.files;
    return new Baseline(this.context, { ...this.saved, ...fields }, files);
  }

  /** Saves it as that of a start that is under way. From here on, every change is the agent's. */
  open(): void {
    this.#save({ tree_at_exit: null, is_done: false });
  }

  /**
   * Notes how a start leaves the project, so that a person's changes can be told apart. Returns whether
   * there was nothing to do: the gate passed at the baseline, and no file has changed.
   */
  async close({ isDone }: { isDone: boolean }): Promise<boolean> {
    const { tree } = await this.snapshot();
    this.#save({ tree_at_exit: tree, is_done: isDone });
    return this.gate.passed && (await this.between(this.saved.tree, tree)).length === 0;
  }

  #changedOutside(): Promise<Versions> {
    return changedOutside(this.context.workspace, this.saved.commit);
  }

  #snapshotWith(outside: Versions): Promise<Snapshot> {
    const { workspace: { files }, protectedPaths } = this.context;
    return files.snapshot([...this.files.keys(), ...protectedPaths.found, ...outside.keys()]);
  }

  /** Its tree, with those of `versions` that are of a file which it lacks. */
  async #treeWith(versions: Versions): Promise<string> {
    const lacking = new Map([...versions].filter(([path]) => !this.has(path)));
    const { snapshots } = this.context.workspace.files;
    return lacking.size > 0 ? await snapshots.compose(lacking, this.saved.tree) : this.saved.tree;
  }

  #save(exit: Pick<SavedBaseline, "tree_at_exit" | "is_done">): void {
    this.context.folder.write(BASELINE, formatJson({ ...this.saved, ...exit }));
  }
}
