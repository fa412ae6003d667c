// A round as a person sees it: the portfolio for one mode, or the matrix for all.
import type { View } from "../../session/built_in_flow.ts";
import { describeSharedModels } from "../../session/report.ts";
import { isOneModel } from "../../session/seats.ts";
import {
  type Block,
  heading,
  type Inline,
  type Line,
  paragraph,
  separated,
} from "../../text/document.ts";
import { fingerprint } from "../../text/fingerprint.ts";
import { clipped, counted, oneLine } from "../../text/phrases.ts";
import { citationLines } from "../evidence/citation.ts";
import { type Cluster, LABELS } from "../merge/result.ts";
import { cardsOf, oneModelBehind, type Round } from "../riff.ts";
import { type Mode, MODES } from "../terms.ts";

const MEANINGS: Record<typeof LABELS[number], string> = {
  "VERIFIED-DIVERGENT": "one engine alone, and it held up",
  CANDIDATE: "one engine alone, not verified",
  LIKELY: "several engines",
  UNIVERSAL: "every engine",
};

const UNIVERSAL_FLAGS: Partial<Record<Mode, string>> = {
  expand: "Every engine got here, so it is probably the obvious framing.",
  subtract: "Every engine would drop this, so it is probably right.",
};

const LONGEST_CELL = 90;

const BREAKTHROUGH = { strong: "★ breakthrough", tone: "good" } as const;

/** A round's heading, who took part, its ideas, and what was left out. */
export function describeRound(round: Round, view: View = {}): Block[] {
  const { merged, mode } = round;
  const shape = mode === "all" ? "matrix · all modes" : `portfolio · ${mode}`;
  const title = `Round ${round.round} · ${shape} · ${counted(merged.engines.length, "engine")}`;
  const body = [
    ...view.isPage ? [byEngine(round)] : [],
    ...(mode === "all" ? matrix : portfolio)(round, view),
  ];
  return [
    heading(2, title),
    { list: opening(round) },
    ...merged.engines.length > 0 ? body : [],
    ...section("NEEDS-INFO: tangents", cards(merged.tangents, { round, view })),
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
      .map((
        { id, verdict, reason },
      ) => [`${verdict} `, { code: id, anchor: anchorOf(id) }, `: ${reason}`]),
    ...trimmed.slice(0, 1).map((it) => `TRIMMED ${counted(trimmed.length, "idea")}, ${it.reason}`),
    ...merged.warnings,
    ...notes.map(({ engine, text }) => `A note from ${engine}: ${text}`),
  ];
  return [entries.length > 0 ? { list: entries } : paragraph("No idea was set aside.")];
}

function opening(round: Round): Line[] {
  const { theme, merged, broken, judgeFailure, grounded, models, judgeModel = "" } = round;
  const authors = merged.engines.map((name) => models[name] ?? name);
  const failed = broken.map(({ engine }) => engine).join(", ");
  const ran = `Ran: ${merged.engines.join(", ") || "none"}${failed && `. Failed: ${failed}`}`;
  if (merged.engines.length === 0) return [ran];
  const count = (label: string): number => merged.clusters.filter((c) => c.label === label).length;
  return [
    ran,
    LABELS.map((label) => `${count(label)} ${label}`).join(" · "),
    ...describeSharedModels(models),
    merged.judged && isOneModel(...authors, judgeModel) &&
    `The judge was the model that wrote every idea, ${judgeModel}.`,
    merged.degraded && "Degraded: one usable engine, so no second engine could confirm anything.",
    !merged.judged && merged.clusters.length > 0 &&
    `${judgeFailure ? "The judge failed" : "No judge"}, so ideas are clustered ` +
      "by wording alone, and nothing is verified.",
    merged.judged && !grounded &&
    `No context was given: the hallucination check had only the ${theme ? "theme" : "ideas"}.`,
  ].filter((line) => line !== false);
}

function portfolio(round: Round, view: View): Block[] {
  const { clusters, judged } = round.merged;
  return [
    ...LABELS.flatMap((label) => {
      const some = clusters.filter((cluster) => cluster.label === label);
      const isRepeated = some.every((it) => oneModelBehind(it, round));
      const meaning = isRepeated ? "one model, more than once" : MEANINGS[label];
      return section(`${label}: ${meaning}`, cards(some, { round, view }));
    }),
    ...judged ? reading(round) : [],
  ];
}

function matrix(round: Round, view: View): Block[] {
  const { clusters, breakthrough } = round.merged;
  const inMode = (mode: Mode): Cluster[] => clusters.filter((it) => it.mode === mode);
  const best = clusters.find(({ id }) => id === breakthrough);
  return [
    { table: grid(round) },
    heading(3, "Top breakthrough"),
    best
      ? paragraph(cardLink(best, round), ` · ${best.ideas[0]!.idea_text} `, { code: best.tag })
      : paragraph("There is no verified lone idea in this round."),
    ...reading(round),
    ...MODES.flatMap((mode) => section(mode, cards(inMode(mode), { round, view }))),
  ];
}

