import { basename, dirname, join, relative, resolve } from "node:path";
import { InputError } from "../../errors.ts";
import { exists, isFolder, namesIn } from "../../files/exists.ts";
import { didYouMean } from "../../text/did_you_mean.ts";

/** The names of the project's sessions, in order. A dated name sorts oldest first. */
export function sessionNames(dir: string): string[] {
  const sessions = join(dir, "sessions");
  return namesIn(sessions)
    .filter((name) => !name.startsWith(".") && isFolder(join(sessions, name)))
    .sort(new Intl.Collator("en", { numeric: true }).compare);
}

/** The folder of the session that `reference` names: a name, a path, or a unique part of a name. */
export function findSession(dir: string, reference: string): string {
  const path = basename(reference) === "session.md" ? dirname(reference) : reference;
  const places = [resolve(dir, "sessions", path), resolve(dir, path), resolve(path)];
  const exact = places.find((folder) => exists(join(folder, "session.md")));
  if (exact) return exact;

  const names = sessionNames(dir);
  const part = reference.toLowerCase();
  const [match, ...others] = names.filter((name) => part && name.toLowerCase().includes(part));
  if (match === undefined) {
    const hint = didYouMean(reference, names) || " See them all with: riffloop list";
    throw new InputError(`Cannot find the session "${reference}".${hint}`);
  }
  if (others.length > 0) {
    const shown = [match, ...others].slice(-10).join("\n  ");
    throw new InputError(
      `Cannot tell which session "${reference}" means. Give more of its name:\n  ${shown}`,
    );
  }
  return resolve(dir, "sessions", match);
}

/** The path to `folder` from any of the project's sessions, for a link that survives a clone. */
export function pathFromSibling(dir: string, folder: string): string {
  return relative(join(dir, "sessions", "sibling"), folder);
}
