// Adds a person's move to a riff's dialogue, or takes turns back.
// What those turns left is moved to calls/replaced/, where no later turn can meet it.
import { InputError } from "../../errors.ts";
import { formatJson } from "../../files/json.ts";
import { validate } from "../../files/validate.ts";
import { runLine } from "../../session/command_line.ts";
import {
  copyContext,
  newContext,
  readContextFiles,
  savedContext,
} from "../../session/folder/context_files.ts";
import { lockSession } from "../../session/folder/lock.ts";
import { refuseSecrets } from "../../session/folder/private_context.ts";
import { REPLACED, SessionFiles } from "../../session/folder/session_files.ts";
import { play, savedSession } from "../../session/play.ts";
import { CallLog } from "../../session/replies/call_log.ts";
import type { CallerOptions } from "../../session/replies/caller.ts";
import type { SessionState } from "../../session/session_state.ts";
import { didYouMean } from "../../text/did_you_mean.ts";
import { fingerprint } from "../../text/fingerprint.ts";
import { counted, listed } from "../../text/phrases.ts";
import { idKey } from "../merge/order.ts";
import { cardsOf, findIdea, type Riff, roundsOf } from "../riff.ts";
import { riffFlow } from "../riff_flow.ts";
import { abandonIds } from "../round/id_memory.ts";
import { DIALOGUE, type Move, moveSchema, readMoves, saveMove } from "./moves.ts";

/** Checks a person's move and saves it. The next run of the session plays the turn it calls for. */
export async function makeMove(
  folder: string,
  { move: given, ...options }: { move: Move } & CallerOptions,
): Promise<void> {
  const { context: paths, ...move } = validate(given, {
    schema: moveSchema,
    action: "make that move",
  });
  await refuseSecrets(move, { dir: options.dir, action: "make that move" });
  using _lock = await lockSession(folder, options);
  const session = savedSession(folder, riffFlow);
  const read = async (): Promise<SessionState<Riff>> =>
    (await play(session, { ...options, runMode: "read" })).state;
  const { result: riff, warnings: known } = await read();
  if (!riff) {
    throw new InputError(
      "Cannot make a move: the last turn is not finished. " +
        `Finish it with: ${runLine(folder)}`,
    );
  }
  const files = new SessionFiles(folder, true);
  const before = readMoves(files);
  saveMove(files, {
    ...explicitMove(move, riff),
    ...await addContext(files, { ...options, paths, riff }),
  });

  // A move that was deleted by hand has left its replies. They serve only if it is made again.
  const left = leftoverCalls(new CallLog(files), before);
  if (left.length === 0) return;
  const { engines, judge } = session.open().settings;
  const { stale, warnings } = await read();
  const fits = ({ call, engine }: typeof left[number]): boolean =>
    !stale.includes(call) && [...engines, judge].includes(engine);
  // An edited file draws a warning instead of going stale, so a new warning is a misfit too.
  if (left.every(fits) && warnings.every((it) => known.includes(it))) return;
  discardLeftovers(files, before);
  const message = `What the move that you took back had left is now in ${files.shown(REPLACED)}`;
  options.onEvent?.({ type: "notice", message });
}

/** Spells out what a move leaves implied, so that a later edit cannot change what it meant. */
function explicitMove(move: Move, riff: Riff): Move {
  const round = roundsOf(riff).at(-1)!;
  if (round.merged.engines.length === 0 && !move.again) {
    throw new InputError(
      "Cannot make that move: the last round gave no ideas. Retry it, or riff again.",
    );
  }
  if (move.pick) return { pick: [...new Set(move.pick.map((word) => pickedId(word, riff)))] };
  if (!move.again) return move;
  const advised = round.merged.engines.length > 0 ? round.merged.next_mode : round.mode;
  return { again: { ...move.again, mode: move.again.mode ?? advised } };
}

/** Copies into the session the files that its prompts do not hold yet. */
async function addContext(
  files: SessionFiles,
  { dir, paths, riff }: { dir: string; paths?: string[]; riff: Riff },
): Promise<Pick<Move, "context">> {
  const added = newContext(await readContextFiles(dir, paths), savedContext(files, riff.context));
  const { names, files: copies } = copyContext(added, files.namesIn("context"));
  for (const [path, text] of Object.entries(copies)) files.write(path, text);
  return names.length > 0 ? { context: names } : {};
}

/** The id that a person means by an id, by a card's number in the last round, or by an id's end. */
function pickedId(word: string, riff: Riff): string {
  const refusal = (why: string): InputError => new InputError(`Cannot pick "${word}": ${why}`);
  const exact = findIdea(riff, word);
  if (exact) return exact.id;

  const cards = cardsOf(roundsOf(riff).at(-1)!).map(({ id }) => id);
  if (/^[1-9]\d*$/.test(word)) {
    const card = cards[Number(word) - 1];
    if (card) return card;
    throw refusal(`the last round has ${counted(cards.length, "card")}.`);
  }
  const all = roundsOf(riff).flatMap(({ ideas }) => ideas.map(({ id }) => id));
  const ending = all.filter((id) => idKey(id).endsWith(idKey(word)));
  if (ending.length === 1) return ending[0]!;
  if (ending.length > 1) throw refusal(`it could be ${listed(ending)}. Give more of the id.`);
  throw refusal(
    `no idea has that id.${didYouMean(word, all)} The last round has: ${
      cards.join(", ") || "none"
    }`,
  );
}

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
function leftoverCalls(log: CallLog, moves: Move[]): { call: string; engine: string }[] {
  return log.calls("").filter(({ call }) => comesAfter(call, moves));
}

/** Whether a call or a folder is named for a turn or a round after those that `moves` make. */
function comesAfter(name: string, moves: Move[]): boolean {
  const last: Record<string, number> = { turn: moves.length + 1, round: roundsIn(moves) };
  const [, kind = "", number] = /^(turn|round)-(\d+)(?=-|$)/.exec(name) ?? [];
  return Number(number) > last[kind]!;
}

/** Sets aside the calls, files and ids of any turns after those that `moves` make. */
function discardLeftovers(files: SessionFiles, moves: Move[]): void {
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
