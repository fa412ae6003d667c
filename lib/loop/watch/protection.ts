import { join, relative, resolve } from "node:path";
import { exists } from "../../files/exists.ts";
import { ignoredAmong } from "../../files/git.ts";
import { formatJson, jsonIn } from "../../files/json.ts";
import * as z from "../../files/zod.ts";
import { PROTECTED, scriptCopyPath, VENDORED } from "../../loop_script/paths.ts";
import { bothEnds } from "../../text/excerpt.ts";
import { digestOf } from "../../text/fingerprint.ts";
import type { RunFiles } from "../state/run_files.ts";
import { Digests, filesUnder } from "./digests.ts";

const listSchema = z.record(z.string(), z.string().nullable());

type Listed = z.output<typeof listSchema>;

/** Compares the script, the vendored engine and `PROTECTED_PATHS` with how they were at the start. */
export class Protection {
  readonly #digests: Digests;
  readonly #seen = new Set<string>();
  #patterns: string[] = [];
  #expected: Listed;

  /** Until `begin`, it compares the files that the last run left on record. */
  constructor(private readonly files: RunFiles) {
    this.#digests = new Digests(files.dir);
    this.#expected = jsonIn(files.read(PROTECTED), listSchema) ?? {};
  }

  /** Takes the files as they are now. Returns the patterns that match nothing. */
  async begin(script: { name: string; source: string }, patterns: string[]): Promise<string[]> {
    this.#patterns = [VENDORED, ...patterns];
    this.#seen.add(script.name);
    const found = (await this.newFiles()).map((path) => [path, this.#digests.of(path)]);
    this.#expected = Object.fromEntries([[script.name, digestOf(script.source)], ...found]);
    // The list is on disk for the whole run, so that not even a power cut hides a change.
    this.files.write(PROTECTED, formatJson(this.#expected));
    const matches = await Promise.all(patterns.map((pattern) => this.#matches(pattern)));
    return patterns.filter((_, index) => matches[index]!.length === 0);
  }

  /** What differs, for a person, with what they can do about it. Empty if nothing does. */
  changes(): string {
    const lines = Object.entries(this.#changed()).map(([path, digest]) => {
      const copy = scriptCopyPath(digest ?? "");
      const kept = exists(join(this.files.dir, copy)) ? `. A copy from before is ${copy}` : "";
      return `${path} was ${this.#digests.of(path) ? "changed" : "deleted"}${kept}`;
    });
    if (lines.length === 0) return "";
    return `${bothEnds(lines.join("\n"), 1500)}\nUndo that, or start with LOOP_ACCEPT_CHANGES=1.`;
  }

  /** The files that the patterns match now, and did not when they were last looked at. */
  async newFiles(): Promise<string[]> {
    const fresh: string[] = [];
    for (const pattern of this.#patterns) {
      const found = (await this.#matches(pattern)).flatMap((root) =>
        filesUnder(this.files.dir, root)
      )
        .filter((path) => !this.#seen.has(path) && this.#seen.add(path));
      if (found.length === 0) continue;
      const ignored = await ignoredAmong(this.files.dir, [pattern, ...found]);
      // What is protected by its own name stays so, even if git ignores it.
      for (const path of found) if (ignored.has(pattern) || !ignored.has(path)) fresh.push(path);
    }
    return fresh.sort();
  }

  /** Leaves only the files that differ on record, so that edits between runs are free. */
  keepOnlyChanged(): void {
    const changed = this.#changed();
    if (Object.keys(changed).length > 0) this.files.write(PROTECTED, formatJson(changed));
    else this.files.remove(PROTECTED);
  }

  #changed(): Listed {
    const entries = Object.entries(this.#expected);
    return Object.fromEntries(
      entries.filter(([path, digest]) => this.#digests.of(path) !== digest),
    );
  }

  async #matches(pattern: string): Promise<string[]> {
    const { dir } = this.files;
    const isLiteral = pattern !== "" && exists(resolve(dir, pattern));
    if (!isLiteral && !/[*?[{]/.test(pattern)) return [];
    // node:fs is slow to load, and most lists have no glob.
    const options = { cwd: dir, followSymlinks: true };
    const paths = isLiteral ? [pattern] : (await import("node:fs")).globSync(pattern, options);
    return paths.map((path) => relative(dir, resolve(dir, path)) || ".");
  }
}
