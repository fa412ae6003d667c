import { Buffer } from "node:buffer";
import { join } from "node:path";
import { InputError } from "../../errors.ts";
import { exists } from "../../files/exists.ts";
import { inMebibytes, LIMITS } from "../../files/limits.ts";
import { changeDisk, UNFINISHED, writeText } from "../../files/write_text.ts";
import { slug } from "../../text/slug.ts";
import { runLine } from "../command_line.ts";
import { formatSessionMd } from "./session_md.ts";

// With the date and the kind, a name then fits beside the other columns of `list`.

/** A session about to be made. */
export interface NewSession {
  kind: string;
  /** Set if a script defines this kind. */
  custom?: true;
  settings: unknown;
  /** What it is about, for the folder's name. */
  title: string;
  /** The folder's name, if the person chose it. */
  name?: string;
  /** Further files, by path within the session. */
  files?: Record<string, string>;
}

/** Makes a session's folder in the project `dir`, whole or not at all, and returns its path. */
export function createSession(dir: string, session: NewSession): string {
  const { kind, name, files } = session;
  const sessions = join(dir, "sessions");
  if (name !== undefined) checkName(name);
  const sessionMd = formatSessionMd(session);
  if (Buffer.byteLength(sessionMd) > LIMITS.data) {
    throw new InputError(`Cannot start ${kind}: its settings are over ${inMebibytes(LIMITS.data)}`);
  }

  const draft = join(sessions, `.${crypto.randomUUID()}${UNFINISHED}`);
  return changeDisk(sessions, () => {
    try {
      for (const [path, text] of Object.entries({ ...files, "session.md": sessionMd })) {
        writeText(join(draft, path), text);
      }
      const stem = name ?? `${Temporal.Now.plainDateISO()}-${kind}-${slug(session.title)}`;
      for (let count = 1;; count++) {
        const folder = join(sessions, count === 1 ? stem : `${stem}-${count}`);
        if (claim(draft, folder)) return folder;
        if (name === undefined) continue;
        throw new InputError(
          `Cannot name the session "${name}": sessions/${name} exists. Choose another name, ` +
            `or carry on with: ${runLine(name)}`,
        );
      }
    } finally {
      if (exists(draft)) Deno.removeSync(draft, { recursive: true });
    }
  });
}

/** A rename cannot replace a folder that has files, so of two racing processes only one wins. */
function claim(draft: string, folder: string): boolean {
  try {
    if (exists(folder)) return false;
    Deno.renameSync(draft, folder);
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
