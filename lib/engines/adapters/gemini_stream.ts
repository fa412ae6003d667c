// Reads `gemini -o stream-json`, with which Gemini works. Only that form says what it is doing.
import { jsonLinesIn } from "../../files/json.ts";
import * as z from "../../files/zod.ts";
import { exitCause, type ProgramResult } from "../../process/run_program.ts";
import type { Activity, Usage } from "../adapter.ts";
import type { EngineReply } from "../engine.ts";
import { CallError, classified } from "../failure.ts";
import { noResult, type OutputFormat, toolAction } from "./common/agent_cli.ts";

/** Gemini's exit code when it has no sign-in. */
export const NO_SIGN_IN = 41;

const eventSchema = z.object({
  type: z.string(),
  role: z.string().optional(),
  content: z.string().catch(""),
  message: z.string().optional(),
  status: z.string().optional(),
  tool_id: z.string().default(""),
  tool_name: z.string().default(""),
  parameters: z.unknown().optional(),
  error: z.object({ type: z.string().optional(), message: z.string().optional() }).optional(),
  stats: z.object({ input_tokens: z.number(), output_tokens: z.number() }).optional().catch(
    undefined,
  ),
});

type GeminiEvent = z.output<typeof eventSchema>;

/** The format for one call. Gemini's words come in pieces, which it gathers until the next event. */
export function streamFormat(): OutputFormat {
  let words = "";
  const actions = new Map<string, string>();
  const activityOf = (event: GeminiEvent): Activity[] => {
    if (event.type === "result") return [{ type: "finished", usage: usageOf(event) }];
    if (event.error?.type === "policy_violation") {
      return [{ type: "refused", action: actions.get(event.tool_id) ?? event.error.message ?? "" }];
    }
    if (event.type !== "tool_use") return [];
    const action = toolAction(event.tool_name, event.parameters);
    actions.set(event.tool_id, action);
    return [{ type: "tool", action }];
  };
  return {
    replyOf,
    activityIn: (line, channel) =>
      jsonLinesIn(channel === "stdout" ? line : "", eventSchema).flatMap((event): Activity[] => {
        const text = event.type === "message" ? "" : words;
        words = event.role === "assistant" ? words + event.content : "";
        return [...text ? [{ type: "said" as const, text }] : [], ...activityOf(event)];
      }),
  };
}

function replyOf(run: ProgramResult): EngineReply {
  if (run.code === NO_SIGN_IN) throw new CallError("signed out", exitCause(run));
  const events = jsonLinesIn(run.stdout, eventSchema);
  const result = events.findLast(({ type }) => type === "result");
  if (result && result.status !== "success") {
    const last = events.findLast(({ type }) => type === "error");
    throw apiFailure(result.error?.message ?? last?.message ?? "it gave no reason", run);
  }
  if (!result || run.code !== 0) throw noResult(run);
  const afterTools = events.slice(events.findLastIndex(({ type }) => type.startsWith("tool_")) + 1);
  const text = afterTools.filter(({ role }) => role === "assistant").map((it) => it.content).join(
    "",
  );
  return { text, ...usageOf(result) };
}

/** The failure that Gemini's `message` tells of. In a stream, only stderr has its HTTP status. */
export function apiFailure(message: string, { stderr }: ProgramResult, status?: number): CallError {
  if (message.includes("empty response")) return new CallError("empty", message);
  // An earlier error may be of the request with which it picks a model.
  const [before, ...errors] = stderr.split("Error when talking to Gemini API");
  const logged = errors.at(-1) ?? "";
  // A 404 is the one status that is never given.
  if (/\bModelNotFoundError: /.test(logged || before!)) {
    return new CallError("unknown model", message);
  }
  const found = /(?:\bcode: |^ {2}status: )([45]\d\d)\b/m.exec(logged)?.[1];
  return classified(message, { status: status ?? (found ? Number(found) : undefined) });
}

function usageOf({ stats }: GeminiEvent): Usage {
  return { inputTokens: stats?.input_tokens, outputTokens: stats?.output_tokens };
}
