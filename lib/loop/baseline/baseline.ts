// How the project and its objective gate stood before the agent's first call.
import type { Repository } from "../../files/git.ts";
import * as z from "../../files/zod.ts";
import { BASELINE } from "../../loop_script/paths.ts";
import { decidesTests, isCode } from "../audit/ecosystems.ts";
import { testCountsSchema } from "../run/events.ts";
import { readRunJson, type RunFolder } from "../run/run_folder.ts";
import type { ProtectedPaths } from "../watch/patterns.ts";
import { isContent, LARGEST_READ, statOf, type Tree } from "../watch/tree.ts";
import type { Copies } from "./copies.ts";
import { projectFiles } from "./project_files.ts";

const gateSchema = z.object({
  /** The gate's code, as bash prints it. */
  code: z.string(),
  passed: z.boolean(),
  tests: testCountsSchema.nullable(),
  /** For the planner. */
  feedback: z.string(),
  /** The lines of its output that tell of a failure. */
  failures: z.string(),
  log: z.string(),
});

/** working-records/baseline.json */
export const savedBaselineSchema = z.object({
  gate: gateSchema,
  files: z.record(z.string(), z.string()),
  gate_output: z.array(z.string()),
  /** How the last run left the project: the digest of each file that it changed. Null after a kill. */
  files_at_exit: z.record(z.string(), z.string().nullable()).nullable(),
  is_done: z.boolean(),
});

/** What the objective gate said at the baseline. */
export type BaselineGate = z.output<typeof gateSchema>;

/** How the last run left the project. */
export type LastRun = Pick<z.output<typeof savedBaselineSchema>, "files_at_exit" | "is_done">;

/** A file that differs from the baseline. A digest is null where there is no file. */
export interface Change {
  path: string;
  was: string | null;
  now: string | null;
  isIgnored: boolean;
}

/** A change with its two texts. Either is "" where there is no file, or no copy of it. */
export interface Edit extends Change {
  before: string;
  after: string;
  /** False if a text is missing because the file is too large. */
  isWhole: boolean;
}

interface Parts {
  folder: RunFolder;
  tree: Tree;
  copies: Copies;
  repository?: Repository;
  /** Protected files are covered wherever they are. */
  protectedPaths: ProtectedPaths;
}

/** The baseline of one objective. It outlasts a run, until the objective is met or changed. */
export class Baseline {
  /** Undefined until it has been taken. */
  gate?: BaselineGate;
  /** Undefined if no baseline was saved. */
  readonly lastRun?: LastRun;
  #digests: Map<string, string>;
  #gateOutput: Set<string>;
  #isOpen = false;

  /** Reads the saved baseline. There may be none, unless the run knows that it `isTaken`. */
  constructor(private readonly parts: Parts, { isTaken }: { isTaken: boolean }) {
    const saved = this.lastRun = isTaken || parts.folder.has(BASELINE)
      ? readRunJson(parts.folder, { file: BASELINE, schema: savedBaselineSchema })
      : undefined;
    this.gate = saved?.gate;
    this.#digests = new Map(Object.entries(saved?.files ?? {}));
    this.#gateOutput = new Set(saved?.gate_output);
  }

