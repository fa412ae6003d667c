import answerText from "../../../templates/prompts/riff-answer.md" with { type: "text" };
import challengeText from "../../../templates/prompts/riff-challenge.md" with { type: "text" };
import conclusionText from "../../../templates/prompts/riff-conclusion.md" with { type: "text" };
import { list, text, tidyKeys } from "../../files/fields.ts";
import { formatJson } from "../../files/json.ts";
import * as z from "../../files/zod.ts";
import type { BuiltInContext } from "../../session/built_in_flow.ts";
import type { Question } from "../../session/flow.ts";
import { template } from "../../session/prompt.ts";
import { isEllipsis, readJsonReply, replySchema } from "../../session/replies/read_json_reply.ts";
import { isOneModel, modelOf, personaOf } from "../../session/seats.ts";
import { squashed } from "../../text/phrases.ts";
import { briefed, type Briefing, briefingFor } from "../briefing/briefing.ts";
import { findingsJson } from "../evidence/citation.ts";
import { givenEvidence, wantedEvidence } from "../evidence/claims.ts";
import { SavedFindings } from "../evidence/saved_findings.ts";
import { type Concluding, type Conclusion, findIdea, type Riff, roundsOf } from "../riff.ts";
import { participantsOf, type RiffSettings } from "../settings.ts";
import { turnCall } from "./moves.ts";
import { partnerIn } from "./play_talk.ts";

const conclusionPrompt = template("riff-conclusion", conclusionText);
const challengePrompt = template("riff-challenge", challengeText);
const answerPrompt = template("riff-answer", answerText);

interface ConcludingContext extends BuiltInContext<RiffSettings> {
  riff: Riff;
  past: boolean;
  /** What the name of each of its calls starts with. */
  call: string;
  briefing: Briefing;
  author: string;
  findings: SavedFindings;
}

/** One call reads the whole dialogue and says what to do. With `challenge`, two more put that to the test. */
export async function playConclusion(
  context: BuiltInContext<RiffSettings>,
  { riff, challenge, past }: { riff: Riff; challenge?: boolean; past: boolean },
): Promise<Concluding> {
  const call = turnCall(riff.turns.length + 1);
  const briefing = briefingFor(context, riff, "concluder");
  const file = `${call}/evidence.json`;
  const findings = new SavedFindings(context.files, { file, briefing, wasPlayed: true });
  const author = partnerIn(riff, context.settings);
  const turn = { ...context, riff, past, call, briefing, author, findings };

  const { inputs, render } = briefed(conclusionPrompt, briefing);
  const outcome = await context.attempt(`${call}-conclusion`, {
    ...{ ...CONCLUSION, engine: author, repo: briefing.repo, past },
    prompt: { inputs, render: (dir) => findings.turnLookUpOn().then(() => render(dir)) },
  });
  if (!outcome.ok) return { type: "conclusion", failure: outcome.failure };
  const draft = await checked(turn, { ...outcome.value, engine: outcome.engine });
  return { type: "conclusion", conclusion: challenge ? await challenged(turn, draft) : draft };
}

/** Another engine or seat attacks a draft, and its author keeps or changes it. If a call fails, it stands. */
async function challenged(turn: ConcludingContext, draft: Conclusion): Promise<Conclusion> {
  const { call, past, briefing, author, settings: { repo } } = turn;
  const engine = challengerFor(turn);
  const seat = engine === author ? personaOf({ seat: 1, seats: 2 }) : "";
  const values = { draft: shownToModels(draft) };

  const attack = await turn.attempt(`${call}-objection`, {
    ...{ ...OBJECTION, engine, repo, past },
    prompt: briefed(challengePrompt, briefing, { values, asides: { seat } }),
  });
  if (!attack.ok) return { ...draft, challenge: { engine, failure: attack.failure } };
  const { objection, evidence } = attack.value;
  const [found = {}] = await turn.findings.of([{ texts: [objection], evidence }]);
  const models = ["conclusion", "objection"].map((step) => modelIn(turn, step));
  const challenge = {
    ...{ engine: attack.engine, objection, citations: found.citations },
    ...isOneModel(...models) && { one_model: models[0] },
  };

  const answer = await turn.attempt(`${call}-answer`, {
    ...{ ...ANSWER, engine: author, repo, past },
    prompt: briefed(answerPrompt, briefing, {
      values: { ...values, objection: formatJson({ objection, ...findingsJson(found) }).trim() },
    }),
  });
  if (!answer.ok) return { ...draft, challenge: { ...challenge, failure: answer.failure } };
  const { response, ...changes } = answer.value;
  const final = await checked(turn, revised(draft, changes));
  if (shownToModels(final) === values.draft) {
    return { ...final, challenge: { ...challenge, response, outcome: "kept" } };
  }
  const dropped = draft.constraints.filter((it) =>
    !final.constraints.some((kept) => isSame(it, kept))
  );
  const before = final.recommendation === draft.recommendation ? undefined : draft.recommendation;
  return { ...final, challenge: { ...challenge, response, outcome: "changed", before, dropped } };
}

