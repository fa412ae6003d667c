// A session is tracked in git, and replayed from its saved replies. So one of an earlier format is
// never rewritten: it is replayed by the rules under which those replies were saved.
import { byText } from "../text/by_text.ts";
import { clipped, oneLine } from "../text/phrases.ts";

const LABELS = ["VERIFIED-DIVERGENT", "CANDIDATE", "LIKELY", "UNIVERSAL"];
const MODES = ["expand", "propose", "evaluate", "subtract"];
const FIRST_ENGINES = ["codex", "agy", "claude"];

/** How a session's saved replies are read, and told to be stale. */
export interface ReplayRules {
  /** Whether JSON counts that is inside other JSON, or has a tab in a string. */
  isLenient: boolean;
  /**
   * Set for a session from before citations were looked up. A turn that it had played keeps its
   * labels, and the details that prompts have had since make none of its replies stale.
   */
  predatesEvidence?: true;
  /** What a riff's replies were fingerprinted with, if not the dialogue that their prompts held. */
  recordedDialogue?(turns: OlderTurn[]): string;
}

interface OlderIdea {
  id: string;
  engine: string;
  idea_text: string;
}

interface Card {
  label: string;
  mode: string;
  ideas: OlderIdea[];
}

/** As much of a riff's turn as format 1 went by. */
type OlderTurn =
  | { type: "conclusion" }
  | { type: "reject"; reason?: string | null }
  | { type: "talk"; said?: string | null; picked: OlderIdea[]; answers: { text: string }[] }
  | {
    type: "round";
    round: number;
    mode: string;
    theme: string;
    merged: { clusters: Card[]; tangents: Card[] };
  };

export const TODAYS_RULES: ReplayRules = { isLenient: true };

/** The rules for a session of this format. */
export function replayRulesOf(format: number): ReplayRules {
  // Format 1 went on without a reply that needed lenience, and what it built since would go stale.
  if (format === 1) return { isLenient: false, predatesEvidence: true, recordedDialogue };
  return format === 2 ? { ...TODAYS_RULES, predatesEvidence: true } : TODAYS_RULES;
}

/** No model is shown this text. Any change to it would make saved replies stale. */
function recordedDialogue(turns: OlderTurn[]): string {
  const offered = turns.flatMap((turn) =>
    turn.type === "round" ? [turn.merged.clusters, turn.merged.tangents] : []
  ).flatMap((cards) => cards.toSorted(inOrder))
    .map(({ mode, ideas }) => `(${mode}) ${ideas[0]!.idea_text}`);
  const picks = turns.flatMap((turn) => turn.type === "talk" ? turn.picked : []);
  const picked = [...new Set(picks.map(({ idea_text }) => idea_text))];
  return [
    latest("Ideas already offered", { items: offered, most: 48, length: 160 }),
    latest("Ideas that the person picked", { items: picked, most: 8, length: 240 }),
    latest("The latest turns", { items: turns.flatMap(remarks), most: 6, length: 900 }),
  ].filter(Boolean).join("\n\n");
}

/** Format 1 listed cards by label, then by mode, then by their first idea's engine and id. */
function inOrder(a: Card, b: Card): number {
  const [first, second] = [a, b].map(({ label, mode, ideas }) => {
    const { engine, id } = ideas[0]!;
    return [
      LABELS.indexOf(label) + 1,
      MODES.indexOf(mode),
      FIRST_ENGINES.includes(engine) ? FIRST_ENGINES.indexOf(engine) : FIRST_ENGINES.length,
      engine,
      id.replace(/\d+/g, (digits) => digits.padStart(6, "0")),
      id,
    ].join("\0");
  });
  return byText(first!, second!);
}

function remarks(turn: OlderTurn): string[] {
  if (turn.type === "conclusion") return [];
  if (turn.type === "round") return [`Round ${turn.round} (${turn.mode}), on: ${turn.theme}`];
  if (turn.type === "reject") {
    return [`The person rejected every idea in the last round.${turn.reason ?? ""}`];
  }
  const picks = turn.picked.map(({ idea_text }) => idea_text).join(" / ");
  const move = turn.said ? `The person said: ${turn.said}` : `The person picked: ${picks}`;
  return [move, ...turn.answers.map(({ text }) => `Their partner answered: ${text}`)];
}

function latest(
  title: string,
  { items, most, length }: { items: string[]; most: number; length: number },
): string {
  if (items.length === 0) return "";
  const left = items.length > most ? ` (${items.length - most} older left out)` : "";
  const lines = items.slice(-most).map((text) => `- ${clipped(oneLine(text), length)}`);
  return [`${title}${left}:`, ...lines].join("\n");
}
