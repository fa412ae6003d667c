// A person's notes wait in output/NOTES.md until a call has been given them. A standing note is then
// kept in the state, and given to every later call too.
import { dirname, join } from "node:path";
import { changeDisk } from "../../files/write_text.ts";
import { NOTES } from "../../loop_script/paths.ts";

const LABEL = "Standing note: ";
const STANDING = new RegExp(`^${LABEL}(.*(?:\\n {2}.*)*)`, "gim");

/** Adds a standing note to those in `dir`, whether or not a loop is running there. */
export function addStandingNote(dir: string, text: string): void {
  const file = join(dir, NOTES);
  const note = `\n${LABEL}${text.trim().replace(/\r?\n/g, "\n  ")}\n`;
  changeDisk(file, () => {
    using _held = holdNotes(dir);
    Deno.writeTextFileSync(file, note, { append: true });
  });
}

/** The standing notes in the text of NOTES.md. */
export function standingNotesIn(notes: string): string[] {
  return [...notes.replaceAll("\r", "").matchAll(STANDING)]
    .map(([, text]) => text!.replaceAll("\n  ", "\n"));
}

/** Keeps others from changing the notes in `dir`, so that none is lost between a read and a write. */
export function holdNotes(dir: string): Disposable {
  const path = dirname(join(dir, NOTES));
  Deno.mkdirSync(path, { recursive: true });
  const folder = Deno.openSync(path);
  folder.lockSync(true);
  return folder;
}
