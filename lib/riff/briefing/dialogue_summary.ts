// What a model is told of the dialogue. The person's words are whole. Of the models' words it keeps
// only the latest, clipped, so that prompts stop growing.
import { clipped, counted, listed, oneLine } from "../../text/phrases.ts";
import { citationText } from "../evidence/citation.ts";
import type { Cluster } from "../merge/result.ts";
import {
  cardsOf,
  oneModelBehind,
  otherWordings,
  picksOf,
  rejectedRounds,
  type Riff,
  type RiffTurn,
  type Round,
  roundsOf,
  type TaggedIdea,
} from "../riff.ts";

/** Who a summary is for. An id names its engine, so a brainstormer or a judge sees none. */
export type SummaryReader = "brainstormer" | "partner" | "concluder" | "successor";

/** How many items to keep, and how much of each. */
interface Bound {
  most: number;
  length: number;
}

const NARROW = {
  ideas: { most: 48, length: 200 },
  picks: { most: 8, length: 240 },
  turns: { most: 6, length: 900 },
};

const DETAILS = { most: 6, length: 600 };

// For the few prompts that must weigh the whole dialogue.
const WIDE = {
  ideas: { most: 200, length: 400 },
  picks: { most: 24, length: 400 },
  turns: { most: 60, length: 3000 },
};

/** A summary of what the dialogue has covered, of a bounded length. If it `isPlain`, no idea has details. */
export function dialogueSummary(
  riff: Riff,
  reader: SummaryReader,
  { isPlain = false } = {},
): string {
  const bounds = reader === "concluder" || reader === "successor" ? WIDE : NARROW;
  const seesIds = reader === "partner" || reader === "concluder";
  const named = (id: string, text: string): string => seesIds ? `${id} ${text}` : text;
  const rejected = rejectedRounds(riff);
  const offered = roundsOf(riff).flatMap((round) =>
    cardsOf(round).map((card, index): SummaryItem => {
      const { id, mode, label, ideas } = card;
      const facts = [
        seesIds && `card ${index + 1} of round ${round.round}`,
        mode,
        reader === "concluder" && label,
        rejected.has(round.round) && "rejected by the person",
      ];
      return {
        text: named(id, `(${facts.filter(Boolean).join(", ")}) ${ideas[0]!.idea_text}`),
        details: reader === "concluder" && !isPlain ? cardDetails(card, round) : "",
      };
    })
  );
  const picked = new Map(
    picksOf(riff).map(({ id, idea_text, wordings }) => {
      const text = named(id, idea_text);
      return [text, { text, details: isPlain ? "" : detailsOf({ wordings }) }];
    }),
  );
  return [
    latestItems("Ideas already offered", offered, bounds.ideas),
    seesIds && judgesQuestions(riff),
    latestItems("Ideas that the person picked", [...picked.values()], bounds.picks),
    turnHistory(riff, bounds.turns),
  ].filter(Boolean).join("\n\n");
}

interface SummaryItem {
  text: string;
  /** Lines that go under it, each after a line break. */
  details?: string;
}

/** What is known of an idea besides its words, as the lines that go under it in a list. */
export function detailsOf(
  { rationale, wordings = [], citations = [] }: Partial<TaggedIdea>,
  remarks: (string | undefined)[] = [],
): string {
  return [
    rationale && `Why: ${rationale}`,
    ...wordings.slice(0, DETAILS.most).map((words) => `Also put as: ${words}`),
    // One that is not there matters most.
    ...new Set(
      citations.toSorted((a, b) => Number(a.found) - Number(b.found)).slice(0, DETAILS.most)
        .map((citation) => `Cites ${citationText(citation)}`),
    ),
    ...remarks,
  ].flatMap((line) => line ? `\n  ${item(line, DETAILS.length)}` : []).join("");
}

function cardDetails(card: Cluster, round: Round): string {
  const first = card.ideas[0]!;
  const citations = card.ideas.flatMap((idea) => idea.citations ?? []);
  return detailsOf({ ...first, wordings: otherWordings(first, card), citations }, [
    card.reason && `The judge said: ${card.reason}`,
    oneModelBehind(card, round) &&
    "One model wrote all of these, so their agreement is not independent.",
  ]);
}

function judgesQuestions(riff: Riff): string {
  const round = roundsOf(riff).at(-1)!;
  const cards = round.merged.judged ? cardsOf(round) : [];
  const questions = cards.map(({ id, question }) => ({ text: `On ${id}: ${question}` }));
  return latestItems("What the judge asked the person in the last round", questions, NARROW.ideas);
}

