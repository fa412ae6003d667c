import { basename, dirname, join, relative, resolve } from "node:path";
import { InputError } from "../../errors.ts";
import { exists, isFolder, namesIn, nearestFolder } from "../../files/exists.ts";
import { didYouMean } from "../../text/did_you_mean.ts";
import { changedAt, sessionKindOf, topicOf } from "./session_topic.ts";

/** The names of the project's sessions, in order. A dated name sorts oldest first. */
export function sessionNames(dir: string): string[] {
  const sessions = join(dir, "sessions");
  return namesIn(sessions)
    .filter((name) => !name.startsWith(".") && isFolder(join(sessions, name)))
    .sort(new Intl.Collator("en", { numeric: true }).compare);
}

interface SessionFilter {
  /** Only a name or a path will do. */
  exact?: boolean;
  /** If several sessions fit, those of this kind are meant. */
  kind?: string;
}

/** The folder of the session that `reference` means. */
export function findSession(dir: string, reference: string, wanted: SessionFilter = {}): string {
  const folder = lookForSession(dir, reference, wanted);
  if (folder) return folder;
  const hint = didYouMean(reference, sessionNames(dir)) || " See them all with: riffloop list";
  throw new InputError(`Cannot find the session "${reference}".${hint}`);
}

/** The folders of the sessions that a `from` names, each once. */
export function findSessions(dir: string, from: string | string[] = []): string[] {
  return [...new Set([from].flat().map((reference) => findSession(dir, reference)))];
}

/** Tries a name or a path, then part of a name, then `last`, and then words of the topic. */
export function lookForSession(
  dir: string,
  reference: string,
  { exact, kind }: SessionFilter = {},
): string | undefined {
  const atPath = sessionAtPath(dir, reference);
  if (atPath || exact || !reference) return atPath;
  const folders = sessionNames(dir).map((name) => resolve(dir, "sessions", name));
  const part = reference.toLowerCase();
  const named = folders.filter((folder) => basename(folder).toLowerCase().includes(part));
  if (named.length > 0) return onlyOne(preferring(kind, named), reference);
  if (part === "last") return latest(preferring(kind, folders));
  const words = wordsOf(reference);
  const onTopic = folders.filter((it) => words && wordsOf(topicOf(it)).includes(words));
  return onlyOne(preferring(kind, onTopic), reference);
}

function preferring(kind: string | undefined, folders: string[]): string[] {
  const ofKind = kind ? folders.filter((folder) => sessionKindOf(folder) === kind) : [];
  return ofKind.length > 0 ? ofKind : folders;
}

function sessionAtPath(dir: string, reference: string): string | undefined {
  const path = basename(reference) === "session.md" ? dirname(reference) : reference;
  return [resolve(dir, "sessions", path), resolve(dir, path), resolve(path)].find(isSession);
}

function isSession(folder: string): boolean {
  return exists(join(folder, "session.md"));
}

function onlyOne(folders: string[], reference: string): string | undefined {
  if (folders.length <= 1) return folders[0];
  const shown = folders.slice(-10).map((folder) => basename(folder)).join("\n  ");
  throw new InputError(
    `Cannot tell which session "${reference}" means. Give more of its name:\n  ${shown}`,
  );
}

function latest(folders: string[]): string | undefined {
  return folders.filter(isSession).map((folder) => ({ folder, at: changedAt(folder).getTime() }))
    .sort((a, b) => a.at - b.at).at(-1)?.folder;
}

/** A text's words, with a space on either side of each, so that only whole ones match. */
function wordsOf(text: string): string {
  const segments = new Intl.Segmenter("en", { granularity: "word" }).segment(text.toLowerCase());
  return [...segments].filter((it) => it.isWordLike).map((it) => ` ${it.segment} `).join("");
}

/** The project that `dir` is a subfolder of, unless `dir` is one itself. */
export function projectAbove(dir: string): string | undefined {
  const project = nearestFolder(dir, (folder) => {
    const names = sessionNames(folder);
    // A folder of source code may be called sessions, too.
    const isUnused = isFolder(join(folder, "sessions")) &&
      namesIn(join(folder, "sessions")).length === 0;
    return isUnused || names.some((name) => isSession(join(folder, "sessions", name)));
  });
  return project === resolve(dir) ? undefined : project;
}

/** The `from` of a new session in `dir`: the path from it to each source, so that a link survives a clone. */
export function fromSetting(dir: string, sources: string[]): string | string[] | undefined {
  const paths = sources.map((folder) => relative(join(dir, "sessions", "sibling"), folder));
  return paths.length > 1 ? paths : paths[0];
}
