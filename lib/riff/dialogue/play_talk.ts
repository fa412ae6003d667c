import turnText from "../../../templates/prompts/riff-turn.md" with { type: "text" };
import { InputError } from "../../errors.ts";
import * as z from "../../files/zod.ts";
import type { BuiltInContext } from "../../session/built_in_flow.ts";
import { template, type Values } from "../../session/prompt.ts";
import { briefed, briefingFor } from "../briefing/briefing.ts";
import { detailsOf } from "../briefing/dialogue_summary.ts";
import { byEngine, idKey } from "../merge/order.ts";
import { findIdea, type Riff, roundsOf, type TaggedIdea, type Talk } from "../riff.ts";
import { ideaFields } from "../round/round_files.ts";
import { type Participant, partnerFor, type RiffSettings } from "../settings.ts";
import { participantsIn } from "../turn_participants.ts";
import { DIALOGUE, type Move, turnCall } from "./moves.ts";

const turnPrompt = template("riff-turn", turnText);

/** What a pick calls for: drill into one idea, weave two or three, or find what decides among more. */
export function aimOf(picks: number): "drill" | "weave" | "decide" {
  return picks === 1 ? "drill" : picks <= 3 ? "weave" : "decide";
}

/** An ordinary turn: an engine takes in the person's move, challenges it, and asks one question. */
export async function playTalk(
  context: BuiltInContext<RiffSettings>,
  { riff, move, past }: { riff: Riff; move: Move; past: boolean },
): Promise<Talk> {
  const picked = move.pick ? pickedIdeas(context, { ids: move.pick, riff }) : [];
  const aims = ({ isPlain = false } = {}): Values => ({
    ...{ reply: move.reply ?? "", drill: "", weave: "", decide: "" },
    ...move.pick &&
      { [aimOf(picked.length)]: picked.map((it) => pickText(it, isPlain)).join("\n") },
  });
  const values = aims({ isPlain: context.rules.predatesEvidence });
  const briefing = briefingFor(context, riff, "partner");
  const calls = callsFor(context, { riff, move, past });
  const outcomes = await Promise.all(calls.map(({ call, engine, seat }) => {
    const asides = { ...aims(), seat: seat?.persona ?? "" };
    const prompt = briefed(turnPrompt, briefing, { values, asides });
    return context.attempt(call, { engine, repo: briefing.repo, prompt, past });
  }));
  const answers = outcomes.flatMap((it, index) => {
    const { seat } = calls[index]!;
    return it.ok ? { engine: it.engine, text: it.value, ...seat && { seat: seat.name } } : [];
  });
  const failures = outcomes.flatMap((it) => it.ok ? [] : it.failure);
  const first = answers[0] ? { answer: answers[0] } : { failure: failures[0] };
  return { type: "talk", picked, said: move.reply, answers, failures, ...first };
}

function pickText(idea: TaggedIdea, isPlain: boolean): string {
  const { idea_text, rationale } = idea;
  const line = rationale ? `- ${idea_text} (${rationale})` : `- ${idea_text}`;
  return isPlain ? line : line + detailsOf({ ...idea, rationale: undefined });
}

/** Who is asked: the partner, or every engine. `seat` is set where an engine has several. */
function callsFor(
  context: BuiltInContext<RiffSettings>,
  { riff, move, past }: { riff: Riff; move: Move; past: boolean },
): { call: string; engine: string; seat?: Participant }[] {
  const call = turnCall(riff.turns.length + 1);
  if (!move.all) return [{ call, engine: partnerIn(riff, context.settings) }];
  const prefix = `${call}-from-`;
  const isFinished = past && context.calls(prefix).length > 0;
  const all = participantsIn(context, { prefix, past, isFinished })
    .sort((a, b) => byEngine(a.name, b.name));
  return all.map((seat) => {
    const { name, engine } = seat;
    const isShared = all.some((other) => other !== seat && other.engine === engine);
    return { call: prefix + name, engine, ...isShared && { seat } };
  });
}

/** The engine that the person is talking to now. */
export function partnerIn(riff: Riff, settings: RiffSettings): string {
  return partnerFor(settings, roundsOf(riff).at(-1)!.merged.engines);
}

const PICKS = "calls/picks.json";

const picksSchema = z.array(
  z.object({ ...ideaFields, id: z.string(), engine: z.string(), tag: z.string() }),
);

/** The ideas with these ids. Each is copied, so that a pick outlives a refresh of its round. */
function pickedIdeas(
  { files, warn }: Pick<BuiltInContext<unknown>, "files" | "warn">,
  { ids, riff }: { ids: string[]; riff: Riff },
): TaggedIdea[] {
  const saved = files.readOnce(PICKS, picksSchema) ?? [];
  const picked = ids.map((id) => {
    const current = findIdea(riff, id);
    if (current) return current;
    const copy = saved.find((idea) => idKey(idea.id) === idKey(id));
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
