// What each side is asked, and how its reply is read.
import serveText from "../../templates/prompts/rally-serve.md" with { type: "text" };
import summaryText from "../../templates/prompts/rally-summary.md" with { type: "text" };
import turnText from "../../templates/prompts/rally-turn.md" with { type: "text" };
import { isManual } from "../engines/engine_name.ts";
import { list, number, text } from "../files/fields.ts";
import * as z from "../files/zod.ts";
import type { BuiltInContext, BuiltInQuestion } from "../session/built_in_flow.ts";
import { contextText, savedContext } from "../session/folder/context_files.ts";
import { template } from "../session/prompt.ts";
import {
  dispensable,
  isEllipsis,
  readJsonReply,
  replySchema,
} from "../session/replies/read_json_reply.ts";
import { personaOf } from "../session/seats.ts";
import { parseTurn, type RallyTurn } from "./parse_turn.ts";
import { exchangesOf, type Rally, type RallySettings, type Side, type Summary } from "./rally.ts";

const servePrompt = template("rally-serve", serveText);
const turnPrompt = template("rally-turn", turnText);
const summaryPrompt = template("rally-summary", summaryText);

const MOST_THREADS = 3;
const summarySchema = z.object({
  takeaway: dispensable(text()),
  exchange: number(z.number().int().min(1)),
  why: text(),
  open_threads: list(text()).refine((threads) => threads.length > 0, "is empty"),
});
const wantedSchema = replySchema(summarySchema);

/** The question for whichever side is next. */
export function turnQuestion(
  { settings, files }: BuiltInContext<RallySettings>,
  { rally, side }: { rally: Rally; side: Side },
): BuiltInQuestion<RallyTurn> {
  const { topic, repo, relay } = settings;
  const last = rally.turns.at(-1);
  const shared = { topic, repo, context: contextText(savedContext(files, settings.context)) };
  const transcript = rally.turns
    .map(({ side, answer, question }) => `[${side}]\nANSWER: ${answer}\nQUESTION: ${question}`)
    .join("\n\n");
  const round = rally.roundsCompleted + 1;
  const values = last && { ...shared, side, round, transcript, question: last.question };
  // A person who plays both sides may be pasting from two different chats.
  const seats = settings.host === settings.backend && !isManual(settings.host) ? 2 : 1;
  const asides = {
    rounds: rally.rounds,
    seat: personaOf({ seat: side === "host" ? 2 : 1, seats }),
  };
  const prompt = values ? turnPrompt(values, asides) : servePrompt(shared, asides);
  return {
    engine: settings[side],
    prompt,
    repo,
    relay: side === "backend" ? relay : undefined,
    read: readTurn,
  };
}

/** The host's closing question. */
export function summaryQuestion(
  { settings, files, rules }: BuiltInContext<RallySettings>,
  rally: Rally,
): BuiltInQuestion<Summary> {
  const exchanges = exchangesOf(rally);
  return {
    engine: settings.host,
    schema: wantedSchema,
    prompt: summaryPrompt({
      topic: rally.topic,
      unanswered: rally.turns.at(-1)!.question,
      exchanges: exchanges.map(({ asked, answered }, index) =>
        `Exchange ${index + 1}\nQ: ${asked.question}\nA: ${answered.answer}`
      ).join("\n\n"),
    }, { context: contextText(savedContext(files, settings.context)) }),
    read(reply) {
      const { exchange, why, open_threads, takeaway } = readJsonReply(reply, {
        key: "exchange",
        schema: summarySchema,
        isLenient: rules.isLenient,
      });
      if (exchange > exchanges.length) {
        throw new Error(`It picks exchange ${exchange}, but the last is ${exchanges.length}.`);
      }
      const summary = { exchange, why, openThreads: open_threads.slice(0, MOST_THREADS) };
      return takeaway && !isEllipsis(takeaway) ? { ...summary, takeaway } : summary;
    },
  };
}

function readTurn(reply: string): RallyTurn {
  const turn = parseTurn(reply);
  const missing = [!turn.answer && "ANSWER:", !turn.question && "QUESTION:"].filter(Boolean);
  if (missing.length === 0) return turn;
  throw new Error(`It has no ${missing.join(" line and no ")} line with text after the label.`);
}
