import { command, runLine } from "../session/command_line.ts";
import { type Block, heading, paragraph } from "../text/document.ts";
import { shellWord } from "../text/phrases.ts";
import { failureOf, lastPick, type Riff, roundsOf } from "./riff.ts";

/** What the person can do after the last turn, with the commands to type. */
export function describeNextMoves(riff: Riff, session: string): Block[] {
  const last = riff.turns.at(-1)!;
  const retry = (words: string): Block[] => offer(words, runLine(session, "--retry"));
  const title = heading(2, "Your move");
  if (failureOf(last)) return [title, ...retry("Fix the cause, then ask again:")];
  const lostACall = last.type === "round"
    ? last.broken.length > 0 || last.judgeFailure
    : last.type === "conclusion"
    ? last.conclusion?.challenge?.failure
    : last.type === "talk" && last.failures.length > 0;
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
  const reply = `riffloop riff reply ${name} "…"`;
  const conclude = `riffloop riff conclude ${name} --challenge`;
  const interview = `riffloop interview --from ${name}`;

  if (last.type === "conclusion") {
    return offer(
      "Turn it into work, or argue with it:",
      `riffloop loop start --from ${name}`,
      interview,
      reply,
    );
  }
  if (last.type === "talk") {
    return offer(
      "Answer it, start another round, or ask what to do:",
      reply,
      again(`--mode ${next_mode}`),
      conclude,
      ...lastPick(riff).length > 0 ? [interview] : [],
    );
  }
  if (last.type === "reject" || clusters.length === 0) {
    const ways = [again("--all-modes"), again('--theme "…"')];
    return offer("Try every mode at once, or reframe the theme:", ...ways);
  }
  const decide = offer("Or ask what to do:", conclude);
  if (mode !== "all") {
    return [
      ...offer("Which 1 to 3 ideas will you take deeper? A card's number will do.", pick(1)),
      ...decide,
    ];
  }
  return [
    ...offer("Zoom into a mode:", again(`--mode ${next_mode}`)),
    ...offer("Or weave two ideas together:", pick(2)),
    ...decide,
  ];
}

function offer(words: string, ...lines: string[]): Block[] {
  return [paragraph(words), command(...lines)];
}
