// A session is meant to be committed, and a file that git ignores is not. So the session has a note in
// place of such a file's text, and the text joins a prompt only on its way to the engine. Since the
// replies are saved under the note, a clone that lacks the text replays them.
import { basename, dirname } from "node:path";
import { LIMITS } from "../../files/limits.ts";
import { realPathOf } from "../../files/stat.ts";
import { ignoredAmong, trackedFiles } from "../../git/repository.ts";
import { isEnvFile } from "../../secrets/recognise.ts";
import { fingerprint } from "../../text/fingerprint.ts";
import type { SessionFiles } from "./session_files.ts";

/** From a session's folder. It is beside the sessions, so that a fork or a `--from` finds it too. */
const STORE = "../.private";
const NOTE =
  /\[This file is private\. Its text is in sessions\/\.private\/(\w+), which git ignores\.\]/g;

/** The rule that has git ignore a file might also hide its note, which a clone needs. */
export const NOTES_TRACKED: Record<string, string> = { "context/.gitignore": "!*.note\n" };

/** Whether a file must stay out of git: one that git ignores, or a .env that it does not track. */
export async function isPrivate(path: string): Promise<boolean> {
  for (const file of new Set([path, realPathOf(path)])) {
    const [dir, name] = [dirname(file), basename(file)];
    if ((await ignoredAmong(dir, [`./${name}`])).size > 0) return true;
    if (isEnvFile(name) && (await trackedFiles(dir, name)).length === 0) return true;
  }
  return false;
}

/** What a session holds in place of a private text. */
export function noteFor(text: string): string {
  return `[This file is private. Its text is in sessions/.private/${
    fingerprint(text)
  }, which git ignores.]`;
}

/** The name of the note for a file, such as env.note for .env. */
export function noteNameFor(name: string): string {
  return `${name.replace(/^\.+/, "")}.note`;
}

/** The files that keep a private text, by path from a session's folder. They are in the order to write them in. */
export function privateFiles(
  text: string,
  name: string = fingerprint(text),
): Record<string, string> {
  return { [`${STORE}/.gitignore`]: "*\n", [`${STORE}/${name}`]: text };
}

/** A prompt as an engine is to get it. */
export interface Revealed {
  prompt: string;
  /** The private texts that are in it, and the files of those that this clone lacks. */
  texts: string[];
  lacking: string[];
}

/** Puts the private texts into a prompt. */
export function reveal(saved: string, files: SessionFiles): Revealed {
  const [texts, lacking]: [string[], string[]] = [[], []];
  const prompt = saved.replace(NOTE, (note, name) => {
    const file = `${STORE}/${name}`;
    if (!files.has(file)) return lacking.push(files.shown(file)), note;
    texts.push(files.read(file, LIMITS.context));
    return texts.at(-1)!.trimEnd();
  });
  return { prompt, texts, lacking };
}
