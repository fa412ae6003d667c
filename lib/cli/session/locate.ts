// From a subfolder, a command that names a session finds it in the project above. One that makes a
// session makes it where it is, and says that there is a project above.
import { basename, relative } from "node:path";
import { exists } from "../../files/exists.ts";
import { findSession, lookForSession, projectAbove } from "../../session/folder/find_session.ts";
import { shellWord } from "../../text/phrases.ts";
import type { Invocation } from "../command.ts";

/** The folder of the session in the first argument. The current folder becomes its project's. */
export function namedSession(invocation: Invocation, kind?: string): string {
  const reference = invocation.args[0]!;
  if (!lookForSession(".", reference, { kind })) enterProject(invocation);
  const folder = findSession(".", reference, { kind });
  if (/^last$/i.test(reference) && /last/i.test(basename(folder))) {
    invocation.progress.say(`Using ${basename(folder)}, which has "last" in its name.`);
  }
  return folder;
}

/** Moves up to the project that the current folder is in, if it is in one. */
export function enterProject(invocation: Invocation): void {
  const project = above(invocation);
  if (!project) return;
  invocation.progress.say(`Using the project in ${project}/, which the paths here start from.`);
  Deno.chdir(project);
}

/** What `--from` names, with commas or spaces between. A session of the project above is given by its path. */
export function sourcesOf(invocation: Invocation): string[] {
  const project = above(invocation);
  const isHere = (from: string): boolean => exists(from) || lookForSession(".", from) !== undefined;
  return invocation.values("from")
    .flatMap((from) => isHere(from) ? from : from.split(",").map((it) => it.trim()).filter(Boolean))
    .map((from) => !project || isHere(from) ? from : lookForSession(project, from) ?? from);
}

/** Tells a person who is about to make a second sessions/ folder of the first. */
export function mentionProject(invocation: Invocation): void {
  const project = above(invocation);
  if (!project) return;
  invocation.progress.say(
    `This starts a new project here, though there is one in ${project}/. ` +
      `To work in that one, add: --dir ${shellWord(project)}`,
  );
}

function above(invocation: Invocation): string | undefined {
  const project = invocation.has("dir") ? undefined : projectAbove(".");
  return project && relative(".", project);
}