  get paths(): string[] {
    return [...this.#digests.keys()];
  }

  has(path: string): boolean {
    return this.#digests.has(path);
  }

  /** A file's text as it was, or "" if there was none or it was too large to keep. */
  textOf(path: string): string {
    return this.parts.copies.textOf(this.#digests.get(path) ?? null);
  }

  isBlank(path: string): boolean {
    return this.parts.copies.has(this.#digests.get(path) ?? "") && !this.textOf(path).trim();
  }

  /** Whether the gate itself writes this file, as it may a log or a coverage report. */
  isGateOutput(path: string): boolean {
    return this.#gateOutput.has(path);
  }

  /** Counts these among the files that the gate writes. */
  addGateOutput(paths: string[]): void {
    for (const path of paths) this.#gateOutput.add(path);
  }

  /** Runs the gate by way of `ask`, notes what it wrote, and returns the project's files after it. */
  async measure(ask: () => Promise<BaselineGate>): Promise<string[]> {
    const { tree, protectedPaths } = this.parts;
    // A log may be written again with the same text. A file that is protected by name has to change.
    const stampOf = (path: string): unknown =>
      protectedPaths.isNamed(path)
        ? tree.digestOf(path)
        : statOf(`${tree.dir}/${path}`)?.mtime?.getTime();
    const stampsOf = (paths: string[]): Map<string, unknown> =>
      new Map(paths.map((path) => [path, stampOf(path)]));
    const before = stampsOf((await this.#list()).paths);
    const gate = await ask();
    await protectedPaths.findNew();
    const { paths } = await this.#list();
    for (const [path, stamp] of stampsOf([...before.keys(), ...paths])) {
      // A formatter in the gate may rewrite code, which does not make that code the gate's.
      const isProjects = before.has(path) && (isCode(path) || decidesTests(path));
      if (stamp !== before.get(path) && !isProjects) this.#gateOutput.add(path);
    }
    this.gate = gate;
    return paths;
  }

  /** Forgets everything, to be taken afresh. */
  clear(): void {
    [this.gate, this.#digests, this.#gateOutput] = [undefined, new Map(), new Set()];
  }

  /** Takes these files into the baseline as they are now, or as `versions` has them. */
  include(paths: string[], versions?: ReadonlyMap<string, string | null>): void {
    for (const path of paths) {
      const current = this.isGateOutput(path) ? null : this.digestNow(path);
      const digest = versions?.has(path) ? versions.get(path) : current;
      if (digest) this.parts.copies.keep(path, digest);
      if (digest) this.#digests.set(path, digest);
      else this.#digests.delete(path);
    }
  }

  digestNow(path: string): string | null {
    return this.parts.tree.digestOf(path, LARGEST_READ);
  }

  isUnchanged(path: string): boolean {
    return this.digestNow(path) === this.#digests.get(path);
  }

  /** The files that differ from the baseline, in order. */
  async changes(): Promise<Change[]> {
    const { paths, ignored } = await this.#list();
    return [...new Set([...this.#digests.keys(), ...paths])]
      .filter((path) => !this.isGateOutput(path))
      .flatMap((path) => {
        const [was, now] = [this.#digests.get(path) ?? null, this.digestNow(path)];
        return was === now ? [] : { path, was, now, isIgnored: ignored.has(path) };
      })
      .sort((a, b) => a.path < b.path ? -1 : 1);
  }

  read(change: Change): Edit {
    const { copies, tree } = this.parts;
    const { path, was, now } = change;
    const isReadable = now !== null && isContent(now);
    const isWhole = (!was || copies.has(was)) && (!now || isReadable);
    const after = isReadable ? tree.textOf(path) : "";
    return { ...change, before: this.textOf(path), after, isWhole };
  }

  /** Saves it, once it is up to date. From here on, every change is the agent's. */
  open(): void {
    this.#save();
    this.parts.copies.keepOnly(new Set(this.#digests.values()));
    this.#isOpen = true;
  }

  /** Notes how a run leaves the project, so that a person's changes can be told apart. Returns that. */
  async close({ isDone }: { isDone: boolean }): Promise<Change[] | undefined> {
    if (!this.#isOpen) return;
    const changes = await this.changes();
    for (const { path, now } of changes) if (now) this.parts.copies.keep(path, now);
    this.#save({ changes, isDone });
    return changes;
  }

  #save(end?: { changes: Change[]; isDone: boolean }): void {
    const saved: z.output<typeof savedBaselineSchema> = {
      gate: this.gate!,
      files: Object.fromEntries(this.#digests),
      gate_output: [...this.#gateOutput],
      files_at_exit: end
        ? Object.fromEntries(end.changes.map(({ path, now }) => [path, now]))
        : null,
      is_done: end?.isDone ?? false,
    };
    this.parts.folder.write(BASELINE, `${JSON.stringify(saved)}\n`);
  }

  async #list(): ReturnType<typeof projectFiles> {
    const { tree, repository, protectedPaths } = this.parts;
    const { paths, ignored } = await projectFiles(tree, repository);
    const others = protectedPaths.found.difference(new Set(paths));
    return { paths: [...paths, ...others], ignored: ignored.union(others) };
  }
}
