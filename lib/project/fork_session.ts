import { cpSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { InputError } from "../errors.ts";
import { cutRally } from "../rally/rally_flow.ts";
import { cutRiff } from "../riff/dialogue/edit_dialogue.ts";
import { readMoves } from "../riff/dialogue/moves.ts";
import { riffFlow } from "../riff/riff_flow.ts";
import { placeSession, withUniqueSuffix } from "../session/folder/create_session.ts";
import { lockSession } from "../session/folder/lock.ts";
import { REPORT } from "../session/folder/report_md.ts";
import { REPLACED, SessionFiles } from "../session/folder/session_files.ts";
import { readSessionMd } from "../session/folder/session_md.ts";
import { CallLog } from "../session/replies/call_log.ts";
import type { CallerOptions } from "../session/replies/caller.ts";
import { counted } from "../text/phrases.ts";

/** Copies a rally or a riff as it stood after turn `at`, or as it stands. Returns the copy's folder. */
export async function forkSession(
  folder: string,
  { at, name, ...options }: CallerOptions & { at?: number; name?: string },
): Promise<string> {
  using _lock = await lockSession(folder, options);
  const original = basename(folder);
  const { turns, cut } = turnsOf(folder);
  if (at !== undefined && at > turns) {
    throw new InputError(`Cannot fork at turn ${at}: ${original} has ${counted(turns, "turn")}`);
  }
  return placeSession(options.dir, {
    name,
    stem: name ?? await withUniqueSuffix(`${original}-fork`, options.dir),
    fill(staging) {
      cpSync(Deno.realPathSync(folder), staging, { recursive: true, dereference: true });
      const files = new SessionFiles(staging, true);
      if (at !== undefined) cut(files, at);
      // The original keeps these. Without them, the copy's cost is that of the turns that it has.
      for (const path of [REPLACED, REPORT]) {
        rmSync(join(staging, path), { recursive: true, force: true });
      }
      const note = `Forked from ${original} at turn ${at ?? turns}.`;
      files.write("session.md", `${files.read("session.md").trimEnd()}\n\n${note}\n`);
    },
  });
}

/** How many turns a session has, and how to leave a copy with only its first few. */
function turnsOf(folder: string): { turns: number; cut(copy: SessionFiles, turns: number): void } {
  const { kind, settingsFor } = readSessionMd(folder);
  const files = new SessionFiles(folder, false);
  if (kind === "riff") {
    const { context } = settingsFor(riffFlow);
    return {
      turns: readMoves(files).length + 1,
      cut: (copy, turns) => cutRiff(copy, { turns, context }),
    };
  }
  if (kind === "rally") {
    const turns = new CallLog(files).calls("round-").filter(({ answered }) => answered).length;
    return { turns, cut: (copy, turns) => cutRally(new CallLog(copy), turns) };
  }
  throw new InputError(
    `Cannot fork ${basename(folder)}: its kind is ${kind}, and only a rally or a riff has turns`,
  );
}
