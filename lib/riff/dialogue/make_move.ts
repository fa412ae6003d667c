import { InputError } from "../../errors.ts";
import { validate } from "../../files/validate.ts";
import { runLine } from "../../session/command_line.ts";
import { lockSession } from "../../session/folder/lock.ts";
import { SessionFiles } from "../../session/folder/session_files.ts";
import { play, savedSession } from "../../session/play.ts";
import { CallLog } from "../../session/replies/call_log.ts";
import type { SessionState } from "../../session/session_state.ts";
import type { PlayOptions } from "../../session/tool_context.ts";
import { didYouMean } from "../../text/did_you_mean.ts";
import { findIdea, type Riff, roundsOf } from "../riff.ts";
import { riffFlow } from "../riff_flow.ts";
import { roundFolder } from "../round/round_files.ts";
import { type Move, moveSchema, saveMove } from "./moves.ts";
import { talkCall } from "./play_talk.ts";

/** Checks a person's move and saves it. The next run of the session plays the turn it calls for. */
export async function makeMove(
  folder: string,
  { move: given, ...options }: { move: Move } & Omit<PlayOptions, "runMode">,
): Promise<void> {
  const move = validate(given, { schema: moveSchema, action: "make that move" });
  using _lock = await lockSession(folder, options);
  const read = async (): Promise<SessionState<Riff>> =>
    (await play(savedSession(folder, riffFlow), { ...options, runMode: "read" })).state;
  const { result: riff } = await read();
  if (!riff) {
    throw new InputError(
      "Cannot make a move: the last turn is not finished. " +
        `Finish it with: ${runLine(folder)}`,
    );
  }
  const files = new SessionFiles(folder, true);
  saveMove(files, settled(move, riff));

  // A move that was taken back has left its replies under the names that this one will use.
  const log = new CallLog(files);
  const left = callsOfNextTurn(log, riff);
  if (left.length === 0 || !(await read()).stale.some((call) => left.includes(call))) return;
  for (const call of left) log.setAside(call);
}

function callsOfNextTurn(log: CallLog, riff: Riff): string[] {
  const named = (prefix: string): string[] => log.calls(prefix).map(({ call }) => call);
  const talk = talkCall(riff);
  const round = roundFolder(roundsOf(riff).length + 1);
  return [...named(`${round}-`), ...named(talk).filter((call) => call === talk)];
}

/** Spells out what a move leaves implied, so that a later edit cannot change what it meant. */
function settled(move: Move, riff: Riff): Move {
  const round = roundsOf(riff).at(-1)!;
  if (round.merged.engines.length === 0 && !move.again) {
    throw new InputError(
      "Cannot make that move: the last round gave no ideas. Retry it, or riff again.",
    );
  }
  if (move.pick) return { pick: [...new Set(move.pick.map((id) => knownId(id, riff)))] };
  if (!move.again) return move;
  const advised = round.merged.engines.length > 0 ? round.merged.next_mode : round.mode;
  return { again: { ...move.again, mode: move.again.mode ?? advised } };
}

function knownId(id: string, riff: Riff): string {
  const idea = findIdea(riff, id);
  if (idea) return idea.id;
  const all = roundsOf(riff).flatMap(({ ideas }) => ideas.map((idea) => idea.id));
  const latest = roundsOf(riff).at(-1)!.merged.clusters.map((cluster) => cluster.id);
  throw new InputError(
    `Cannot pick "${id}": no idea has that id.${didYouMean(id, all)} ` +
      `The last round has: ${latest.join(", ") || "none"}`,
  );
}
