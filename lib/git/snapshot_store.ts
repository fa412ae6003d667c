// A snapshot is a git tree of some files, byte for byte as a program reads them. Snapshots are kept in
// a private git folder, which borrows whatever content the project's repository has already.
import { join, resolve } from "node:path";
import { exists } from "../files/exists.ts";
import { statOf } from "../files/stat.ts";
import { tempFolder } from "../files/temp_folder.ts";
import { digestOf } from "../text/fingerprint.ts";
import { asInput, askGit, type GitAnswer, quoted, succeeded } from "./ask_git.ts";
import { formatSettings, hashSettings, layOutGitDir } from "./git_dir.ts";
import type { Repository } from "./repository.ts";

/** One version of a file: its mode and its id, as git has them. */
export type Version = string;

/** By path, the version that a file is to have, or null for no file at all. */
export type Versions = Map<string, Version | null>;

/** A file that differs between two snapshots. A version is null where there is no file. */
export interface Change {
  path: string;
  was: Version | null;
  now: Version | null;
}

/** The id of a file that is known only by its stamp starts so. */
const STAMP_ID = "0".repeat(12);

/** Git takes no path that has `..` or `.git` in it, so such a one is encoded, and put in this folder. */
const ESCAPED = ".riffloop-escaped/";
const UNFIT = /(^|\/)\.(\.|git)(\/|$)/i;

const SETTINGS = [
  ...["bare=false", "fileMode=true", "trustCtime=true", "checkStat=default", "ignoreStat=false"],
  ...["fsmonitor=", "splitIndex=false", "sparseCheckout=false", "protectNTFS=false"],
  "hooksPath=/dev/null",
].flatMap((setting) => ["-c", `core.${setting}`]);
const NO_CONVERSION = "* -text -ident -filter -working-tree-encoding\n";

/** The environment of a command that is to write all of its objects into the private folder. */
export const BORROWS_NOTHING = { GIT_ALTERNATE_OBJECT_DIRECTORIES: "" };

/** Whether a version stands for a file that was too large to read, or could not be read. */
export function isStamp(version: Version): boolean {
  return version.includes(` ${STAMP_ID}`);
}

/** The changes of content in what `git diff-tree -r -z` has printed. */
export function changesIn(listed: string): Change[] {
  const versionOf = (mode = "", id = ""): Version | null => +mode ? `${mode} ${id}` : null;
  return [...listed.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w\0([^\0]+)/g)]
    .filter(([, , , oldId, newId]) => oldId !== newId)
    .map(([, oldMode, newMode, oldId, newId, path]) => (
      { path: path!, was: versionOf(oldMode, oldId), now: versionOf(newMode, newId) }
    ));
}

interface StoreOptions {
  /** The private git folder. */
  store: string;
  repository?: Pick<Repository, "commonDir" | "objectFormat">;
  baseEnv?: Record<string, string>;
}

/** The snapshots of one folder. Every path is from there. */
export class SnapshotStore {
  readonly #env: Record<string, string>;
  readonly #idLength: number;

