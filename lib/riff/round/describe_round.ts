// A round as a person sees it: the portfolio for one mode, or the matrix for all.
import { type Block, heading, type Line, paragraph } from "../../text/document.ts";
import { counted } from "../../text/phrases.ts";
import { type Cluster, LABELS } from "../merge/result.ts";
import { cardsOf, type Round } from "../riff.ts";
import { type Mode, MODES } from "../terms.ts";

const MEANINGS: Record<typeof LABELS[number], string> = {
  "VERIFIED-DIVERGENT": "one engine alone, and it held up",
  CANDIDATE: "one engine alone, not judged",
  LIKELY: "several engines",
  UNIVERSAL: "every engine",
};

const UNIVERSAL_FLAGS: Partial<Record<Mode, string>> = {
  expand: "Every engine got here, so it is probably the obvious framing.",
  subtract: "Every engine would drop this, so it is probably right.",
};

const BREAKTHROUGH = { strong: "★ breakthrough", tone: "good" } as const;

/** A round's heading, who took part, its ideas, and what was left out. */
export function describeRound(round: Round, { isPage = false } = {}): Block[] {
  const { merged, mode } = round;
  const shape = mode === "all" ? "matrix · all modes" : `portfolio · ${mode}`;
  const title = `Round ${round.round} · ${shape} · ${counted(merged.engines.length, "engine")}`;
  const body = [
    ...isPage ? [byEngine(round)] : [],
    ...(mode === "all" ? matrix : portfolio)(round),
  ];
  return [
    heading(2, title),
    { list: opening(round) },
    ...merged.engines.length > 0 ? body : [],
    ...section("NEEDS-INFO: tangents", cards(round, merged.tangents)),
    ...section("Ledger", describeLeftOut(round)),
  ];
}

/** The ideas that were set aside and the engines that failed, each with its reason. */
export function describeLeftOut({ merged, broken, judgeFailure, notes }: Round): Block[] {
  const trimmed = merged.rejected.filter(({ verdict }) => verdict === "TRIMMED");
  const entries: Line[] = [
    ...broken.map((it) => `RUNTIME-BROKEN ${it.engine}. ${it.message}`),
    ...judgeFailure ? [`The judge, ${judgeFailure.engine}, failed. ${judgeFailure.message}`] : [],
    ...merged.rejected.filter(({ verdict }) => verdict !== "TRIMMED")
      .map(({ id, verdict, reason }) => [`${verdict} `, { code: id }, `: ${reason}`]),
    ...trimmed.slice(0, 1).map((it) => `TRIMMED ${counted(trimmed.length, "idea")}, ${it.reason}`),
    ...merged.warnings,
    ...notes.map(({ engine, text }) => `A note from ${engine}: ${text}`),
  ];
  return [entries.length > 0 ? { list: entries } : paragraph("No idea was set aside.")];
}

function opening({ theme, merged, broken, judgeFailure, grounded }: Round): Line[] {
  const failed = broken.map(({ engine }) => engine).join(", ");
  const ran = `Ran: ${merged.engines.join(", ") || "none"}${failed && `. Failed: ${failed}`}`;
  if (merged.engines.length === 0) return [ran];
  const count = (label: string): number => merged.clusters.filter((c) => c.label === label).length;
  return [
    ran,
    LABELS.map((label) => `${count(label)} ${label}`).join(" · "),
    merged.degraded && "Degraded: one usable engine, so no second engine could confirm anything.",
    !merged.judged && merged.clusters.length > 0 &&
    `${judgeFailure ? "The judge failed" : "No judge"}, so ideas are clustered ` +
      "by wording alone, and nothing is verified.",
    merged.judged && !grounded &&
    `No context was given: the hallucination check had only the ${theme ? "theme" : "ideas"}.`,
  ].filter((line) => line !== false);
}

function portfolio(round: Round): Block[] {
  const { clusters, judged } = round.merged;
  return [
    ...LABELS.flatMap((label) =>
      section(
        `${label}: ${MEANINGS[label]}`,
        cards(round, clusters.filter((cluster) => cluster.label === label)),
      )
    ),
    ...judged ? reading(round) : [],
  ];
}

function matrix(round: Round): Block[] {
  const { clusters, breakthrough } = round.merged;
  const inMode = (mode: Mode): Cluster[] => clusters.filter((it) => it.mode === mode);
  const row = (mode: Mode): Line[] => [
    { strong: mode },
    ...LABELS.map((label) => String(inMode(mode).filter((it) => it.label === label).length || "·")),
  ];
  const best = cards(round, clusters.filter(({ id }) => id === breakthrough));
  return [
    { table: [["Mode", ...LABELS], ...MODES.map(row)] },
    heading(3, "Top breakthrough"),
    ...breakthrough ? best : [paragraph("There is no verified lone idea in this round.")],
    ...reading(round),
    ...MODES.flatMap((mode) => section(mode, cards(round, inMode(mode), otherWordings))),
  ];
}

/** The numbers of the cards that each engine had a part in, by mode. */
function byEngine(round: Round): Block {
  const { engines } = round.merged;
  const all = cardsOf(round);
  const numbers = (mode: Mode, engine: string): string =>
    all.flatMap((it, index) => it.mode === mode && it.engines.includes(engine) ? index + 1 : [])
      .join(", ") || "·";
  const rows = MODES.filter((mode) => all.some((it) => it.mode === mode))
    .map((mode) => [{ strong: mode }, ...engines.map((engine) => numbers(mode, engine))]);
  return { table: [["Cards by mode and engine", ...engines], ...rows] };
}

function reading({ merged }: Round): Block[] {
  return [
    heading(3, "Diamond reading"),
    paragraph({ strong: merged.next_mode }, ` would help most now. ${merged.reading}`),
  ];
}

function cards(round: Round, clusters: Cluster[], details = inFull): Block[] {
  const all = cardsOf(round);
  const card = (cluster: Cluster): Block[] => {
    const { id, tag, ideas } = cluster;
    const mark = id === round.merged.breakthrough ? [" ", BREAKTHROUGH] : [];
    const number = { strong: `Card ${all.indexOf(cluster) + 1}` };
    return [
      paragraph(number, " ", { code: id }, " ", { code: tag }, ...mark),
      { quote: ideas[0]!.idea_text },
      { list: details(cluster, round) },
    ];
  };
  return clusters.length > 0 ? [{ cards: clusters.map(card) }] : [];
}

function inFull(cluster: Cluster, round: Round): Line[] {
  const { rationale, connection_to_theme } = cluster.ideas[0]!;
  const { mode, label, moved_from } = cluster;
  const otherMode = round.mode !== "all" && mode !== round.mode && `In ${mode} mode.`;
  const remark = moved_from ? `Moved from ${moved_from} to ${mode} by the judge.` : otherMode;
  const flag = label === "UNIVERSAL" && UNIVERSAL_FLAGS[mode];
  return [
    ...field("Why:", rationale),
    ...field("Link to the theme:", connection_to_theme),
    ...otherWordings(cluster),
    ...[remark, flag].flatMap((text) => text ? [{ quiet: text }] : []),
    ...field("Question:", cluster.question),
  ];
}

function field(name: string, text?: string): Line[] {
  return text ? [[{ strong: name }, ` ${text}`]] : [];
}

function otherWordings({ ideas }: Cluster): Line[] {
  return ideas.slice(1).map(({ id, idea_text }) => [{ code: id }, ` put it: ${idea_text}`]);
}

/** Blocks under a title, if there are any. */
export function section(title: string, blocks: Block[]): Block[] {
  return blocks.length > 0 ? [heading(3, title), ...blocks] : [];
}