/** Whether two texts differ only in letter case, white space or the stop at their end. */
function isSame(a: string, b: string): boolean {
  const bare = (text: string): string => squashed(text).toLowerCase().replace(/[.!。]+$/, "");
  return bare(a) === bare(b);
}

/** A new recommendation starts afresh, but for the person's constraints. Lesser changes amend the draft. */
function revised(draft: Conclusion, changes: Partial<Written>): Conclusion {
  const { recommendation = draft.recommendation } = changes;
  if (isSame(recommendation, draft.recommendation)) {
    return { ...draft, ...changes, recommendation: draft.recommendation };
  }
  const { constraints, engine } = draft;
  return { ideas: [], next_steps: [], constraints, engine, ...changes, recommendation };
}

/** A conclusion with its ids checked, and its citations looked up. */
async function checked(
  { riff, findings, warn }: ConcludingContext,
  { citations: _, ...given }: Conclusion,
): Promise<Conclusion> {
  const ideas = new Set<string>();
  for (const id of given.ideas) {
    const idea = findIdea(riff, id);
    if (idea) ideas.add(idea.id);
    else warn(`The conclusion rests on "${id}", but no idea has that id.`);
  }
  const { recommendation, why, dissent, would_change_it, objective, next_steps, evidence } = given;
  const texts = [recommendation, why, dissent, would_change_it, objective, ...next_steps];
  const [{ citations } = {}] = await findings.of([{ texts, evidence }]);
  return { ...given, ideas: [...ideas], ...citations && { citations }, ...findings.moment };
}

/** An engine of another model if there is one, or else any other, or else the author's own. */
function challengerFor(turn: ConcludingContext): string {
  const { author, riff } = turn;
  const { models } = roundsOf(riff).at(-1)!;
  const own = modelIn(turn, "conclusion");
  const others = participantsOf(turn.settings.engines)
    .filter(({ engine, name }) => engine !== author && name in models);
  const stranger = others.find(({ name }) => !isOneModel(models[name]!, own));
  return (stranger ?? others[0])?.engine ?? author;
}

function modelIn({ calls, call }: ConcludingContext, step: string): string {
  return modelOf(calls(`${call}-${step}`)[0]!, calls(`${call}-`));
}

function shownToModels(conclusion: Conclusion): string {
  const { recommendation, why, ideas, dissent, would_change_it, next_steps } = conclusion;
  const { constraints, objective } = conclusion;
  return formatJson({
    ...{ recommendation, why, ideas, dissent, would_change_it, next_steps, constraints, objective },
    ...findingsJson(conclusion),
  }).trim();
}

// How the replies of a concluding turn are asked for and read.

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
type Written = z.output<typeof fields>;

type ReplyReader<Value> = Required<Pick<Question<Value>, "schema">> & {
  read(reply: string): Value;
};

const asWritten = reading(fields, "recommendation");

/** Reads the conclusion: what to do, and why. */
const CONCLUSION: ReplyReader<
  Written & Record<"ideas" | "next_steps" | "constraints", string[]>
> = {
  schema: asWritten.schema,
  read: (reply) => ({ ideas: [], next_steps: [], constraints: [], ...asWritten.read(reply) }),
};

/** Reads the challenger's attack on the conclusion. */
const OBJECTION = reading(
  z.object({ objection: text(), evidence: givenEvidence }),
  "objection",
);

/** Reads the author's response, with whatever it changes. */
const ANSWER = reading(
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
