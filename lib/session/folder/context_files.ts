// `--context` files are copied into the session. It then travels whole, does not go stale when the
// project moves on, and cannot be made to read a file from anywhere else.
import { Buffer } from "node:buffer";
import { basename, dirname, join, relative, resolve } from "node:path";
import { InputError } from "../../errors.ts";
import { exists, isFolder, isWithin } from "../../files/exists.ts";
import { list, text } from "../../files/fields.ts";
import { inMebibytes, LIMITS } from "../../files/limits.ts";
import { readText } from "../../files/read_text.ts";
import { shownPath } from "../../files/shown_path.ts";
import type * as z from "../../files/zod.ts";
import { ignoredAmong, textFilesIn } from "../../git/repository.ts";
import { secretFinderFor } from "../../secrets/find_secrets.ts";
import { isEnvFile } from "../../secrets/recognise.ts";
import {
  isPrivate,
  noteFor,
  noteNameFor,
  NOTES_TRACKED,
  privateFiles,
  reveal,
} from "./private_context.ts";
import type { SessionFiles } from "./session_files.ts";

/** Names of files in the session's `context/` folder. */
export const contextNames: z.ZodType<string[]> = list(
  text().refine(
    (name) => !/[/\\]/.test(name) && name !== "..",
    "must be the name of a file in the session's context folder, not a path",
  ),
);

/** The `context` setting. */
export const contextSetting: z.ZodType<string[]> = contextNames.default([]);

/** A file for the prompts. */
export interface ContextFile {
  name: string;
  text: string;
  /** The real text of a file that must stay out of git. `text` is then a note of where it is kept. */
  privateText?: string;
}

/** Reads the files and folders that a person named, relative to the project folder. */
export function readContextFiles(
  dir: string,
  paths: readonly string[] = [],
): Promise<ContextFile[]> {
  const find = secretFinderFor(dir);
  return Promise.all([...new Set(paths.map((path) => resolve(dir, path)))].map(async (path) => {
    const name = basename(path).replace(/[^\p{L}\p{N}_.-]/gu, "-") +
      (isFolder(path) ? FOLDER_SUFFIX : "");
    const { text, isIgnored } = isFolder(path)
      ? await readFolder(path, { dir })
      : { text: readText(path, { limit: LIMITS.context }), isIgnored: false };
    return isIgnored || await isPrivate(path, { dir, text, find })
      ? { name, text: noteFor(text), privateText: text }
      : { name, text };
  }));
}

/** The files in `context` whose text no file in `held` has. */
export function newContext(context: ContextFile[], held: ContextFile[]): ContextFile[] {
  return context.filter(({ text }) => !held.some((file) => file.text === text));
}

/** The `context` setting and the session files for these, under names that are not yet `used`. */
export function copyContext(
  context: ContextFile[],
  used: readonly string[] = [],
): { names: string[]; files: Record<string, string> } {
  const names: string[] = [];
  const files: Record<string, string> = {};
  for (const { name: given, text, privateText } of context) {
    const wanted = privateText === undefined ? given : noteNameFor(given);
    let name = wanted;
    const taken = (): boolean =>
      [...used, ...names].some((other) => other.toLowerCase() === name.toLowerCase());
    for (let count = 2; taken(); count++) name = `${count}-${wanted}`;
    names.push(name);
    if (privateText !== undefined) Object.assign(files, privateFiles(privateText), NOTES_TRACKED);
    files[`context/${name}`] = text;
  }
  return { names, files };
}

/** The copies that a session holds under these names. */
export function savedContext(files: SessionFiles, names: readonly string[]): ContextFile[] {
  return names.map((name) => ({ name, text: files.read(`context/${name}`, LIMITS.context) }));
}

/** A session's context files, each private one with its real text if this clone has that. */
export function revealedContext(files: SessionFiles, names: readonly string[]): ContextFile[] {
  return savedContext(files, names).map((file) => {
    const { held: [held], lacking } = reveal(file.text, files);
    const isNote = file.name.endsWith(".note") && (held || lacking.length > 0);
    return isNote ? { ...file, privateText: held?.text ?? "" } : file;
  });
}

/** Context files, as a prompt holds them. */
export function contextText(context: ContextFile[]): string {
  return context.map(({ name, text }) => `<file name="${name}">\n${text.trimEnd()}\n</file>`).join(
    "\n\n",
  );
}

// A folder that is given as --context is kept as one text, with a line before each of its files. Copies
// of the files themselves would be picked up by the project's compiler and test runner.

/** Ends the name of a context file that holds a whole folder. */
const FOLDER_SUFFIX = ".folder";

/**
 * The text files of a folder, less any .env and the sessions of `dir`. What git ignores is left out too,
 * unless that is all of it.
 */
async function readFolder(
  folder: string,
  { dir }: { dir: string },
): Promise<{ text: string; isIgnored: boolean }> {
  const refusal = (why: string): InputError =>
    new InputError(`Cannot use ${shownPath(folder)} as context: ${why}`);
  const shared = await unignoredIn(folder);
  const isIgnored = shared.length === 0;
  const paths = (isIgnored ? await textFilesIn(folder, { withIgnored: true }) : shared)
    .map((name) => join(folder, name))
    .filter((path) => !isEnvFile(path))
    .filter((path) =>
      !isWithin(path, join(dir, "sessions")) || isWithin(folder, join(dir, "sessions"))
    );
  if (paths.length === 0) throw refusal("git finds no text file in it.");

  let size = 0;
  const parts = paths.map((path) => {
    const name = isWithin(path, dir)
      ? relative(dir, path)
      : join(basename(folder), relative(folder, path));
    const part = `==> ${name} <==\n${readText(path, { limit: LIMITS.context }).trimEnd()}\n\n`;
    size += Buffer.byteLength(part);
    if (size <= LIMITS.context) return part;
    throw refusal(`its text is over ${inMebibytes(LIMITS.context)}. Name a part of it.`);
  });
  return { text: parts.join(""), isIgnored };
}

/** A repository inside the folder has rules of its own, which are not all in a .gitignore. */
async function unignoredIn(folder: string): Promise<string[]> {
  const names = await textFilesIn(folder);
  const inner = new Set(names.map(dirname));
  for (const name of inner) inner.add(dirname(name));
  const ignored = new Set<string>();
  for (const top of inner) {
    if (top === "." || !exists(join(folder, top, ".git"))) continue;
    const own = names.filter((name) => isWithin(name, top)).map((name) => relative(top, name));
    for (const name of await ignoredAmong(join(folder, top), own)) ignored.add(join(top, name));
  }
  return names.filter((name) => !ignored.has(name));
}

/** The files that a context file stands for: those of a folder, or else itself. */
export function filesIn(file: { name: string; text: string }): { name: string; text: string }[] {
  if (!file.name.replace(/\.note$/, "").endsWith(FOLDER_SUFFIX)) return [file];
  const parts = [...file.text.matchAll(/^==> (.+) <==\n([^]*?)\n?(?=^==> .+ <==$|(?![^]))/gm)];
  return [...parts.map(([, name, text]) => ({ name: name!, text: text! })), file];
}
