// A folder that is given as --context is kept as one text, with a line before each of its files. Copies
// of the files themselves would be picked up by the project's compiler and test runner.
import { Buffer } from "node:buffer";
import { basename, dirname, join, relative } from "node:path";
import { InputError } from "../../errors.ts";
import { exists, isWithin } from "../../files/exists.ts";
import { inMebibytes, LIMITS } from "../../files/limits.ts";
import { readText } from "../../files/read_text.ts";
import { shownPath } from "../../files/shown_path.ts";
import { ignoredAmong, textFilesIn } from "../../git/repository.ts";
import { isEnvFile } from "../../secrets/recognise.ts";

/** What the name of such a text ends in. */
export const FOLDER_SUFFIX = ".folder";

/**
 * The text files of a folder, less any .env and the sessions of `dir`. What git ignores is left out too,
 * unless that is all of it.
 */
export async function readFolder(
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
