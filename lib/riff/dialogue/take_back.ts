// Taking turns back. What they left is moved to calls/replaced/, where no later turn can meet it.
import { InputError } from "../../errors.ts";
import { formatJson } from "../../files/json.ts";
import { lockSession } from "../../session/folder/lock.ts";
import { REPLACED, SessionFiles } from "../../session/folder/session_files.ts";
import { savedSession } from "../../session/play.ts";
import { CallLog } from "../../session/replies/call_log.ts";
import type { CallerOptions } from "../../session/replies/caller.ts";
import { fingerprint } from "../../text/fingerprint.ts";
import { riffFlow } from "../riff_flow.ts";
import { abandonIds } from "../round/id_memory.ts";
import { DIALOGUE, type Move, readMoves } from "./moves.ts";

/** Takes back the last move. */
export async function undoMove(folder: string, options: CallerOptions): Promise<void> {
  using _lock = await lockSession(folder, options);
  const { settings } = savedSession(folder, riffFlow).open();
  const files = new SessionFiles(folder, true);
  const moves = readMoves(files);
  if (moves.length === 0) {
    throw new InputError("Cannot undo: you have made no move since the first round.");
  }
  cutRiff(files, { turns: moves.length, context: settings.context });
  const message = `Turn ${moves.length + 1} is taken back, and kept in ${files.shown(REPLACED)}`;
  options.onEvent?.({ type: "notice", message });
}

/** Leaves a riff with its first `turns`. `context` names the files that it started with. */
export function cutRiff(
  files: SessionFiles,
  { turns, context }: { turns: number; context: string[] },
): void {
  const kept = readMoves(files);
  const dropped = kept.splice(turns - 1);
  if (dropped.length > 0) {
    files.write(`${REPLACED}/moves.${fingerprint(dropped)}.json`, formatJson(dropped));
    files.writeJson(DIALOGUE, kept);
  }
  discardLeftovers(files, kept);
  const needed = [...context, ...kept.flatMap((move) => move.context ?? [])];
  for (const name of dropped.flatMap((move) => move.context ?? [])) {
    if (!needed.includes(name)) files.retire(`context/${name}`);
  }
}

/** The calls of any turns after those that `moves` make. */
export function leftoverCalls(log: CallLog, moves: Move[]): { call: string; engine: string }[] {
  return log.calls("").filter(({ call }) => comesAfter(call, moves));
}

/** Whether a call or a folder is named for a turn or a round after those that `moves` make. */
function comesAfter(name: string, moves: Move[]): boolean {
  const last: Record<string, number> = { turn: moves.length + 1, round: roundsIn(moves) };
  const [, kind = "", number] = /^(turn|round)-(\d+)(?=-|$)/.exec(name) ?? [];
  return Number(number) > last[kind]!;
}

/** Sets aside the calls, files and ids of any turns after those that `moves` make. */
export function discardLeftovers(files: SessionFiles, moves: Move[]): void {
  const folders = files.namesIn(".").filter((name) => /^\w+-\d+$/.test(name));
  for (const name of folders) if (comesAfter(name, moves)) files.retire(name);
  abandonIds(files, roundsIn(moves));
  // The calls go last: while one is left, the next move knows that there is something to clear.
  const log = new CallLog(files);
  for (const { call } of leftoverCalls(log, moves)) log.discard(call);
}

function roundsIn(moves: Move[]): number {
  return 1 + moves.filter((move) => move.again).length;
}
