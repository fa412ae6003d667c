import { join } from "node:path";
import { exists } from "../files/exists.ts";
import { readText } from "../files/read_text.ts";
import { UNFINISHED, writeText } from "../files/write_text.ts";
import { RECORDS } from "./paths.ts";

/** What riffloop and loop.sh make that does not belong in git. */
export const OWN_IGNORES = ["output/", `${RECORDS}/`, `*${UNFINISHED}`];

/** Appends to `dir`'s .gitignore those of `lines` that it lacks, and returns them. */
export function addToGitignore(dir: string, lines: string[]): string[] {
  const text = gitignoreIn(dir);
  const missing = [...new Set(lines)].filter((line) => !hasLine(text, line));
  if (missing.length === 0) return [];
  const end = text.includes("\r\n") ? "\r\n" : "\n";
  const lastLine = text === "" || text.endsWith("\n") ? "" : end;
  writeText(join(dir, ".gitignore"), text + lastLine + missing.map((line) => line + end).join(""));
  return missing;
}

/** The .gitignore line for exactly one path. Without a slash it would match at any depth. */
export function literalIgnore(path: string): string {
  const line = path.replace(/[\\*?[]| $/g, "\\$&");
  return /^[^#!\s].*\/./.test(path) ? line : `/${line}`;
}

/** Whether `dir`'s .gitignore has a line for exactly this path. */
export function isListed(dir: string, path: string): boolean {
  return hasLine(gitignoreIn(dir), literalIgnore(path));
}

function gitignoreIn(dir: string): string {
  const file = join(dir, ".gitignore");
  return exists(file) ? readText(file, { verbatim: true }) : "";
}

/** Without its first or last slash, a line ignores at least as much. */
function hasLine(gitignore: string, line: string): boolean {
  const forms = [line, line.replace(/^\//, "")].flatMap((it) => [it, it.replace(/\/$/, "")]);
  return gitignore.split("\n").some((present) => forms.includes(present.trim()));
}
