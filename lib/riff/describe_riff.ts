// The dialogue as one conversation, ending with what the person can do next.
import { command, runLine } from "../session/command_line.ts";
import { cameFrom, describeFailure } from "../session/report.ts";
import { type Block, heading, paragraph } from "../text/document.ts";
import { shellWord } from "../text/phrases.ts";
import type { Move } from "./dialogue/moves.ts";
import { aimOf } from "./dialogue/play_talk.ts";
import { failureOf, lastPick, type Riff, roundsOf, type Talk } from "./riff.ts";
import { describeLeftOut, describeRound } from "./round/describe_round.ts";
import type { RiffSettings } from "./settings.ts";

const AIMS = {
  drill: "drills in",
  weave: "weaves them (propose)",
  decide: "weighs them (evaluate)",
};

/** A riff's report. `moves` has one move for each turn, played or still to come. */
export function describeRiff(
  riff: Riff,
  { settings, session, moves }: { settings: RiffSettings; session: string; moves: Move[] },
): Block[] {
  const finished = riff.turns.length === moves.length;
  return [
    heading(1, `Riff — ${settings.theme}`),
    ...cameFrom(settings.from),
    ...riff.turns.flatMap((_, index) => describeTurn(riff, index)),
    ...finished
      ? describeWaysOn(riff, session)
      : [paragraph({ quiet: `Turn ${riff.turns.length + 1} is under way.` })],
  ];
}

/** One turn of the dialogue. */
export function describeTurn({ turns }: Riff, index: number): Block[] {
  const turn = turns[index]!;
  if (turn.type === "talk") return describeTalk(turn);
  const previous = roundsOf({ turns: turns.slice(0, index) }).at(-1);
  if (turn.type === "reject") {
    return [
      heading(2, `You rejected round ${previous!.round}`),
      paragraph("From that round's ledger:"),
      ...describeLeftOut(previous!),
    ];
  }
  const reframed = previous && previous.theme !== turn.theme;
  return [
    ...reframed ? [heading(2, "You reframed the theme"), { quote: turn.theme }] : [],
    ...describeRound(turn),
  ];
}

/** What the person can do after the last turn, with the commands to type. */
export function describeWaysOn(riff: Riff, session: string): Block[] {
  const last = riff.turns.at(-1)!;
  const retry = (words: string): Block[] => offer(words, runLine(session, "--retry"));
  const title = heading(2, "Your move");
  if (failureOf(last)) return [title, ...retry("Fix the cause, then ask again:")];
  const lostACall = last.type === "round" && (last.broken.length > 0 || last.judgeFailure);
  return [
    title,
    ...movesAfter(riff, shellWord(session)),
    ...lostACall ? retry("Or ask the failed calls again:") : [],
  ];
}

function movesAfter(riff: Riff, name: string): Block[] {
  const last = riff.turns.at(-1)!;
  const { mode, merged: { clusters, next_mode } } = roundsOf(riff).at(-1)!;
  const again = (flags: string): string => `riffloop riff again ${name} ${flags}`;
  const pick = (count: number): string =>
    `riffloop riff pick ${name} ${
      clusters.slice(0, count).map(({ id }) => shellWord(id)).join(" ")
    }`;

  if (last.type === "talk") {
    return offer(
      "Answer it, start another round, or turn your pick into work:",
      `riffloop riff reply ${name} "…"`,
      again(`--mode ${next_mode}`),
      ...lastPick(riff).length > 0 ? [`riffloop interview --from ${name}`] : [],
    );
  }
  if (last.type === "reject" || clusters.length === 0) {
    const ways = [again("--all-modes"), again('--theme "…"')];
    return offer("Try every mode at once, or reframe the theme:", ...ways);
  }
  if (mode !== "all") return offer("Which 1 to 3 ideas will you take deeper?", pick(1));
  return [
    ...offer("Zoom into a mode:", again(`--mode ${next_mode}`)),
    ...offer("Or weave two ideas together:", pick(2)),
  ];
}

function offer(words: string, ...lines: string[]): Block[] {
  return [paragraph(words), command(...lines)];
}

function describeTalk({ picked, said, answer, failure }: Talk): Block[] {
  const move: Block[] = said ? [heading(2, "You replied"), { quote: said }] : [
    heading(2, "You picked"),
    { list: picked.map((it) => [{ code: it.id }, " ", { code: it.tag }, ` ${it.idea_text}`]) },
  ];
  if (!answer) return [...move, ...describeFailure(failure!)];
  const verb = said ? "answers" : AIMS[aimOf(picked.length)];
  return [...move, paragraph({ strong: `${answer.engine} ${verb}` }), { quote: answer.text }];
}
