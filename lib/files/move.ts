import { cpSync } from "node:fs";
import { dirname } from "node:path";
import { changeDisk, UNFINISHED } from "./write_text.ts";

/** Moves a file, a link or a folder, and makes the folder that it goes into. */
export function move(from: string, to: string): void {
  changeDisk(to, () => {
    Deno.mkdirSync(dirname(to), { recursive: true });
    if (Deno.lstatSync(from).dev === Deno.statSync(dirname(to)).dev) {
      return Deno.renameSync(from, to);
    }
    // A folder may be a volume of its own, and nothing can be renamed from one to another.
    cpSync(from, to + UNFINISHED, { recursive: true, verbatimSymlinks: true });
    Deno.renameSync(to + UNFINISHED, to);
    Deno.removeSync(from, { recursive: true });
  });
}