  constructor(protected readonly dir: string, protected readonly options: StoreOptions) {
    const { store, repository, baseEnv = Deno.env.toObject() } = options;
    const borrowed = repository ? quoted(join(repository.commonDir, "objects")) : "";
    this.#idLength = repository?.objectFormat === "sha256" ? 64 : 40;
    this.#env = {
      ...baseEnv,
      // A person's settings may define hooks.
      GIT_CONFIG_GLOBAL: "/dev/null",
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_DIR: store,
      GIT_WORK_TREE: dir,
      GIT_INDEX_FILE: join(store, "index"),
      GIT_ALTERNATE_OBJECT_DIRECTORIES: borrowed,
    };
  }

  /** The files whose content differs between two trees, in order. */
  async diff(from: string, to: string): Promise<Change[]> {
    if (from === to) return [];
    const listed = await this.text(["diff-tree", "-r", "-z", "--no-renames", from, to]);
    return changesIn(listed).map((change) => ({ ...change, path: pathOf(change.path) }));
  }

  /** Every file in a tree. */
  async filesIn(tree: string): Promise<Map<string, Version>> {
    const listed = await this.text(["ls-tree", "-r", "-z", tree]);
    const entries = listed.matchAll(/(\d+) blob (\w+)\t([^\0]+)/g);
    return new Map(entries.map(([, mode, id, name]) => [pathOf(name!), `${mode} ${id}`]));
  }

  /** The content of each of `versions` that git has. */
  async read(versions: Iterable<Version | null>): Promise<Map<Version | null, Uint8Array>> {
    const kept = [...new Set(versions)].filter((it) => it !== null).filter((it) => !isStamp(it));
    const contents = new Map<Version, Uint8Array>();
    if (kept.length === 0) return contents;
    const input = kept.map((version) => `${version.split(" ")[1]}\n`).join("");
    let { bytes } = await this.#git(["cat-file", "--batch=%(objectsize)"], { input });
    for (const version of kept) {
      const start = bytes.indexOf(10) + 1;
      const size = Number(new TextDecoder().decode(bytes.subarray(0, start)));
      // For one that is missing, there is a line that says so in place of its size.
      if (size >= 0) contents.set(version, bytes.subarray(start, start + size));
      bytes = bytes.subarray(size >= 0 ? start + size + 1 : start);
    }
    return contents;
  }

  /** The same, as text. */
  async readTexts(versions: Iterable<Version | null>): Promise<Map<Version | null, string>> {
    const contents = await this.read(versions);
    const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
    return new Map(contents.entries().map(([version, bytes]) => [version, decoder.decode(bytes)]));
  }

  /** Keeps a text as a version of a file, with the mode of the version `like`. */
  async addText(input: string, like?: Version | null): Promise<Version> {
    const id = await this.text(["hash-object", "-w", "--stdin"], { input });
    return `${like?.split(" ")[0] ?? 100644} ${id}`;
  }

  /** Keeps the content of some files, which may be anywhere. */
  async addFiles(paths: string[]): Promise<Version[]> {
    if (paths.length === 0) return [];
    this.layOut();
    const input = paths.map((path) => `${quoted(path)}\n`).join("");
    const ids = await this.text(["hash-object", "-w", "--no-filters", "--stdin-paths"], { input });
    const isExecutable = (path: string): number => statOf(resolve(this.dir, path))!.mode! & 0o100;
    return ids.split("\n").map((id, at) => `${isExecutable(paths[at]!) ? 100755 : 100644} ${id}`);
  }

  /** The version of a file that is known only by its stamp. */
  versionOfStamp(stamp: string): Version {
    return `100644 ${(STAMP_ID + digestOf(stamp)).slice(0, this.#idLength)}`;
  }

  /** A tree like `base`, or like an empty one, but with these versions. */
  async compose(versions: Versions, base = "--empty"): Promise<string> {
    this.layOut();
    using folder = tempFolder();
    const env = { GIT_INDEX_FILE: join(folder.path, "index") };
    await this.#git(["read-tree", base], { env });
    await this.setEntries([...versions].map(([path, version]) => [nameOf(path), version]), env);
    return await this.writeTree(env);
  }

  /** Deletes all content that is not in one of these trees, or in the latest. */
  async keepOnly(trees: string[]): Promise<void> {
    await this.#git(["prune", "--expire=now", ...trees]);
  }

  /** Sets entries of an index, by their names. */
  protected async setEntries(
    entries: [string, Version | null][],
    env?: Record<string, string>,
  ): Promise<void> {
    const none = `0 ${"0".repeat(this.#idLength)}`;
    const input = asInput(entries.map(([name, version]) => `${version ?? none}\t${name}`));
    if (input) await this.#git(["update-index", "-z", "--index-info"], { input, env });
  }

  /** No tree is borrowed, since the project's repository may one day drop it. */
  protected writeTree(env?: Record<string, string>): Promise<string> {
    return this.text(["write-tree", "--missing-ok"], { env: { ...env, ...BORROWS_NOTHING } });
  }

  protected layOut(): void {
    const { store, repository } = this.options;
    if (exists(join(store, "HEAD"))) return;
    layOutGitDir(store, {
      "config": formatSettings(hashSettings(repository?.objectFormat)),
      "info/attributes": NO_CONVERSION,
      "HEAD": "ref: refs/heads/none\n",
    });
  }

  protected async text(args: string[], options?: AskOptions): Promise<string> {
    return (await this.#git(args, options)).stdout.replace(/\n$/, "");
  }

  async #git(args: string[], { input, env }: AskOptions = {}): Promise<GitAnswer> {
    const answer = await askGit(this.dir, [...SETTINGS, ...args], {
      input,
      env: { ...this.#env, ...env },
    });
    return succeeded(answer, { args, dir: this.options.store });
  }
}

type AskOptions = Parameters<typeof askGit>[2];

/** What a file is called in a tree. */
export function nameOf(path: string): string {
  return UNFIT.test(path) ? escaped(path) : path;
}

export function escaped(path: string): string {
  return `${ESCAPED}_${encodeURIComponent(path)}`;
}

export function pathOf(name: string): string {
  return name.startsWith(ESCAPED) ? decodeURIComponent(name.slice(ESCAPED.length + 1)) : name;
}
