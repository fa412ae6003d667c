// Protected files are compared by their content, and not through a snapshot, which has only a stamp
// of a large file. So touching one is no change.
import { join } from "node:path";
import { isInTests } from "../../../ecosystems/ecosystems.ts";
import { exists } from "../../../files/exists.ts";
import { realPathOf, statOf } from "../../../files/stat.ts";
import type { Version } from "../../../git/snapshot_store.ts";
import { bothEnds } from "../../../text/excerpt.ts";
import { digestOf } from "../../../text/fingerprint.ts";
import { Ending } from "../../run/ending.ts";
import type { ProjectFiles } from "../files/project_files.ts";
import { placeFile } from "../files/shelf.ts";
import type { InWorkspace } from "../workspace.ts";
import { ProtectedFiles } from "./protected_files.ts";
import type { ProtectedPaths } from "./protected_paths.ts";

/** Under `LOOP_RESTORE`, the run ends when files have been restored this many times. */
const MOST_RESTORES = 3;

const AFRESH = "That was in a lane, and did not reach the branch. Start again to redo the task.";
const TELL = "Tell the agent what to do instead, with `riffloop loop note`, and start again.";

/** What protection needs to know of the baseline. */
export interface BaselineFiles {
  has(path: string): boolean;
  isGateOutput(path: string): boolean;
}

interface ProtectionContext extends InWorkspace {
  protectedPaths: ProtectedPaths;
  baseline: BaselineFiles;
}

/** How a file was at the start: its mode and, if it is a symlink, where it leads. */
interface Original {
  version: Version;
  mode: number;
  link?: string;
}

/** Guards the script, the vendored engine and `PROTECTED_PATHS` in one workspace. */
export class Protection {
  readonly files: ProtectedFiles;
  /** Empty unless files are to be restored. */
  #originals = new Map<string, Original>();
  /** How many times that has been done. A run's lanes share the count. */
  readonly #restores: { count: number };

  /** `main` is given in a lane. */
  constructor(private readonly context: ProtectionContext, main?: Protection) {
    this.files = new ProtectedFiles(context.workspace.files.disk, context.handOff.folder);
    this.#restores = main ? main.#restores : { count: 0 };
  }

  /** Takes the protected files as they are now, less those that the agent made or the gate writes. */
  async begin(): Promise<void> {
    const { workspace: { files }, hooks, script, settings, protectedPaths, baseline } =
      this.context;
    const guarded = [...protectedPaths.found, ...protectedPaths.names]
      .filter((path) => baseline.has(path) || protectedPaths.isNamed(path))
      .filter((path) => !baseline.isGateOutput(path));
    const digests = new Map(guarded.map((path) => [path, files.disk.digestOf(path)]));
    const own = script.isCopy ? files.disk.digestOf(hooks.name) : digestOf(hooks.source);
    this.files.expect(digests.set(hooks.name, own));
    if (settings.LOOP_RESTORE) this.#originals = await originalsOf([...digests.keys()], files);
  }

  /**
   * Reports any new file among the protected ones, and ends the run if one of those has changed. Under
   * `LOOP_RESTORE` it puts them back instead, and returns what had happened to them.
   */
  async check(): Promise<string | undefined> {
    const { workspace, settings, state } = this.context;
    await this.#noteNewFiles();
    const changed = this.files.changed();
    if (changed.length === 0) return;
    const fates = bothEnds(changed.map((path) => this.files.fateOf(path)).join("\n"), 1500);
    const left = settings.LOOP_RESTORE ? await this.#restore(changed) : changed;
    if (left.length > 0) {
      const detail = workspace.kind === "lane" ? `${fates}\n${AFRESH}` : this.files.describe(left);
      throw new Ending("tampered", "Stopped: protected files changed.", detail);
    }

    const note = "These files are protected, so the loop has put them back. Reach the objective " +
      `without changing them, or the run will be stopped.\n${fates}`;
    state.update({ standing_notes: [...new Set([...state.now.standing_notes, note])] });
    if (++this.#restores.count < MOST_RESTORES) return note;
    const reason = `Stopped: protected files were changed ${MOST_RESTORES} times, and put back.`;
    throw new Ending("tampered", reason, `${fates}\n${TELL}`);
  }

  /** A new file that is protected by its name is a change. Any other is reported, unless it is a test. */
  async #noteNewFiles(): Promise<void> {
    const { protectedPaths, baseline, warn } = this.context;
    for (const path of await protectedPaths.findNew()) {
      if (baseline.isGateOutput(path) || this.files.has(path)) continue;
      const message = `New file among the protected paths: ${path}`;
      if (protectedPaths.isNamed(path)) this.files.expect(new Map([[path, null]]));
      else if (!isInTests(path)) warn({ kind: "new protected file", subject: path, message });
    }
  }

  /** Returns the files that still differ. What was there may be a hand edit, so it is kept. */
  async #restore(changed: string[]): Promise<string[]> {
    const { workspace: { files }, folder, warn } = this.context;
    const contents = await files.snapshots.read(
      changed.map((it) => this.#originals.get(it)?.version ?? null),
    );
    for (const path of changed) {
      const [fate, original, file] = [
        this.files.fateOf(path),
        this.#originals.get(path),
        join(files.dir, path),
      ];
      const content = original && contents.get(original.version);
      // Without a copy, as of a large file, the changed one is better than none.
      if (original && !content) continue;
      // A link that is intact stays, and the file that it leads to is restored.
      const target = original?.link === realPathOf(file) ? original.link : file;
      const kept = exists(target) && folder.rescue(target);
      if (content) placeFile(target, { content, mode: original.mode, folder });
      const message = `${fate}, and is put back.${kept ? ` The changed one is ${kept}` : ""}`;
      warn({ kind: "restored", message }, { atOnce: true });
    }
    return this.files.changed();
  }
}

async function originalsOf(paths: string[], files: ProjectFiles): Promise<Map<string, Original>> {
  const versions = await files.snapshots.filesIn((await files.snapshot(paths)).tree);
  return new Map(
    paths.filter((path) => versions.has(path)).map((path) => {
      const file = join(files.dir, path);
      const link = Deno.lstatSync(file).isSymlink ? realPathOf(file) : undefined;
      return [path, { version: versions.get(path)!, mode: statOf(file)!.mode!, link }];
    }),
  );
}
