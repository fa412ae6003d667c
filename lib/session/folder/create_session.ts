import { Buffer } from "node:buffer";
import { basename, join } from "node:path";
import { InputError } from "../../errors.ts";
import { exists } from "../../files/exists.ts";
import { inMebibytes, LIMITS } from "../../files/limits.ts";
import { changeDisk, UNFINISHED, writeText } from "../../files/write_text.ts";
import { repositoryOf } from "../../git/repository.ts";
import { fingerprint } from "../../text/fingerprint.ts";
import { slug } from "../../text/slug.ts";
import { runLine } from "../command_line.ts";
import type { Moment } from "../moment.ts";
import type { NewSessionOptions } from "../session_state.ts";
import { refuseSecrets } from "./private_context.ts";
import { formatSessionMd, readSessionMd } from "./session_md.ts";
import { topicOf } from "./session_topic.ts";

/** A session about to be made. */
interface NewSession {
  kind: string;
  /** Set if a script defines this kind. */
  custom?: true;
  settings: unknown;
  begun?: Moment;
  /** What it is about, for the folder's name. */
  title: string;
  /** Further files, by path within the session. */
  files?: Record<string, string>;
  /** What `reuse` compares, to tell that a request is a repeat. The default is the settings and files. */
  identity?: unknown;
}

/** Makes a session's folder, whole or not at all, and returns its path. */
export async function createSession(
  session: NewSession,
  options: NewSessionOptions & { dir: string },
): Promise<string> {
  const { kind, title, settings, files, identity = [settings, files] } = session;
  const request = options.reuse ? `asked-${fingerprint(identity)}` : undefined;
  const sessionMd = formatSessionMd({ ...session, request });
  if (Buffer.byteLength(sessionMd) > LIMITS.data) {
    throw new InputError(`Cannot start ${kind}: its settings are over ${inMebibytes(LIMITS.data)}`);
  }
  // The text of a private file is kept beside the session.
  const own = Object.entries(files ?? {}).filter(([path]) => !path.startsWith("../"));
  await refuseSecrets([settings, own], { dir: options.dir, action: `start ${kind}` });
  const stem = `${kind}-${slug(title)}`;
  // Without the date, the same request has the same name on any day.
  const name = options.name ?? (options.reuse ? `${stem}-${fingerprint(identity)}` : undefined);
  return placeSession(options.dir, {
    name,
    stem: name ?? await withUniqueSuffix(`${Temporal.Now.plainDateISO()}-${stem}`, options.dir),
    onTaken: request ? (folder) => checkReusable(folder, { ...session, request }) : undefined,
    fill(staging) {
      for (const [path, text] of Object.entries({ ...files, "session.md": sessionMd })) {
        writeText(join(staging, path), text);
      }
    },
  });
}

/** A name that no other branch or clone is likely to come up with, if `dir` is in a git repository. */
export async function withUniqueSuffix(name: string, dir: string): Promise<string> {
  return await repositoryOf(dir) ? `${name}-${crypto.randomUUID().slice(0, 4)}` : name;
}

interface Placing {
  name?: string;
  /** The name if none is given. It gets a number if it is taken. */
  stem: string;
  /** Writes the session's files in a folder that nobody sees yet. */
  fill(staging: string): void;
  /** Called if `name` is taken. It throws to refuse, or returns to reuse that folder. */
  onTaken?(folder: string): void;
}

/** Fills a folder, and only then gives it a name among the sessions of `dir`. Returns its path. */
export function placeSession(dir: string, { name, stem, fill, onTaken = refuse }: Placing): string {
  if (name !== undefined) checkName(name);
  const sessions = join(dir, "sessions");
  const staging = join(sessions, `.${crypto.randomUUID()}${UNFINISHED}`);
  return changeDisk(sessions, () => {
    try {
      fill(staging);
      for (let count = 1;; count++) {
        const folder = join(sessions, name ?? (count === 1 ? stem : `${stem}-${count}`));
        if (claim(staging, folder)) return folder;
        if (name === undefined) continue;
        onTaken(folder);
        return folder;
      }
    } finally {
      if (exists(staging)) Deno.removeSync(staging, { recursive: true });
    }
  });
}

function refuse(folder: string): never {
  const name = basename(folder);
  throw new InputError(
    `Cannot name the session "${name}": sessions/${name} exists. Choose another name, ` +
      `or carry on with: ${runLine(name)}`,
  );
}

/** Throws unless the same request started this session. If it saved none, topics are compared. */
function checkReusable(folder: string, wanted: NewSession & { request: string }): void {
  const { kind, request } = readSessionMd(folder);
  const topic = topicOf(folder);
  const isSame = request ? request === wanted.request : topic === wanted.title.trim();
  if (kind === wanted.kind && isSame) return;
  throw new InputError(
    `Cannot reuse sessions/${basename(folder)}: another request started that ${kind}, ` +
      `about "${topic}". Choose another name.`,
  );
}

/** A rename cannot replace a folder that has files, so of two racing processes only one wins. */
function claim(staging: string, folder: string): boolean {
  try {
    if (exists(folder)) return false;
    Deno.renameSync(staging, folder);
    return true;
  } catch (error) {
    if (exists(folder)) return false;
    throw error;
  }
}

function checkName(name: string): void {
  if (/^[\p{L}\p{N}][\p{L}\p{M}\p{N}_.-]{0,79}$/u.test(name) && !name.endsWith(".")) return;
  throw new InputError(
    `Cannot name the session "${name}": a name is one folder's name, not a path. ` +
      "Use up to 80 letters, digits, dots and dashes, starting with a letter or a digit.",
  );
}