/** The turns in order: all that the person said, among the latest of everything else. */
function turnHistory(riff: Riff, { most, length }: Bound): string {
  const personTexts = personTextsOf(riff);
  const whole = withinLimit(personTexts);
  const byTurn = Map.groupBy(personTexts, ({ turn }) => turn);
  const entries = riff.turns.flatMap((turn, index): (PersonText | string)[] => [
    ...(byTurn.get(index + 1) ?? []).map((it) => whole.has(it) ? it : `${it.lead} ${it.text}`),
    ...turnLines(turn),
  ]);
  const clippable = entries.flatMap((entry, index) => typeof entry === "string" ? index : []);
  const older = new Set(clippable.slice(0, -most));
  const lines = entries.filter((_, index) => !older.has(index))
    .map((entry) => typeof entry === "string" ? item(entry, length) : inFull(entry));
  const left = older.size > 0 ? ` (${older.size} older remarks left out)` : "";
  return lines.length > 0 ? [`The turns, in order${left}:`, ...lines].join("\n") : "";
}

function inFull({ lead, text }: PersonText): string {
  return text.includes("\n") ? `- ${lead}\n"""\n${text}\n"""` : `- ${lead} ${text}`;
}

function turnLines(turn: RiffTurn): string[] {
  switch (turn.type) {
    case "round":
      return [`Round ${turn.round} (${turn.mode}), on: ${turn.theme}`];
    case "reject":
      return turn.reason ? [] : ["The person rejected every idea in the last round."];
    case "conclusion":
      return turn.conclusion ? [`Their partner concluded: ${turn.conclusion.recommendation}`] : [];
    case "talk": {
      const picks = turn.picked.map(({ idea_text }) => idea_text).join(" / ");
      const who = turn.answers.length > 1 ? "One partner" : "Their partner";
      const answers = turn.answers.map(({ text }) => `${who} answered: ${text}`);
      return picks ? [`The person picked: ${picks}`, ...answers] : answers;
    }
  }
}

/** A titled list of the latest items, or "" if there are none. */
function latestItems(title: string, items: SummaryItem[], { most, length }: Bound): string {
  if (items.length === 0) return "";
  const left = items.length - most;
  const lines = items.slice(-most).map(({ text, details = "" }) => item(text, length) + details);
  return [`${title}${left > 0 ? ` (${left} older left out)` : ""}:`, ...lines].join("\n");
}

function item(text: string, length: number): string {
  return `- ${clipped(oneLine(text), length)}`;
}

// The person's own words, which every later prompt holds whole.

const MOST_CHARACTERS = 50_000;

/** Something that the person wrote. `lead` introduces it to a model. */
interface PersonText {
  turn: number;
  lead: string;
  text: string;
}

/** All that the person has written, but for the present theme, which heads every prompt. */
function personTextsOf({ theme, turns }: Riff): PersonText[] {
  const themes = new Set([theme]);
  return turns.flatMap((turn, index) => {
    const isNewTheme = turn.type === "round" && !themes.has(turn.theme) && themes.add(turn.theme);
    const said = isNewTheme
      ? { lead: "The person's theme was:", text: turn.theme }
      : personTextIn(turn);
    return said ? { turn: index + 1, ...said } : [];
  });
}

/** The person's reply in a turn, or their reason for rejecting a round. */
export function personTextIn(turn: RiffTurn): Omit<PersonText, "turn"> | undefined {
  if (turn.type === "talk" && turn.said) return { lead: "The person said:", text: turn.said };
  if (turn.type === "reject" && turn.reason) {
    return {
      lead: "The person rejected every idea in the last round, because:",
      text: turn.reason,
    };
  }
}

/**
 * The person's texts that fit in a prompt. The longest are dropped first, so a pasted log cannot
 * push out a short rule.
 */
function withinLimit(personTexts: PersonText[]): Set<PersonText> {
  let room = MOST_CHARACTERS;
  const shortestFirst = personTexts.toSorted((a, b) =>
    a.text.length - b.text.length || b.turn - a.turn
  );
  return new Set(shortestFirst.filter(({ text }) => (room -= text.length) >= 0));
}

/** What to tell the person, if the next prompt cannot hold all their words. */
export function limitWarning(riff: Riff): string | undefined {
  const personTexts = personTextsOf(riff);
  const whole = withinLimit(personTexts);
  const turns = personTexts.filter((it) => !whole.has(it)).map(({ turn }) => String(turn));
  if (turns.length === 0) return undefined;
  return `Prompts hold ${counted(MOST_CHARACTERS, "character")} of your words, so what you said ` +
    `in ${turns.length > 1 ? "turns" : "turn"} ${
      listed(turns, 40)
    } is now cut short or left out. ` +
    "Give long text with --context, which is always whole.";
}
