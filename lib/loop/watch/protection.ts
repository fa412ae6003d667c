import { join } from "node:path";
import { exists } from "../../files/exists.ts";
import { formatJson } from "../../files/json.ts";
import * as z from "../../files/zod.ts";
import { PROTECTED, scriptCopyPath } from "../../loop_script/paths.ts";
import { bothEnds } from "../../text/excerpt.ts";
import { digestOf } from "../../text/fingerprint.ts";
import type { Baseline } from "../baseline/baseline.ts";
import type { Copies } from "../baseline/copies.ts";
import { readRunJson, type RunFolder } from "../run/run_folder.ts";
import type { ProtectedPaths } from "./patterns.ts";
import { realPathOf, statOf, type Tree } from "./tree.ts";

const listSchema = z.record(z.string(), z.string().nullable());

interface Start {
  script: { name: string; source: string };
  paths: ProtectedPaths;
  baseline: Pick<Baseline, "has" | "isGateOutput">;
  /** Where to keep each file's content, if it may have to be restored. */
  copies?: Copies;
}

/** Compares the script, the vendored engine and `PROTECTED_PATHS` with how they were at the start. */
export class Protection {
  /** Each file's digest, or null if it may not exist. */
  #expected: Map<string, string | null>;
  #start?: Start;
  /** For restoring: each file's mode and, if it is a symlink, where it leads. */
  readonly #shapes = new Map<string, { mode?: number | null; link?: string }>();

  /** Until `begin`, it compares the files that the last run left on record. */
  constructor(private readonly folder: RunFolder, private readonly tree: Tree) {
    const saved = folder.has(PROTECTED) &&
      readRunJson(folder, { file: PROTECTED, schema: listSchema });
    this.#expected = new Map(Object.entries(saved || {}));
  }

  /** Forgets what the last run left on record, and returns those files that differ from it. */
  release(): string[] {
    const changed = this.changed();
    this.#expected.clear();
    this.folder.remove(PROTECTED);
    return changed;
  }

  /** Records the protected files as they are now, less those that the agent made or the gate writes. */
  begin(start: Start): void {
    const { script, paths, baseline, copies } = this.#start = start;
    const guarded = [...paths.found, ...paths.names]
      .filter((path) =>
        (baseline.has(path) || paths.isNamed(path)) && !baseline.isGateOutput(path)
      );
    this.#expected = new Map(guarded.map((path) => [path, this.tree.digestOf(path)]));
    this.#expected.set(script.name, digestOf(script.source));
    // The list is on disk for the whole run, so that not even a power cut hides a change.
    this.#save([...this.#expected.keys()]);
    if (!copies) return;
    for (const [path, digest] of this.#expected) {
      if (!digest) continue;
      copies.keep(path, digest);
      const file = join(this.tree.dir, path);
      const link = Deno.lstatSync(file).isSymlink ? realPathOf(file) : undefined;
      this.#shapes.set(path, { mode: statOf(file)?.mode, link });
    }
  }

  /** The new files among the protected ones. One that is protected by its name is a change instead. */
  async newFiles(): Promise<string[]> {
    const { paths, baseline } = this.#start!;
    const fresh = (await paths.findNew()).filter((path) => !baseline.isGateOutput(path));
    for (const path of fresh) if (paths.isNamed(path)) this.#expected.set(path, null);
    return fresh.filter((path) => !this.#expected.has(path));
  }

  /** The protected files that differ. */
  changed(): string[] {
    const changed: string[] = [];
    this.#expected.forEach((digest, path) => {
      if (this.tree.digestOf(path) !== digest) changed.push(path);
    });
    return changed;
  }

  /** What has happened to a file that differs. */
  fateOf(path: string): string {
    const fate = this.tree.digestOf(path) ? "changed" : "deleted";
    return `${path} was ${this.#expected.get(path) ? fate : "created"}`;
  }

  /** What differs, for a person, with what they can do about it. */
  describe(changed: string[]): string {
    const lines = changed.map((path) => {
      const copy = scriptCopyPath(this.#expected.get(path) ?? "");
      const kept = this.folder.has(copy) ? `. A copy from before is ${copy}` : "";
      return this.fateOf(path) + kept;
    });
    return `${bothEnds(lines.join("\n"), 1500)}\nUndo that, or start with LOOP_ACCEPT_CHANGES=1.`;
  }

  /** Puts a file back as it was. What is there may be a hand edit, so it goes to the returned path. */
  restore(path: string): string | undefined {
    const [digest, file] = [this.#expected.get(path), join(this.tree.dir, path)];
    // A link that is intact stays, and the file that it leads to is restored.
    const { mode, link } = this.#shapes.get(path) ?? {};
    const target = link === realPathOf(file) ? link : file;
    const kept = exists(target) ? this.folder.rescue(target) : undefined;
    if (digest) this.#start!.copies!.place(digest, { file: target, mode });
    return kept;
  }

  /** Forgets the unchanged files, so that a person may edit them between runs. */
  keepOnlyChanged(): void {
    const changed = this.changed();
    if (changed.length > 0) this.#save(changed);
    else this.folder.remove(PROTECTED);
  }

  #save(paths: string[]): void {
    const entries = paths.map((path) => [path, this.#expected.get(path)]);
    this.folder.write(PROTECTED, formatJson(Object.fromEntries(entries)));
  }
}
