// A person steers a run with two files: NOTES.md, which waits until a call has been given it, and STOP.
// A standing note is then kept in the state, and given to every later call too.
import { existsSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { exists } from "../../files/exists.ts";
import { changeDisk, writeText } from "../../files/write_text.ts";
import { trackedFiles } from "../../git/repository.ts";
import { NOTES, STOP } from "../../loop_script/paths.ts";
import { runningLoop } from "../../loop_script/running_loop.ts";
import type { HandOff } from "./hand_off.ts";
import { holdFolder, type RunFiles, textAt } from "./run_folder.ts";

const LABEL = "Standing note: ";
const STANDING = new RegExp(`^${LABEL}(.*(?:\\n {2}.*)*)`, "gim");

/** What one NOTES.md held when it was read. */
export interface Notes {
  path: string;
  text: string;
}

/** A STOP for one of several runs, which stops them all. */
export class SharedStop {
  readonly #inboxes = new Set<Inbox>();
  #isAsked = false;

  /** Once it is true it stays so, though the file is removed. */
  get isAsked(): boolean {
    return this.#isAsked ||= this.#inboxes.values().some((inbox) => inbox.hasStop);
  }

  watch(inbox: Inbox): void {
    this.#inboxes.add(inbox);
  }

  /** Takes a last look at the inbox of a run that is ending. */
  unwatch(inbox: Inbox): void {
    this.#isAsked ||= inbox.hasStop;
    this.#inboxes.delete(inbox);
  }
}

/**
 * The places where those files may be. `loop note` and `loop stop` write to the run's folder, out of
 * the agent's way. A person writes to output/, in the run's workspace or in their checkout.
 */
export class Inbox {
  private constructor(
    private readonly run: RunFiles,
    private readonly folders: { workspace: string; checkout: string },
    /** Those of the two that git tracks. They are the project's own, and say nothing to the loop. */
    readonly tracked: string[],
    private readonly stop: SharedStop,
  ) {
    stop.watch(this);
  }

  static async open(
    run: RunFiles,
    { stop = new SharedStop(), ...folders }: {
      workspace: string;
      checkout: string;
      stop?: SharedStop;
    },
  ): Promise<Inbox> {
    const tracked = await Promise.all(Object.values(folders).map(trackedSteeringIn));
    return new Inbox(run, folders, [...new Set(tracked.flat())], stop);
  }

  get hasStop(): boolean {
    return this.#find(STOP).length > 0;
  }

  get isAskedToStop(): boolean {
    return this.stop.isAsked;
  }

  /** Removes any STOP, as the run ends. */
  dropStop(): void {
    this.stop.unwatch(this);
    for (const path of this.#find(STOP)) changeDisk(path, () => rmSync(path, { force: true }));
  }

  /** The notes that no call has been given. */
  waiting(): Notes[] {
    return this.#find(NOTES).map((path) => ({ path, text: textAt(path) }))
      .filter(({ text }) => text.trim());
  }

  /** Removes notes that a call has been given. Any that were added since stay. */
  clear(delivered: Notes[]): void {
    for (const { path, text } of delivered.filter(({ path }) => exists(path))) {
      using _held = holdFolder(dirname(path));
      const now = textAt(path);
      if (now.startsWith(text)) writeText(path, now.slice(text.length));
    }
  }

  #find(file: string): string[] {
    const { workspace, checkout } = this.folders;
    if (this.tracked.includes(file)) return [this.run.path(file)].filter(existsSync);
    const own = [this.run.path(file), join(workspace, file)].filter(existsSync);
    const theirs = join(checkout, file);
    // A loop that is running in the checkout, as this one may be, takes those for itself.
    return existsSync(theirs) && !runningLoop(checkout) ? [...own, theirs] : own;
  }
}

/** Those of output/NOTES.md and output/STOP that git tracks in `dir`. */
export async function trackedSteeringIn(dir: string): Promise<string[]> {
  const present = [NOTES, STOP].filter((file) => exists(join(dir, file)));
  return present.length > 0 ? await trackedFiles(dir, ...present) : [];
}

/** Moves the notes that a person has written in a workspace's output/ into the folder of its run. */
export async function putNotesAway({ dir, folder }: HandOff): Promise<void> {
  const notes = textAt(join(dir, NOTES));
  if (!notes || (await trackedSteeringIn(dir)).includes(NOTES)) return;
  appendNotes(folder.path(NOTES), notes);
  rmSync(join(dir, NOTES));
}

/** Adds a standing note to the notes at `path`, whether or not a loop is running. */
export function addStandingNote(path: string, text: string): void {
  appendNotes(path, `\n${LABEL}${text.trim().replace(/\r?\n/g, "\n  ")}\n`);
}

/** Adds text to the notes at `path`. */
function appendNotes(path: string, text: string): void {
  changeDisk(path, () => {
    using _held = holdFolder(dirname(path));
    Deno.writeTextFileSync(path, text, { append: true });
  });
}

/** The notes in the text of NOTES.md: the standing ones, and all the rest as one more. */
export function eachNoteIn(notes: string): string[] {
  const rest = notes.replaceAll("\r", "").replace(STANDING, "").trim();
  return [...standingNotesIn(notes), rest].filter(Boolean);
}

/** The standing notes in the text of NOTES.md. */
export function standingNotesIn(notes: string): string[] {
  return [...notes.replaceAll("\r", "").matchAll(STANDING)]
    .map(([, text]) => text!.replaceAll("\n  ", "\n"));
}
