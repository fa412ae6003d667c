// A session remembers which words each id was given to. An idea that is read from its reply again
// gets its old id back, and new words never inherit an id, nor the verdict or pick that goes with it.
import { join } from "node:path";
import * as z from "../../files/zod.ts";
import type { SessionFiles } from "../../session/folder/session_files.ts";
import { fingerprint } from "../../text/fingerprint.ts";
import type { Remembered, SetWithIds } from "../merge/idea_ids.ts";
import type { WrittenIdea } from "./round_files.ts";

const IDS = "calls/ids.json";

/** By round, then by engine, then by the fingerprint of the idea. */
const idsSchema = z.record(z.string(), z.record(z.string(), z.record(z.string(), z.string())));

/** What is remembered for a round, and of which engines. `session` leads to the session's folder. */
export function recallIds(
  files: SessionFiles,
  { round, session = "." }: { round: number; session?: string },
): Remembered & { engines: string[] } {
  const rounds = files.readOnce(join(session, IDS), idsSchema) ?? {};
  return {
    engines: Object.keys(rounds[round] ?? {}),
    used: new Set(Object.values(rounds).flatMap(Object.values).flatMap(Object.values)),
    idOf: (engine, idea) => rounds[round]?.[engine]?.[keyOf(idea)],
  };
}

/** Adds a round's ids to the memory. */
export function rememberIds(
  files: SessionFiles,
  { round, sets }: { round: number; sets: SetWithIds[] },
): void {
  const rounds = files.readOnce(IDS, idsSchema) ?? {};
  const engines = { ...rounds[round] };
  for (const { engine, ideas } of sets) {
    const now = Object.fromEntries(ideas.map((idea) => [keyOf(idea), idea.id]));
    engines[engine] = { ...engines[engine], ...now };
  }
  if (fingerprint(engines) === fingerprint(rounds[round] ?? {})) return;
  files.writeJson(IDS, { ...rounds, [round]: engines });
}

/** Forgets who was in the rounds after `last`, and what they said. Their ids stay used. */
export function abandonIds(files: SessionFiles, last: number): void {
  const rounds = Object.entries(files.readOnce(IDS, idsSchema) ?? {});
  if (!rounds.some(([round]) => Number(round) > last)) return;
  const renamed = rounds.map((
    [round, ids],
  ) => [Number(round) > last ? `abandoned-${fingerprint(ids)}` : round, ids]);
  files.writeJson(IDS, Object.fromEntries(renamed));
}

function keyOf({ mode, idea_text }: WrittenIdea): string {
  return fingerprint([mode, idea_text]);
}