/** Modes down and labels across, with the start of one idea in each cell. */
function grid(round: Round): Line[][] {
  const { clusters } = round.merged;
  const labels = LABELS.filter((label) => clusters.some((it) => it.label === label));
  const rows = MODES.flatMap((mode) => {
    const columns = labels.map((label) =>
      clusters.filter((it) => it.mode === mode && it.label === label)
    );
    return Array.from({ length: Math.max(1, ...columns.map(({ length }) => length)) }, (_, n) => [
      n === 0 ? { strong: mode } : "",
      ...columns.map(({ [n]: card }): Line =>
        card
          ? [
            cardLink(card, round),
            ` · ${clipped(oneLine(card.ideas[0]!.idea_text), LONGEST_CELL)}`,
          ]
          : ""
      ),
    ]);
  });
  return [["Mode", ...labels], ...rows];
}

/** The numbers of the cards that each engine had a part in, by mode. */
function byEngine(round: Round): Block {
  const { engines } = round.merged;
  const all = cardsOf(round);
  const numbers = (mode: Mode, engine: string): Line =>
    separated(
      all.filter((it) => it.mode === mode && it.engines.includes(engine)).map((card) =>
        cardLink(card, round)
      ),
      " ",
    );
  const rows = MODES.filter((mode) => all.some((it) => it.mode === mode))
    .map((mode) => [{ strong: mode }, ...engines.map((engine) => numbers(mode, engine))]);
  return { table: [["Cards by mode and engine", ...engines], ...rows] };
}

function cardLink(card: Cluster, round: Round): Inline {
  return { code: String(cardsOf(round).indexOf(card) + 1), to: `#${anchorOf(card.id)}` };
}

/** The name of an idea's place on a page. */
export function anchorOf(id: string): string {
  return `idea-${fingerprint(id)}`;
}

function reading({ merged }: Round): Block[] {
  return [
    heading(3, "Diamond reading"),
    paragraph({ strong: merged.next_mode }, ` would help most now. ${merged.reading}`),
  ];
}

function cards(clusters: Cluster[], { round, view }: { round: Round; view: View }): Block[] {
  const all = cardsOf(round);
  const card = (cluster: Cluster): Block[] => {
    const { id, ideas } = cluster;
    const mark = id === round.merged.breakthrough ? [" ", BREAKTHROUGH] : [];
    return [
      paragraph({ strong: `Card ${all.indexOf(cluster) + 1}` }, ...mark),
      { quote: ideas[0]!.idea_text },
      { list: details(cluster, { round, view }) },
    ];
  };
  return clusters.length > 0 ? [{ cards: clusters.map(card) }] : [];
}

/** In a matrix, a card is brief: it has the other wordings, and whatever bears on its label. */
function details(cluster: Cluster, { round, view }: { round: Round; view: View }): Line[] {
  const { id, tag, mode, label, moved_from, reason, question, ideas } = cluster;
  const { rationale, connection_to_theme } = ideas[0]!;
  const isBrief = round.mode === "all" && id !== round.merged.breakthrough &&
    label !== "NEEDS-INFO";
  const otherMode = round.mode !== "all" && mode !== round.mode && `In ${mode} mode.`;
  const remark = moved_from ? `Moved from ${moved_from} to ${mode} by the judge.` : otherMode;
  const model = oneModelBehind(cluster, round);
  const flag = model
    ? `One model, ${model}, gave all of these, so their agreement is not independent.`
    : label === "UNIVERSAL" && !isBrief && UNIVERSAL_FLAGS[mode];
  const named = (id: string): Inline => ({ code: id, anchor: anchorOf(id) });
  return [
    ...isBrief
      ? []
      : [...field("Why:", rationale), ...field("Link to the theme:", connection_to_theme)],
    ...ideas.slice(1).map((it): Line => [named(it.id), ` put it: ${it.idea_text}`]),
    ...citationLines(ideas.flatMap(({ citations }) => citations ?? []), view),
    ...field("The judge:", reason),
    ...[remark, flag].flatMap((text) => text ? [{ quiet: text }] : []),
    ...isBrief ? [] : field("Question:", question),
    [named(id), " ", { code: tag }],
  ];
}

function field(name: string, text?: string): Line[] {
  return text ? [[{ strong: name }, ` ${text}`]] : [];
}

/** Blocks under a title, if there are any. */
export function section(title: string, blocks: Block[]): Block[] {
  return blocks.length > 0 ? [heading(3, title), ...blocks] : [];
}
