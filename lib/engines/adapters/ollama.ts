import { Buffer } from "node:buffer";
import { jsonIn } from "../../files/json.ts";
import * as z from "../../files/zod.ts";
import type { Adapter } from "../adapter.ts";
import type { EngineRequest } from "../engine.ts";
import { CallError, classified } from "../failure.ts";
import { plainSchema } from "../schema_dialects.ts";
import { callServer } from "./common/http.ts";

const REPLY_TOKENS = 4096;

const listedSchema = z.object({
  name: z.string(),
  remote_host: z.string().optional(),
  capabilities: z.array(z.string()).nullish(),
  details: z.object({ family: z.string() }).catch({ family: "" }),
});
const tagsSchema = z.object({ models: z.array(listedSchema) });
const chatSchema = z.object({
  message: z.object({ content: z.string() }),
  done: z.boolean().default(true),
  done_reason: z.string().optional(),
  prompt_eval_count: z.number().optional(),
  eval_count: z.number().optional(),
});

/** A local Ollama server. It has no tools, so it never sees the project. */
export const ollama: Adapter = {
  async version(signal) {
    const schema = z.object({ version: z.string() });
    return (await callOllama("/api/version", { schema, signal })).version;
  },
  preflight: async (request) => void await installedModel(request),
  async ask(request) {
    const { prompt, schema, signal } = request;
    const model = await installedModel(request);
    const body = {
      model,
      messages: [{ role: "user", content: prompt }],
      stream: false,
      format: schema && plainSchema(schema),
      // Left alone, Ollama drops the part of a prompt that does not fit, and says nothing.
      truncate: false,
      shift: false,
      options: { num_ctx: contextFor(prompt) },
    };
    const chat = await callOllama("/api/chat", { body, schema: chatSchema, signal }).catch(advise);
    if (!chat.done || chat.done_reason === "length") {
      throw new CallError("malformed", "its reply was cut off before the end")
        .withOutput(chat.message.content);
    }
    const { prompt_eval_count: inputTokens, eval_count: outputTokens } = chat;
    return { text: chat.message.content, model, inputTokens, outputTokens };
  },
};

/** The model asked for, or else the first that can chat and runs on the server itself. */
export async function installedModel(
  { model, signal }: Pick<EngineRequest, "model" | "signal">,
): Promise<string> {
  const { models } = await callOllama("/api/tags", { schema: tagsSchema, signal });
  const names = models.map(({ name }) => name);
  if (!model) {
    const usual = models.find(isLocalChat);
    if (usual) return usual.name;
    const cause = names.length ? `no local chat model, only ${names.join(", ")}` : "no models";
    throw new CallError("not installed", `it has ${cause}`, { advice: "Run `ollama pull qwen3`." });
  }
  const spellings = [model, `${model}:latest`].map((name) => name.toLowerCase());
  if (names.some((name) => spellings.includes(name.toLowerCase()))) return model;
  const cause = `it has no model "${model}"` + (names.length ? `, only ${names.join(", ")}` : "");
  throw new CallError("unknown model", cause, { advice: `Run \`ollama pull ${model}\`.` });
}

/** Older servers list no capabilities, and there an embedding model is known by its name or family. */
function isLocalChat(model: z.output<typeof listedSchema>): boolean {
  const { name, remote_host, capabilities, details: { family } } = model;
  if (remote_host || /[:-]cloud$/.test(name)) return false;
  return capabilities?.includes("completion") ?? !/embed|bert\b/i.test(`${name} ${family}`);
}

/** Room for the prompt and a reply. Each new size reloads the model, so sizes are powers of two. */
function contextFor(prompt: string): number {
  const promptTokens = Buffer.byteLength(prompt) / 2;
  return 2 ** Math.ceil(Math.log2(promptTokens + REPLY_TOKENS));
}

function advise(error: Error): never {
  if (!/context length/.test(error.message)) throw error;
  const advice = "Give it less context, or use a model with a longer context.";
  throw new CallError("failed", error.message, { advice });
}

/** The server's address, from an OLLAMA_HOST that may leave out the scheme, the host or the port. */
export function ollamaAddress(): string {
  const given = Deno.env.get("OLLAMA_HOST")?.trim() || "localhost";
  const hasScheme = given.includes("://");
  const url = URL.parse(hasScheme ? given : `http://${given.replace(/^:(?=\d)/, "localhost:")}`);
  if (!url) {
    const advice = "Set it to HOST:PORT, such as localhost:11434.";
    throw new CallError("failed", `OLLAMA_HOST is "${given}", which is no address`, { advice });
  }
  if (!hasScheme && !/:\d+(\/|$)/.test(given)) url.port = "11434";
  return url.href.replace(/\/$/, "");
}

/** Calls the server, with a POST if there is a `body`, and checks the shape of its answer. */
async function callOllama<T>(
  path: string,
  { body, schema, signal }: { body?: unknown; schema: z.ZodType<T>; signal: AbortSignal },
): Promise<T> {
  const address = ollamaAddress();
  const unanswered = new CallError("not installed", `nothing answers at ${address}`, {
    advice: "Start it with `ollama serve`, or get it from https://ollama.com/download.",
  });
  const { status, text } = await callServer(address + path, { body, signal, unanswered });
  const cause = jsonIn(text, z.object({ error: z.string() }))?.error;
  if (cause) throw classified(cause, { status });
  const value = jsonIn(text, schema);
  if (value) return value;
  const stranger = `the answer from ${address} (HTTP ${status}) is not Ollama's`;
  throw new CallError("malformed", stranger, { advice: "Check OLLAMA_HOST." }).withOutput(text);
}
