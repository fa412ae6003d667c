// `--context` files are copied into the session. It then travels whole, does not go stale when the
// project moves on, and cannot be made to read a file from anywhere else.
import { basename, resolve } from "node:path";
import { list, text } from "../../files/fields.ts";
import { LIMITS } from "../../files/limits.ts";
import { readText } from "../../files/read_text.ts";
import type * as z from "../../files/zod.ts";
import type { SessionFiles } from "./session_files.ts";

/** The `context` setting: names of files in the session's `context/` folder. */
export const contextSetting: z.ZodType<string[]> = list(
  text().refine(
    (name) => !/[/\\]/.test(name) && name !== "..",
    "must be the name of a file in the session's context folder, not a path",
  ),
).default([]);

/** A file for the prompts. */
export interface ContextFile {
  name: string;
  text: string;
}

/** Reads the files that a person named, relative to the project folder. */
export function readContextFiles(dir: string, paths: readonly string[] = []): ContextFile[] {
  return [...new Set(paths.map((path) => resolve(dir, path)))].map((path) => ({
    name: basename(path).replace(/[^\p{L}\p{N}_.-]/gu, "-"),
    text: readText(path, { limit: LIMITS.context }),
  }));
}

/** The `context` setting and the session files for these, with no two under one name. */
export function copyContext(
  context: ContextFile[],
): { names: string[]; files: Record<string, string> } {
  const names: string[] = [];
  const files: Record<string, string> = {};
  for (const { name: wanted, text } of context) {
    let name = wanted;
    const taken = (): boolean => names.some((other) => other.toLowerCase() === name.toLowerCase());
    for (let count = 2; taken(); count++) name = `${count}-${wanted}`;
    names.push(name);
    files[`context/${name}`] = text;
  }
  return { names, files };
}

/** A session's context files, as a prompt holds them. */
export function contextText(files: SessionFiles, names: readonly string[]): string {
  return names.map((name) => {
    const content = files.read(`context/${name}`, LIMITS.context).trimEnd();
    return `<file name="${name}">\n${content}\n</file>`;
  }).join("\n\n");
}
