// docs/formats.md lists the files of a session that a person edits. These are the others:
//
//   report.HASH.md, merged.HASH.json, answers.HASH.yaml   a person's version, kept when it was rewritten
//   context/NAME.folder       a folder's text files, each under a line ==> PATH <==
//   context/NAME.note         stands for a file whose text is in sessions/.private/
//   calls/NAME.*.output.txt   what an engine printed, when no reply could be made of it
//   calls/NAME.correction.*   the second try, after an unusable reply
//   calls/replaced/           what --refresh, --retry or `riff undo` set aside; its cost still counts
//   calls/origins.json        riff: tells an edited round file from an untouched one
//   calls/ids.json            riff: the words that each id was given to, so that none is given to others
//   calls/picks.json          riff: picked ideas, in case their round is asked again
//   round-N/*.evidence.json   riff: the citations as they were found, with the date and the commit
//   turn-N/evidence.json      riff: a conclusion's citations
//   brief.md                  interview: what a model drafts the answers from
//   stage.json                interview: where the questions on a terminal were stopped
//   read-back.json            interview: the answers as last read from the script, or written to it
//   proposed.json             interview: the patch that awaits a yes
//   applying.json             interview: a patch that was begun and is not yet recorded
//   applied.json              interview: each patch that was made
import { basename, join } from "node:path";
import { exists, namesIn } from "../../files/exists.ts";
import { formatJson, readJson } from "../../files/json.ts";
import { move } from "../../files/move.ts";
import { readText } from "../../files/read_text.ts";
import { shownPath } from "../../files/shown_path.ts";
import { changeDisk, UNFINISHED, writeText } from "../../files/write_text.ts";
import type * as z from "../../files/zod.ts";
import { fingerprint } from "../../text/fingerprint.ts";

/** Where a session keeps what it no longer uses. */
export const REPLACED = "calls/replaced";

/** The files in one session's folder. Opened for reading, it ignores every write. */
export class SessionFiles {
  readonly #known = new Map<string, unknown>();

  constructor(readonly folder: string, private readonly writable: boolean) {}

  has(name: string): boolean {
    return exists(join(this.folder, name));
  }

  namesIn(subfolder: string): string[] {
    return namesIn(join(this.folder, subfolder));
  }

  /** The file as a message should name it. */
  shown(name: string): string {
    return shownPath(join(this.folder, name));
  }

  read(name: string, limit?: number): string {
    return readText(join(this.folder, name), { limit });
  }

  readJson<T>(name: string, schema: z.ZodType<T>): T | undefined {
    return this.has(name) ? readJson(join(this.folder, name), schema) : undefined;
  }

  /** As `readJson`, for a file that only riffloop writes, and that each turn of a replay needs. */
  readOnce<T>(name: string, schema: z.ZodType<T>): T | undefined {
    if (!this.#known.has(name)) this.#known.set(name, this.readJson(name, schema));
    return this.#known.get(name) as T | undefined;
  }

  /** A file that differs only in line ends or a BOM, as on a Windows checkout, is left as it is. */
  write(name: string, text: string): void {
    if (!this.writable) return;
    const path = join(this.folder, name);
    const old = changeDisk(path, () => exists(path) ? Deno.readTextFileSync(path) : undefined);
    if (old?.replace(/^\ufeff|\r(?=\n)/g, "") !== text) writeText(path, text);
  }

  writeJson(name: string, value: unknown): void {
    if (!this.writable) return;
    this.write(name, formatJson(value));
    if (this.#known.has(name)) this.#known.set(name, value);
  }

  /** Saves `text` beside the file that held it, before that is rewritten. Returns it as shown. */
  keep(name: string, text: string): string {
    const kept = name.replace(/\.\w+$/, `.${fingerprint(text).slice(0, 6)}$&`);
    this.write(kept, text);
    return this.shown(kept);
  }

  /** Throws if nothing can be written in `subfolder`, as on a full or read-only disk. */
  ensureWritable(subfolder: string): void {
    const folder = join(this.folder, subfolder);
    const probe = join(subfolder, `probe${UNFINISHED}`);
    changeDisk(folder, () => {
      try {
        Deno.mkdirSync(folder, { recursive: true });
        Deno.writeTextFileSync(join(this.folder, probe), "probe");
      } finally {
        this.remove(probe);
      }
    });
  }

  /** Moves a file or a folder to calls/replaced/, where nothing reads it and nothing is lost. */
  retire(name: string): void {
    if (!this.writable || !this.has(name)) return;
    for (let count = 1;; count++) {
      const kept = join(REPLACED, `${count}.${basename(name)}`);
      if (!this.has(kept)) return move(join(this.folder, name), join(this.folder, kept));
    }
  }

  remove(name: string): void {
    const path = join(this.folder, name);
    if (this.writable && exists(path)) changeDisk(path, () => Deno.removeSync(path));
  }
}
