import { jsonIn } from "../../files/json.ts";
import * as z from "../../files/zod.ts";
import type { Adapter } from "../adapter.ts";
import type { EngineReply } from "../engine.ts";
import { CallError, classified } from "../failure.ts";
import { strictSchema } from "../schema_dialects.ts";
import { callServer, type HttpAnswer } from "./common/http.ts";

/** A shorter key, such as "not-needed", is a stand-in, and may well be a word of a reply. */
const SHORTEST_KEY = 16;

/** Some servers leave a model's reasoning at the start of its reply. */
const REASONING = /^\s*<think>[^]*?<\/think>\s*/;

const contentSchema = z.union([
  z.string(),
  z.array(z.object({ text: z.string().default("") }))
    .transform((parts) => parts.map(({ text }) => text).join("")),
]);

const completionSchema = z.object({
  model: z.string().optional().catch(undefined),
  choices: z.tuple([z.object({
    message: z.object({ content: contentSchema.nullish() }),
    finish_reason: z.string().nullish(),
  })], z.unknown()),
  usage: z.object({
    prompt_tokens: z.number(),
    completion_tokens: z.number(),
    /** Dollars, which OpenRouter adds. */
    cost: z.number().optional().catch(undefined),
  }).optional().catch(undefined),
});

const detailSchema = z.object({ message: z.string(), code: z.unknown().optional() });
const errorSchema = z.union([
  z.object({ error: detailSchema }).transform(({ error }) => error),
  z.object({ error: z.string() }).transform(({ error }) => ({ message: error, code: undefined })),
  detailSchema,
]);

/** Where a server is, and the variable that holds its key. */
interface Server {
  url: string;
  key_env?: string;
}

/** Any server that speaks OpenAI's chat completions. It has no tools, so it never sees the project. */
export function openaiAdapter(server: Server): Adapter {
  // `doctor` looks at any project's servers, so this sends no key.
  const probe = (signal: AbortSignal): Promise<HttpAnswer> =>
    call({ url: server.url }, { path: "models", signal });
  return {
    async preflight({ signal }) {
      keyOf(server);
      // Not every server lists its models, so any answer will do.
      await probe(signal);
    },
    async isSignedIn(signal) {
      if (server.key_env) return undefined;
      const answer = await probe(signal);
      if (answer.status === 401) throw failureOf(answer, server);
      return jsonIn(answer.text, z.object({ data: z.array(z.unknown()) })) && true;
    },
    async ask({ prompt, schema, model, signal }) {
      const body = { model, messages: [{ role: "user", content: prompt }] };
      const complete = (more = {}): Promise<HttpAnswer> =>
        call(server, { path: "chat/completions", body: { ...body, ...more }, signal });
      const strict = schema && strictSchema(schema);
      if (!strict) return replyOf(await complete(), server);
      const json_schema = { name: "reply", strict: true, schema: strict };
      const answer = await complete({ response_format: { type: "json_schema", json_schema } });
      // A server may know nothing of schemas. The prompt asks for the same JSON.
      return replyOf([400, 422].includes(answer.status) ? await complete() : answer, server);
    },
  };
}

/** Makes a request with the key. A server may quote the key, so it is masked in the answer. */
async function call(
  server: Server,
  { path, ...request }: { path: string; body?: unknown; signal: AbortSignal },
): Promise<HttpAnswer> {
  const key = keyOf(server);
  const url = new URL(server.url);
  url.pathname = `${url.pathname.replace(/(\/chat\/completions)?\/*$/, "")}/${path}`;
  const answer = await callServer(url.href, {
    ...request,
    headers: key ? { authorization: `Bearer ${key}` } : {},
    unanswered: new CallError("unreachable", `nothing answers at ${server.url}`, {
      advice: "Start the server, or correct its url in riffloop.yaml.",
    }),
  });
  const isSecret = key && (key.length >= SHORTEST_KEY || answer.status >= 400);
  return isSecret ? { ...answer, text: answer.text.replaceAll(key, "***") } : answer;
}

function keyOf({ key_env: name }: Server): string | undefined {
  if (!name) return undefined;
  const key = Deno.env.get(name)?.trim() ?? "";
  if (/^[!-~]+$/.test(key)) return key;
  const cause = key ? "holds a space or another character that no key has" : "is not set";
  throw new CallError("signed out", `${name} ${cause}`, { advice: `Set ${name} to the API key.` });
}

function replyOf(answer: HttpAnswer, server: Server): EngineReply {
  const { status, text: body } = answer;
  const completion = status < 400 && jsonIn(body, completionSchema);
  if (!completion) throw failureOf(answer, server);
  const { model, usage, choices: [{ message, finish_reason: reason }] } = completion;
  const text = (message.content ?? "").replace(REASONING, "");
  if (reason && ["length", "content_filter", "error"].includes(reason)) {
    throw new CallError("malformed", `its reply was cut short (${reason})`).withOutput(body);
  }
  if (!text.trim()) throw new CallError("empty", "its reply had no text").withOutput(body);
  const { prompt_tokens: inputTokens, completion_tokens: outputTokens, cost } = usage ?? {};
  return { text, model, inputTokens, outputTokens, costUsd: cost };
}

function failureOf({ status, headers, text }: HttpAnswer, { key_env }: Server): CallError {
  const error = jsonIn(text, errorSchema);
  const advice = "Check its model, and its url in riffloop.yaml, which usually ends in /v1.";
  if (status < 400 && !error) {
    return new CallError("malformed", "its answer is not a chat completion", { advice })
      .withOutput(text);
  }
  // OpenRouter may answer 200, and give the real status inside.
  const code = status < 400 && typeof error?.code === "number" ? error.code : status;
  const cause = [`HTTP ${code}`, error?.message].filter(Boolean).join(": ");
  if (code === 404) return new CallError("unknown model", cause, { advice });
  if (code === 401) {
    const advice = key_env ? `Check the key in ${key_env}.` : "Give it a key_env in riffloop.yaml.";
    return new CallError("signed out", cause, { advice });
  }
  const wait = Number(headers.get("retry-after") ?? NaN);
  const resetsAt = wait >= 0 ? Date.now() / 1000 + wait : undefined;
  return classified(cause, { status: code, details: String(error?.code ?? ""), resetsAt });
}
