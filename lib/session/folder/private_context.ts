// A session is meant to be committed, and a file that git ignores is not. So the session has a note in
// place of such a file's text, and the text joins a prompt only on its way to the engine. Since the
// replies are saved under the note, a clone that lacks the text replays them.
import { basename, dirname } from "node:path";
import { InputError } from "../../errors.ts";
import { LIMITS } from "../../files/limits.ts";
import { realPathOf } from "../../files/stat.ts";
import { ignoredAmong, trackedFiles } from "../../git/repository.ts";
import { type SecretFinder, secretFinderFor } from "../../secrets/find_secrets.ts";
import { isEnvFile } from "../../secrets/recognise.ts";
import type { Secrets } from "../../secrets/secrets.ts";
import { fingerprint } from "../../text/fingerprint.ts";
import type { SessionFiles } from "./session_files.ts";

/** From a session's folder. It is beside the sessions, so that a fork or a `--from` finds it too. */
const STORE = "../.private";
const NOTE =
  /\[This file is private\. Its text is in sessions\/\.private\/(\w+), which git ignores\.\]/g;

const DISCRETION =
  "[This file is private, and your reply will be shared. Go by it, but do not repeat " +
  "its words. Where you must pass on a rule from it, do so in your own, without the private details. " +
  'Only a "quote" under "evidence" is safe, as that is removed.]';

/** The rule that has git ignore a file might also hide its note, which a clone needs. */
export const NOTES_TRACKED: Record<string, string> = { "context/.gitignore": "!*.note\n" };

/**
 * Whether a file must stay out of git: one that git ignores, a .env that it does not track, or one whose
 * text holds a secret of the project in `dir`.
 */
export async function isPrivate(
  path: string,
  { dir, text, find }: { dir: string; text: string; find: SecretFinder },
): Promise<boolean> {
  for (const file of new Set([path, realPathOf(path)])) {
    // Its folder may be in another repository than the project's, and either may ignore it.
    const [folder, name] = [dirname(file), basename(file)];
    const rules = await Promise.all([
      ignoredAmong(dir, [file]),
      ignoredAmong(folder, [`./${name}`]),
    ]);
    if (rules.some(({ size }) => size > 0)) return true;
    if (isEnvFile(name) && (await trackedFiles(folder, name)).length === 0) return true;
  }
  return (await find(text)).all.length > 0;
}

/** Refuses what a person has typed for a session, if that holds a secret of the project in `dir`. */
export async function refuseSecrets(
  typed: unknown,
  { dir, action }: { dir: string; action: string },
): Promise<void> {
  refuseKnownSecrets(typed, { secrets: await secretFinderFor(dir)(JSON.stringify(typed)), action });
}

/** Refuses what a person has typed for a session, if that holds one of `secrets`. */
export function refuseKnownSecrets(
  typed: unknown,
  { secrets, action }: { secrets: Secrets; action: string },
): void {
  const secret = secrets.foundIn(JSON.stringify(typed));
  if (!secret) return;
  throw new InputError(
    `Cannot ${action}: that would save the secret ${secret.name} from ${secret.source} in ` +
      `sessions/, which is meant to be committed. Write $${secret.name} in its place.`,
  );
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

/** Whether a path that a model has cited may be that of the private file which its prompt had under `name`. */
export function isNamedBy(cited: string, name: string): boolean {
  const bare = (path: string): string =>
    noteNameFor(basename(path).replace(/\.note$/, "")).replace(/[^\p{L}\p{N}]/gu, "-")
      .toLowerCase();
  return bare(cited) === bare(name);
}

/** A private file's text, and the name that a prompt has it under. */
export interface PrivateFile {
  name: string;
  text: string;
}

/** A prompt as an engine is to get it. */
export interface Revealed {
  prompt: string;
  /** The private files that are in it, and the paths of those that this clone lacks. */
  held: PrivateFile[];
  lacking: string[];
}

/** Puts the private texts into a prompt. */
export function reveal(saved: string, files: SessionFiles): Revealed {
  const [held, lacking]: [PrivateFile[], string[]] = [[], []];
  const prompt = saved.replace(NOTE, (note, id, at) => {
    const [, name = ""] = /<file name="(.*)">\n$/.exec(saved.slice(Math.max(at - 300, 0), at)) ??
      [];
    const file = `${STORE}/${id}`;
    const text = files.has(file) ? files.read(file, LIMITS.context) : undefined;
    if (text === undefined) lacking.push(files.shown(file));
    else held.push({ name, text });
    return text === undefined ? note : `${text.trimEnd()}\n${DISCRETION}`;
  });
  return { prompt, held, lacking };
}
