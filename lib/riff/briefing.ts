import { contextText } from "../session/folder/context_files.ts";
import type { ToolContext } from "../session/tool.ts";
import { clipped, oneLine } from "../text/phrases.ts";
import { type Riff, type RiffTurn, roundsOf } from "./riff.ts";
import type { RiffSettings } from "./settings.ts";

// The account keeps only the latest of each thing, clipped, so that prompts stop growing.
const IDEAS = { most: 48, length: 160 };
const PICKS = { most: 8, length: 240 };
const TURNS = { most: 6, length: 900 };

/** What every prompt in a riff starts from. */
export type Briefing = { theme: string; context: string; repo: boolean; dialogue: string };

/** The briefing for the next turn. */
export function briefingFor(
  { settings, files }: Pick<ToolContext<RiffSettings>, "settings" | "files">,
  riff: Riff,
): Briefing {
  const context = contextText(files, settings.context);
  return { theme: riff.theme, context, repo: settings.repo, dialogue: account(riff) };
}

/** Whether a judge has more than the theme to check ideas against. */
export function isGrounded({ context, repo }: Briefing): boolean {
  return context !== "" || repo;
}

/** A short account of what the dialogue has covered. Its length has a fixed bound. */
function account(riff: Riff): string {
  const offered = roundsOf(riff).flatMap(({ merged }) => [...merged.clusters, ...merged.tangents])
    .map(({ mode, ideas }) => `(${mode}) ${ideas[0]!.idea_text}`);
  const picked = riff.turns.flatMap((turn) => turn.type === "talk" ? turn.picked : [])
    .map(({ idea_text }) => idea_text);
  return [
    section("Ideas already offered", offered, IDEAS),
    section("Ideas that the person picked", [...new Set(picked)], PICKS),
    section("The latest turns", riff.turns.flatMap(remarks), TURNS),
  ].filter(Boolean).join("\n\n");
}

function remarks(turn: RiffTurn): string[] {
  if (turn.type === "round") return [`Round ${turn.round} (${turn.mode}), on: ${turn.theme}`];
  if (turn.type === "reject") return ["The person rejected every idea in the last round."];
  const picks = turn.picked.map(({ idea_text }) => idea_text).join(" / ");
  const move = turn.said ? `The person said: ${turn.said}` : `The person picked: ${picks}`;
  return turn.answer ? [move, `Their partner answered: ${turn.answer.text}`] : [move];
}

function section(title: string, items: string[], bound: { most: number; length: number }): string {
  if (items.length === 0) return "";
  const left = items.length - bound.most;
  const lines = items.slice(-bound.most).map((item) => `- ${clipped(oneLine(item), bound.length)}`);
  return [`${title}${left > 0 ? ` (${left} older left out)` : ""}:`, ...lines].join("\n");
}
