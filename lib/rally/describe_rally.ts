import type { View } from "../session/built_in_flow.ts";
import { command, runLine } from "../session/command_line.ts";
import type { CallFailure } from "../session/flow.ts";
import type { Moment } from "../session/moment.ts";
import {
  checkRound,
  describeFailure,
  describeProvenance,
  describeSharedModels,
} from "../session/report.ts";
import { type Block, heading, paragraph } from "../text/document.ts";
import { clipped, oneLine } from "../text/phrases.ts";
import { exchangesOf, type PlayedTurn, type Rally, type RallySettings } from "./rally.ts";

interface RallyReportOptions extends View {
  settings: RallySettings;
  session: string;
  begun?: Moment;
  /** The model that answered for each side. */
  models: Record<string, string>;
}

/** A rally's report. As a page, it is headed by its topic, and opens with its takeaway. */
export function describeRally(
  rally: Rally,
  { settings, session, begun, models, isPage }: RallyReportOptions,
): Block[] {
  const { brokenBy, summary, summaryFailure, roundsCompleted } = rally;
  const over = summary || summaryFailure || (brokenBy && roundsCompleted === 0);
  const enginesOf = (side: "host" | "backend"): string => {
    const played = rally.turns.filter((turn) => turn.side === side).map(({ engine }) => engine);
    return [...new Set(played)].join(", then ") || settings[side];
  };
  const failures = [brokenBy?.failure, summaryFailure].filter((f): f is CallFailure => Boolean(f));
  const standing = [
    `Backend: ${enginesOf("backend")}`,
    `Host: ${enginesOf("host")}`,
    `Rounds completed: ${roundsCompleted} of ${rally.rounds}`,
    `Status: ${status(rally) ?? (over ? "Converged naturally" : "In progress")}`,
  ];
  const takeaway = summary?.takeaway ? [{ quote: summary.takeaway }] : [];
  const opening: Block[] = isPage
    ? [
      heading(1, rally.topic),
      ...takeaway.map((quote) => ({ callout: [paragraph({ quiet: "Takeaway" }), quote] })),
      ...describeProvenance({ ...settings, moment: begun, models }),
      paragraph({ quiet: standing.join(" · ") }),
    ]
    : [
      heading(1, `Curiosity Engine — ${over ? "Session Complete" : "In Progress"}`),
      { list: [`Topic: ${rally.topic}`, ...standing, ...describeSharedModels(models)] },
      ...takeaway.flatMap((quote) => [heading(2, "Takeaway"), quote]),
    ];
  return [
    ...opening,
    ...failures.flatMap(describeFailure),
    ...failures.length > 0
      ? [
        paragraph("To ask again and carry on:"),
        command(runLine(session, "--retry")),
      ]
      : [],
    ...rally.turns.length > 0 ? [heading(2, "Full Rally Transcript")] : [],
    ...rally.turns.flatMap((turn) => [
      heading(3, `Round ${turn.round} · ${turn.side} (${turn.engine})`),
      ...words(turn),
    ]),
    ...summary || summaryFailure ? describeSummary(rally) : [],
  ];
}

/** The turns of one round. */
export function describeRallyRound(rally: Rally, round: number): Block[] {
  checkRound(round, rally.turns.at(-1)?.round ?? 0);
  return rally.turns.filter((turn) => turn.round === round)
    .flatMap((turn) => describeRallyTurn(turn, rally));
}

/** One turn, as it is shown on arrival. */
export function describeRallyTurn(turn: PlayedTurn, { rounds, topic }: Rally): Block[] {
  const title = `Round ${turn.round} of ${rounds} · ${turn.side} · ${clipped(oneLine(topic), 200)}`;
  return [heading(2, title), ...words(turn)];
}

function status({ brokenBy }: Rally): string | undefined {
  if (!brokenBy) return undefined;
  const { side, round, failure } = brokenBy;
  return `Early termination: the ${side} (${failure.engine}) broke the chain in round ${round}`;
}

function words({ round, side, answer, question }: PlayedTurn): Block[] {
  const serving = round === 1 && side === "host";
  return [...serving ? [] : labelled("Answer", answer), ...labelled("Question", question)];
}

function describeSummary(rally: Rally): Block[] {
  const { summary, summaryFailure } = rally;
  const kind = summaryFailure?.kind === "failed" ? "" : ` (${summaryFailure?.kind})`;
  const empty = [paragraph(`Empty, because the summary call failed${kind}.`)];
  const exchange = summary && exchangesOf(rally)[summary.exchange - 1];
  return [
    heading(2, "Most Interesting Exchange"),
    ...exchange
      ? [
        ...labelled(`The ${exchange.asked.side} asked`, exchange.asked.question),
        ...labelled(`The ${exchange.answered.side} answered`, exchange.answered.answer),
        paragraph({ strong: "Why it stands out:" }, ` ${summary.why}`),
      ]
      : empty,
    heading(2, "Open Threads"),
    ...summary ? [{ list: summary.openThreads }] : empty,
  ];
}

function labelled(label: string, text: string): Block[] {
  return [paragraph({ strong: label }), { quote: text }];
}
