// Taking snapshots. A private index remembers each file, so that git reads only those that were touched.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { isPermitted, realPathOf, stampOf, statOf } from "../files/stat.ts";
import { asInput, entriesOf } from "./ask_git.ts";
import {
  BORROWS_NOTHING,
  escaped,
  nameOf,
  pathOf,
  SnapshotStore,
  type Versions,
} from "./snapshot_store.ts";

/** A larger file is not read. Its version is made from its stamp. */
export const LARGEST_KEPT = 1024 * 1024;

/** A file's time may be this much behind the clock. */
const CLOCK_TICK_MS = 20;

/** What a snapshot is to hold. */
interface Wanted {
  files: string[];
  /** Those of them that no commit has as they are. Git may drop their content, so it is not borrowed. */
  uncommitted?: ReadonlySet<string>;
  /** Other paths, each with a text that stands for its content. */
  marks?: Map<string, string>;
}

/** How a file gets into the index. Git would add a link itself, and nothing that is beyond one. */
type Way = "borrowed" | "copied" | "through a link";

/** The snapshots of one folder, for the one process that takes them. */
export class Snapshots extends SnapshotStore {
  /** The names in the index, and their tree. */
  #indexed?: { names: Set<string>; tree: string };

  /** The tree of some files, as they are now. Git looks at its index while they are being listed. */
  async take(listing: Wanted | Promise<Wanted>): Promise<string> {
    const began = Date.now() - CLOCK_TICK_MS;
    const [wanted, touched] = await Promise.all([
      listing,
      this.#indexed ? this.text(["diff-files", "--name-only", "-z"]) : "",
    ]);
    // Git fails if a file changes as it is read. Whichever are being written then get only a stamp.
    return await this.#update(wanted, { touched: new Set(entriesOf(touched)) })
      .catch(() => this.#update(wanted, { busyAfter: began }));
  }

  /** After a failure, the index is begun afresh. */
  async #update(
    { files, uncommitted, marks = new Map() }: Wanted,
    { touched = new Set(), busyAfter = Infinity }: { touched?: Set<string>; busyAfter?: number },
  ): Promise<string> {
    const last = this.#indexed;
    this.#indexed = undefined;
    if (!last) this.#startIndex();
    const indexed = last?.names ?? new Set<string>();
    const names = new Set(files.map(nameOf));

    const versions: Versions = new Map([...indexed.difference(names)].map((name) => [name, null]));
    for (const [path, mark] of marks) versions.set(escaped(path), this.versionOfStamp(mark));
    const ways: Record<Way, string[]> = { "borrowed": [], "copied": [], "through a link": [] };
    const dir = realPathOf(this.dir);
    for (const name of names.difference(indexed.difference(touched))) {
      const [path, file] = [pathOf(name), join(dir, pathOf(name))];
      const stat = statOf(file);
      if (!stat?.isFile) versions.set(name, null);
      else if (
        stat.size > LARGEST_KEPT || Number(stat.mtime) > busyAfter || !isPermitted(file, "read")
      ) {
        versions.set(name, this.versionOfStamp(stampOf(stat)));
      } else if (name !== path || realPathOf(file) !== file) ways["through a link"].push(path);
      else ways[uncommitted?.has(path) ? "copied" : "borrowed"].push(path);
    }
    await this.#add(ways, versions);

    const isSame = versions.size + ways.borrowed.length + ways.copied.length === 0;
    const tree = last && isSame ? last.tree : await this.writeTree();
    const present = [...names.union(versions)].filter((name) => versions.get(name) !== null);
    this.#indexed = { names: new Set(present), tree };
    return tree;
  }

  async #add(ways: Record<Way, string[]>, versions: Versions): Promise<void> {
    const added = await this.addFiles(ways["through a link"]);
    for (const [at, path] of ways["through a link"].entries()) {
      versions.set(nameOf(path), added[at]!);
    }
    await this.setEntries([...versions]);
    for (const [paths, env] of [[ways.borrowed, {}], [ways.copied, BORROWS_NOTHING]] as const) {
      const args = ["update-index", "--add", "--replace", "-z", "--stdin"];
      if (paths.length > 0) await this.text(args, { input: asInput(paths), env });
    }
  }

  /** An index that an earlier start left may be locked, or name content that is gone. */
  #startIndex(): void {
    this.layOut();
    for (const name of ["index", "index.lock"]) {
      rmSync(join(this.options.store, name), { force: true });
    }
  }
}
