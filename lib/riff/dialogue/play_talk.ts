import turnText from "../../../templates/prompts/riff-turn.md" with { type: "text" };
import { InputError } from "../../errors.ts";
import * as z from "../../files/zod.ts";
import { template } from "../../session/prompt.ts";
import type { ToolContext } from "../../session/tool.ts";
import { briefingFor } from "../briefing.ts";
import { findIdea, type Riff, roundsOf, type TaggedIdea, type Talk } from "../riff.ts";
import { ideaFields } from "../round/round_files.ts";
import { partnerFor, type RiffSettings } from "../settings.ts";
import { DIALOGUE, type Move } from "./moves.ts";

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

const PICKS = "calls/picks.json";

const picksSchema = z.array(
  z.object({ ...ideaFields, id: z.string(), engine: z.string(), tag: z.string() }),
);

/** The ideas with these ids. Each is copied, so that a pick outlives a refresh of its round. */
function pickedIdeas(
  { files, warn }: Pick<ToolContext<unknown>, "files" | "warn">,
  { ids, riff }: { ids: string[]; riff: Riff },
): TaggedIdea[] {
  const saved = files.readJson(PICKS, picksSchema) ?? [];
  const picked = ids.map((id) => {
    const current = findIdea(riff, id);
    if (current) return current;
    const copy = saved.find((idea) => idea.id.toLowerCase() === id.toLowerCase());
    if (!copy) {
      throw new InputError(
        `Cannot use ${files.shown(DIALOGUE)}: it picks "${id}", but no earlier round has an ` +
          "idea with that id. Correct it, or delete that move.",
      );
    }
    warn(`No round's files hold ${id} any more, so your pick keeps the words that it had.`);
    return copy;
  });
  const byId = new Map([...saved, ...picked].map((idea) => [idea.id, idea]));
  files.writeJson(PICKS, picksSchema.parse([...byId.values()]));
  return picked;
}
