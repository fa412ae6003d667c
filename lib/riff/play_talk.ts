import turnText from "../../templates/prompts/riff-turn.md" with { type: "text" };
import { template } from "../session/prompt.ts";
import type { ToolContext } from "../session/tool.ts";
import { briefingFor } from "./briefing.ts";
import type { Move } from "./moves.ts";
import { pickedIdeas } from "./picked_ideas.ts";
import { type Riff, roundsOf, type Talk } from "./riff.ts";
import { partnerFor, type RiffSettings } from "./settings.ts";

const turnPrompt = template("riff-turn", turnText);

/** What a pick calls for: drill into one idea, weave two or three, or find what decides among more. */
export function aimOf(picks: number): "drill" | "weave" | "decide" {
  return picks === 1 ? "drill" : picks <= 3 ? "weave" : "decide";
}

/** The name of the call for the next turn, if that is an ordinary one. */
export function talkCall({ turns }: Riff): string {
  return `turn-${turns.length + 1}`;
}

/** An ordinary turn: one engine takes in the person's move, challenges it, and asks one question. */
export async function playTalk(
  context: ToolContext<RiffSettings>,
  { riff, move, past }: { riff: Riff; move: Move; past: boolean },
): Promise<Talk> {
  const picked = move.pick ? pickedIdeas(context, { ids: move.pick, riff }) : [];
  const ideas = picked.map(({ idea_text, rationale }) =>
    rationale ? `- ${idea_text} (${rationale})` : `- ${idea_text}`
  );
  const aims = { reply: move.reply ?? "", drill: "", weave: "", decide: "" };
  if (move.pick) aims[aimOf(picked.length)] = ideas.join("\n");

  const outcome = await context.attempt(talkCall(riff), {
    engine: partnerFor(context.settings, roundsOf(riff).at(-1)!.merged.engines),
    repo: context.settings.repo,
    prompt: turnPrompt({ ...briefingFor(context, riff), ...aims }),
    past,
  });
  const talk: Talk = { type: "talk", picked, said: move.reply };
  if (!outcome.ok) return { ...talk, failure: outcome.failure };
  return { ...talk, answer: { engine: outcome.engine, text: outcome.value } };
}
