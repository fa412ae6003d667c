// How the replies of a concluding turn are asked for and read.
import { list, text, tidyKeys } from "../../files/fields.ts";
import * as z from "../../files/zod.ts";
import type { Question } from "../../session/flow.ts";
import { isEllipsis, readJsonReply, replySchema } from "../../session/replies/read_json_reply.ts";
import { givenEvidence, wantedEvidence } from "../evidence/claims.ts";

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
  evidence: givenEvidence,
});

/** A conclusion, as a model writes it. */
export type Written = z.output<typeof fields>;

type ReplyReader<Value> = Required<Pick<Question<Value>, "schema">> & {
  read(reply: string): Value;
};

const conclusion = reading(fields, "recommendation");

/** What to do. */
export const CONCLUSION: ReplyReader<
  Written & Record<"ideas" | "next_steps" | "constraints", string[]>
> = {
  schema: conclusion.schema,
  read: (reply) => ({ ideas: [], next_steps: [], constraints: [], ...conclusion.read(reply) }),
};

/** The attack on that. */
export const OBJECTION = reading(
  z.object({ objection: text(), evidence: givenEvidence }),
  "objection",
);

/** The author's response, with whatever it changes. */
export const ANSWER = reading(
  z.object({ response: text(), ...fields.partial().shape }),
  "response",
);

/** Reads the JSON that has `key`. */
function reading<Shape extends z.ZodRawShape>(
  object: z.ZodObject<Shape>,
  key: string,
): ReplyReader<z.output<typeof object>> {
  const schema = z.preprocess((it) => tidyKeys(filledIn(it), Object.keys(object.shape)), object);
  const isEcho = (json: string): boolean => isBlank(JSON.parse(json)[key]);
  return {
    schema: replySchema(z.object({ ...object.shape, evidence: wantedEvidence })),
    read: (reply) => readJsonReply(reply, { key, schema, isEcho }),
  };
}

/** A reply's fields, without what was left blank or as the example had it. */
function filledIn(reply: unknown): unknown {
  const entries = Object.entries(Object(reply))
    .map(([key, it]) => [key, Array.isArray(it) ? it.filter((item) => !isBlank(item)) : it]);
  return Object.fromEntries(entries.filter(([, value]) => !isBlank(value)));
}

function isBlank(value: unknown): boolean {
  if (Array.isArray(value)) return value.length === 0;
  return typeof value === "string" && (!value.trim() || isEllipsis(value));
}
