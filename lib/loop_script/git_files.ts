// The lines that a loop needs in a project's .gitignore and .gitattributes.
import { basename, dirname, join } from "node:path";
import { readOptionalText } from "../files/read_text.ts";
import { UNFINISHED, writeText } from "../files/write_text.ts";
import { trackedFiles } from "../git/repository.ts";
import { OUTPUT, RECORDS, RUN_FILES } from "./paths.ts";

/**
 * What riffloop and its loop make that does not belong in git. If git tracks anything in output/,
 * that folder is the project's own, and only the loop's files in it are listed.
 */
export async function ownIgnores(dir: string): Promise<string[]> {
  const tracked = await trackedFiles(dir, OUTPUT);
  const output = tracked.length > 0
    ? RUN_FILES.filter((it) => !tracked.includes(it))
    : [`${OUTPUT}/`];
  return [...[...output, `${RECORDS}/`].map(literalIgnore), `*${UNFINISHED}`];
}

/** Appends to `dir`'s .gitignore those of `lines` that it lacks, and returns them. */
export function addToGitignore(dir: string, lines: string[]): string[] {
  return addLines(join(dir, ".gitignore"), lines);
}

/** Has git check a script out with LF line ends, as bash needs. Returns the line, if it is new. */
export function keepLineEnds(script: string): string[] {
  const pattern = literalIgnore(basename(script)).replace(/\s/g, "[[:space:]]");
  return addToGitattributes(dirname(script), [`${pattern} text eol=lf`]);
}

/** Appends to `dir`'s .gitattributes those of `lines` that it lacks, and returns them. */
export function addToGitattributes(dir: string, lines: string[]): string[] {
  return addLines(join(dir, ".gitattributes"), lines);
}

/** The .gitignore line for exactly one path. Without a slash it would match at any depth. */
export function literalIgnore(path: string): string {
  const line = path.replace(/[\\*?[]| $/g, "\\$&");
  return /^[^#!\s].*\/./.test(path) ? line : `/${line}`;
}

/** Whether `dir`'s .gitignore has a line for exactly this path. */
export function isListed(dir: string, path: string): boolean {
  return hasLine(textOf(join(dir, ".gitignore")), literalIgnore(path));
}

function addLines(file: string, lines: string[]): string[] {
  const text = textOf(file);
  const missing = [...new Set(lines)].filter((line) => !hasLine(text, line));
  if (missing.length === 0) return [];
  const end = text.includes("\r\n") ? "\r\n" : "\n";
  const lastLine = text === "" || text.endsWith("\n") ? "" : end;
  writeText(file, text + lastLine + missing.map((line) => line + end).join(""));
  return missing;
}

function textOf(file: string): string {
  return readOptionalText(file, { verbatim: true }) ?? "";
}

/** Without its first or last slash, a line matches at least as much. */
function hasLine(text: string, line: string): boolean {
  const forms = [line, line.replace(/^\//, "")].flatMap((it) => [it, it.replace(/\/$/, "")]);
  return text.split("\n").some((present) => forms.includes(present.trim()));
}
