import conclusionText from "../../../templates/prompts/riff-conclusion.md" with { type: "text" };
import { list, text, tidyKeys } from "../../files/fields.ts";
import * as z from "../../files/zod.ts";
import type { BuiltInContext } from "../../session/built_in_flow.ts";
import { template } from "../../session/prompt.ts";
import {
  isPlaceholder,
  readJsonReply,
  replySchema,
} from "../../session/replies/read_json_reply.ts";
import { briefed, briefingFor } from "../briefing/briefing.ts";
import { type Concluding, type Conclusion, findIdea, type Riff } from "../riff.ts";
import type { RiffSettings } from "../settings.ts";
import { turnCall } from "./moves.ts";
import { partnerIn } from "./play_talk.ts";

const conclusionPrompt = template("riff-conclusion", conclusionText);

// A field that does not fit is corrected and not dropped, since it may hold a constraint.
const fields = z.object({
  recommendation: text(),
  why: text().optional(),
  ideas: list(text()).optional(),
  dissent: text().optional(),
  would_change_it: text().optional(),
  next_steps: list(text()).optional(),
  constraints: list(text()).optional(),
  objective: text().optional(),
});
const schema = z.preprocess((it) => tidyKeys(filledIn(it), Object.keys(fields.shape)), fields);
const wantedSchema = replySchema(fields);

/** One call, which reads the whole dialogue and says what to do. */
export async function playConclusion(
  context: BuiltInContext<RiffSettings>,
  { riff, past }: { riff: Riff; past: boolean },
): Promise<Concluding> {
  const outcome = await context.attempt(`${turnCall(riff.turns.length + 1)}-conclusion`, {
    engine: partnerIn(riff, context.settings),
    repo: context.settings.repo,
    schema: wantedSchema,
    prompt: briefed(conclusionPrompt, briefingFor(context, riff, "concluder")),
    read: readConclusion,
    past,
  });
  if (!outcome.ok) return { type: "conclusion", failure: outcome.failure };
  const { value, engine } = outcome;
  const ideas = new Set<string>();
  for (const id of value.ideas) {
    const idea = findIdea(riff, id);
    if (idea) ideas.add(idea.id);
    else context.warn(`The conclusion rests on "${id}", but no idea has that id.`);
  }
  return { type: "conclusion", conclusion: { ...value, ideas: [...ideas], engine } };
}

function readConclusion(reply: string): Omit<Conclusion, "engine"> {
  const isEcho = (json: string): boolean => isBlank(JSON.parse(json).recommendation);
  const given = readJsonReply(reply, { key: "recommendation", schema, isEcho });
  const { ideas = [], next_steps = [], constraints = [] } = given;
  return { ...given, ideas, next_steps, constraints };
}

/** A reply's fields, without what was left blank or as the example had it. */
function filledIn(reply: unknown): unknown {
  const entries = Object.entries(Object(reply)).filter(([, value]) => !isBlank(value));
  return Object.fromEntries(
    entries.map(([key, it]) => [key, Array.isArray(it) ? it.filter((item) => !isBlank(item)) : it]),
  );
}

function isBlank(value: unknown): boolean {
  return typeof value === "string" && (!value.trim() || isPlaceholder(value));
}
