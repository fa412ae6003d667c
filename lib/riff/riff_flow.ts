import { SessionFailure, type Tool } from "../session/tool.ts";
import { describeRiff } from "./describe_riff.ts";
import { type Move, readMoves } from "./dialogue/moves.ts";
import { playTalk } from "./dialogue/play_talk.ts";
import { failureOf, type Riff, roundsOf } from "./riff.ts";
import { playRound } from "./round/play_round.ts";
import { type RiffSettings, riffSettings } from "./settings.ts";

/** A round of ideas, and then one turn for each move that the person has made. */
export const riffFlow: Tool<RiffSettings, Riff> = {
  kind: "riff",
  settings: riffSettings,

  async play(context) {
    const { settings } = context;
    const riff: Riff = { theme: settings.theme, turns: [] };
    const moves: Move[] = [{ again: { mode: settings.mode } }, ...readMoves(context.files)];
    context.show(() => describeRiff(riff, { settings, session: context.name, moves }));

    for (const move of moves) {
      const past = move !== moves.at(-1);
      if (move.again) {
        riff.theme = move.again.theme ?? riff.theme;
        const mode = move.again.mode ?? roundsOf(riff).at(-1)!.merged.next_mode;
        riff.turns.push(await playRound(context, { riff, mode, past }));
      } else if (move.reject) riff.turns.push({ type: "reject" });
      else riff.turns.push(await playTalk(context, { riff, move, past }));
    }

    const failure = failureOf(riff.turns.at(-1)!);
    if (failure) throw new SessionFailure(failure, riff);
    return riff;
  },
};
