// The dialogue as one conversation: its conclusion first, and what the person can do next last.
import type { View } from "../session/built_in_flow.ts";
import { command, runLine } from "../session/command_line.ts";
import type { Moment } from "../session/moment.ts";
import { cameFrom, checkRound, describeFailure, describeProvenance } from "../session/report.ts";
import { type Block, heading, paragraph, spansOf } from "../text/document.ts";
import { shellWord, shortCommit } from "../text/phrases.ts";
import {
  describeConclusion,
  describeReasons,
  describeRecommendation,
  ideaLine,
} from "./describe_conclusion.ts";
import type { Move } from "./dialogue/moves.ts";
import { aimOf } from "./dialogue/play_talk.ts";
import { type Citation, describeEvidence } from "./evidence/citation.ts";
import {
  cardsOf,
  type Concluding,
  failureOf,
  lastPick,
  type Riff,
  type RiffTurn,
  type Round,
  roundsOf,
  type Talk,
} from "./riff.ts";
import { describeLeftOut, describeRound } from "./round/describe_round.ts";
import type { RiffSettings } from "./settings.ts";

const AIMS = {
  drill: "drills in",
  weave: "weaves them (propose)",
  decide: "weighs them (evaluate)",
};

interface RiffReportOptions extends View {
  settings: RiffSettings;
  session: string;
  begun?: Moment;
  /** One for each turn, played or still to come. */
  moves: Move[];
}

/** A riff's report. As a page, it is the record of a decision. */
export function describeRiff(riff: Riff, options: RiffReportOptions): Block[] {
  const { settings, session, moves, round, isPage } = options;
  const title = ({ theme }: { theme: string }): Block => heading(1, `Riff — ${theme}`);
  const evidence = (turns: RiffTurn[]): Block[] =>
    isPage ? describeEvidence(turns.flatMap(citationsIn)) : [];
  if (round) {
    checkRound(round, roundsOf(riff).length);
    const shown = roundsOf(riff)[round - 1]!;
    return [title(shown), ...describeRound(shown, options), ...evidence([shown])];
  }
  const finished = riff.turns.length === moves.length;
  return [
    ...isPage
      ? decisionRecord(riff, options)
      : [title(settings), ...standingConclusion(riff), ...cameFrom(settings.from)],
    ...riff.turns.flatMap((_, index) => {
      const blocks = describeTurn(riff, index, options);
      const isAtTop = index + 1 === riff.conclusion?.turn;
      return isAtTop ? [blocks[0]!, paragraph("It is at the top of this report.")] : blocks;
    }),
    ...finished ? [] : [paragraph({ quiet: `Turn ${riff.turns.length + 1} is under way.` })],
    ...finished && !isPage ? describeNextMoves(riff, session) : [],
    ...evidence(riff.turns),
  ];
}

function standingConclusion(riff: Riff): Block[] {
  const { conclusion } = riff;
  if (!conclusion) return [];
  const { turn, engine, date, commit } = conclusion;
  const when = [date && `, on ${date}`, commit && `, at commit ${shortCommit(commit)}`].join("");
  return [
    heading(2, "Conclusion"),
    ...overtaking(conclusion),
    ...describeConclusion(conclusion, riff),
    paragraph({ quiet: `By ${engine}, at turn ${turn}${when}.` }),
  ];
}

/** The recommendation, then who made it, when and from what, and then why. */
function decisionRecord(riff: Riff, options: RiffReportOptions): Block[] {
  const { conclusion, context } = riff;
  const { settings: { theme, repo, from }, begun } = options;
  const rounds = roundsOf(riff);
  const { date, commit } = conclusion ?? {};
  const provenance = describeProvenance({
    moment: date ? { date, commit } : rounds.at(-1)?.moment ?? begun,
    models: Object.assign({}, ...rounds.map(({ models }) => models)),
    ...{ judge: rounds.at(-1)?.judgeModel, context, repo, from },
  });
  if (!conclusion) {
    return [heading(1, theme), paragraph("Nothing has been concluded yet."), ...provenance];
  }
  const { engine, turn, challenge } = conclusion;
  const tested = challenge?.outcome
    ? `It was challenged, and ${challenge.outcome}.`
    : challenge
    ? ""
    : "Nobody has challenged it.";
  return [
    heading(1, theme),
    {
      callout: [
        paragraph({ quiet: "Recommendation" }),
        ...describeRecommendation(conclusion),
        ...overtaking(conclusion),
      ],
    },
    ...provenance,
    heading(2, "The reasons"),
    paragraph({ quiet: `By ${engine}, at turn ${turn}. ${tested}` }),
    ...describeReasons(conclusion, riff, options),
  ];
}

function overtaking({ overtaken, turn }: NonNullable<Riff["conclusion"]>): Block[] {
  const warning = `Overtaken: the dialogue has gone on since turn ${turn}.`;
  return overtaken
    ? [paragraph({ strong: warning, tone: "warn" }, " Conclude again to take that in.")]
    : [];
}

function citationsIn(turn: RiffTurn): Citation[] {
  const citing = turn.type === "round"
    ? cardsOf(turn).flatMap(({ ideas }) => ideas)
    : turn.type === "conclusion"
    ? [turn.conclusion, turn.conclusion?.challenge]
    : [];
  return citing.flatMap((it) => it?.citations ?? []);
}

/** One turn of the dialogue. Its heading has its number, which `fork --at` takes. */
export function describeTurn(riff: Riff, index: number, view: View = {}): Block[] {
  const turn = riff.turns[index]!;
  const previous = roundsOf({ turns: riff.turns.slice(0, index) }).at(-1);
  const [title, ...body] = turnBlocks(turn, { riff, previous, view });
  if (index === 0 || !title || !("heading" in title)) return [title!, ...body];
  return [
    heading(2, ...spansOf(title.heading), ` · turn ${index + 1}`),
    ...turn.context ? [paragraph({ quiet: `You added ${turn.context.join(", ")}` })] : [],
    ...body,
  ];
}

function turnBlocks(
  turn: RiffTurn,
  { riff, previous, view }: { riff: Riff; previous?: Round; view: View },
): Block[] {
  if (turn.type === "talk") return describeTalk(turn);
  if (turn.type === "conclusion") return describeConcluding(turn, riff, view);
  if (turn.type === "reject") {
    return [
      heading(2, `You rejected round ${previous!.round}`),
      ...turn.reason ? [{ quote: turn.reason }] : [],
      paragraph("From that round's ledger:"),
      ...describeLeftOut(previous!),
    ];
  }
  const reframed = previous && previous.theme !== turn.theme;
  return [
    ...reframed ? [heading(2, "You reframed the theme"), { quote: turn.theme }] : [],
    ...describeRound(turn, view),
  ];
}

function describeTalk({ picked, said, answers, failures }: Talk): Block[] {
  const verb = said ? "answers" : AIMS[aimOf(picked.length)];
  return [
    heading(2, said ? "You replied" : "You picked"),
    said ? { quote: said } : { list: picked.map(ideaLine) },
    ...answers.flatMap((
      { engine, text, seat = engine },
    ) => [paragraph({ strong: `${seat} ${verb}` }), { quote: text }]),
    ...failures.flatMap(describeFailure),
  ];
}

function describeConcluding({ conclusion, failure }: Concluding, riff: Riff, view: View): Block[] {
  const body = conclusion ? describeConclusion(conclusion, riff, view) : describeFailure(failure!);
  return [heading(2, "You asked for a conclusion"), ...body];
}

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
