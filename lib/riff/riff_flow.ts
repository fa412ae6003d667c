import { type BuiltInContext, type BuiltInFlow, SessionFailure } from "../session/built_in_flow.ts";
import { limitWarning } from "./briefing/dialogue_summary.ts";
import { describeRiff } from "./describe_riff.ts";
import { type Move, readMoves } from "./dialogue/moves.ts";
import { playConclusion } from "./dialogue/play_conclusion.ts";
import { playTalk } from "./dialogue/play_talk.ts";
import { failureOf, type Riff, type RiffTurn, roundsOf } from "./riff.ts";
import { playRound } from "./round/play_round.ts";
import { type RiffSettings, riffSettings } from "./settings.ts";

/** A round of ideas, and then one turn for each move that the person has made. */
export const riffFlow: BuiltInFlow<RiffSettings, Riff> = {
  kind: "riff",
  settings: riffSettings,
  play: playRiff,
};

/** `beforeTurn` sees the riff as each turn finds it, even if a later turn is unfinished. */
export async function playRiff(
  context: BuiltInContext<RiffSettings>,
  beforeTurn?: (riff: Riff) => void,
): Promise<Riff> {
  const { settings, name: session, begun } = context;
  const riff: Riff = { theme: settings.theme, context: settings.context, turns: [] };
  const moves: Move[] = [{ again: { mode: settings.mode } }, ...readMoves(context.files)];
  context.show((view) => describeRiff(riff, { ...view, settings, session, moves, begun }));

  for (const move of moves) {
    const past = move !== moves.at(-1);
    riff.theme = move.again?.theme ?? riff.theme;
    riff.context = [...riff.context, ...move.context ?? []];
    const warning = !past && limitWarning(riff);
    if (warning) context.warn(warning);

    beforeTurn?.(riff);
    const turn = await playTurn(context, { riff, move, past });
    riff.turns.push({ ...turn, ...move.context && { context: move.context } });
    if (turn.type === "conclusion" && turn.conclusion) {
      riff.conclusion = { ...turn.conclusion, turn: riff.turns.length, overtaken: past };
    }
  }

  const failure = failureOf(riff.turns.at(-1)!);
  if (failure) throw new SessionFailure(failure, riff);
  return riff;
}

async function playTurn(
  context: BuiltInContext<RiffSettings>,
  { riff, move, past }: { riff: Riff; move: Move; past: boolean },
): Promise<RiffTurn> {
  if (move.reject) return { type: "reject", ...move.reason && { reason: move.reason } };
  if (move.conclude) {
    return await playConclusion(context, { riff, challenge: move.challenge, past });
  }
  if (!move.again) return await playTalk(context, { riff, move, past });
  const mode = move.again.mode ?? roundsOf(riff).at(-1)!.merged.next_mode;
  return await playRound(context, { riff, mode, past });
}
