// A session in format 1 saved each reply with a fingerprint of this account. Any change to its text
// would make those replies stale. No model is shown it.
import { inDisplayOrder } from "../merge/order.ts";
import { picksOf, type Riff, type RiffTurn, roundsOf } from "../riff.ts";
import { latestItems } from "./dialogue_summary.ts";

/** The dialogue as format 1 gave it. */
export function format1Summary(riff: Riff): string {
  const offered = roundsOf(riff).flatMap(({ merged }) => [
    ...merged.clusters.toSorted(inDisplayOrder()),
    ...merged.tangents.toSorted(inDisplayOrder()),
  ]).map(({ mode, ideas }) => `(${mode}) ${ideas[0]!.idea_text}`);
  const picked = new Set(picksOf(riff).map(({ idea_text }) => idea_text));
  return [
    latestItems("Ideas already offered", offered, { most: 48, length: 160 }),
    latestItems("Ideas that the person picked", [...picked], { most: 8, length: 240 }),
    latestItems("The latest turns", riff.turns.flatMap(remarks), { most: 6, length: 900 }),
  ].filter(Boolean).join("\n\n");
}

function remarks(turn: RiffTurn): string[] {
  if (turn.type === "conclusion") return [];
  if (turn.type === "round") return [`Round ${turn.round} (${turn.mode}), on: ${turn.theme}`];
  if (turn.type === "reject") {
    return [`The person rejected every idea in the last round.${turn.reason ?? ""}`];
  }
  const picks = turn.picked.map(({ idea_text }) => idea_text).join(" / ");
  const move = turn.said ? `The person said: ${turn.said}` : `The person picked: ${picks}`;
  return [move, ...turn.answers.map(({ text }) => `Their partner answered: ${text}`)];
}
