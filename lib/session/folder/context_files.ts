// `--context` files are copied into the session. It then travels whole, does not go stale when the
// project moves on, and cannot be made to read a file from anywhere else.
import { basename, resolve } from "node:path";
import { isFolder } from "../../files/exists.ts";
import { list, text } from "../../files/fields.ts";
import { LIMITS } from "../../files/limits.ts";
import { readText } from "../../files/read_text.ts";
import type * as z from "../../files/zod.ts";
import { secretFinderFor } from "../../secrets/find_secrets.ts";
import { FOLDER_SUFFIX, readFolder } from "./context_folder.ts";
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

/** Those of `context` whose text is not among the files already `held`. */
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

/** The same, with the real text of each private one that this clone has. */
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
