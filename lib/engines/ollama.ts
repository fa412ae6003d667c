import { Buffer } from "node:buffer";
import { z } from "../files/zod.ts";
import type { Driver } from "./driver.ts";
import { EngineError, type EngineRequest } from "./engine.ts";
import { AdvisedError, UnknownModelError } from "./failure.ts";
import { callOllama } from "./ollama_api.ts";
import { plainSchema } from "./schema_dialects.ts";

const REPLY_TOKENS = 4096;

const tagsSchema = z.object({ models: z.array(z.object({ name: z.string() })) });
const chatSchema = z.object({
  message: z.object({ content: z.string() }),
  done: z.boolean().default(true),
  done_reason: z.string().optional(),
  prompt_eval_count: z.number().optional(),
  eval_count: z.number().optional(),
});

/** A local Ollama server. It has no tools, so it never sees the project. */
export const ollama: Driver = {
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
      throw new EngineError("malformed", "its reply was cut off before the end");
    }
    const { prompt_eval_count: inputTokens, eval_count: outputTokens } = chat;
    return { text: chat.message.content, model, inputTokens, outputTokens };
  },
};

/** The model asked for, or else the first that the server has. */
export async function installedModel(
  { model, signal }: Pick<EngineRequest, "model" | "signal">,
): Promise<string> {
  const { models } = await callOllama("/api/tags", { schema: tagsSchema, signal });
  const names = models.map(({ name }) => name);
  if (!model) {
    if (names[0]) return names[0];
    throw new AdvisedError("not installed", "it has no models", "Run `ollama pull qwen3`.");
  }
  const spellings = [model, `${model}:latest`].map((name) => name.toLowerCase());
  if (names.some((name) => spellings.includes(name.toLowerCase()))) return model;
  const cause = `it has no model "${model}"` + (names.length ? `, only ${names.join(", ")}` : "");
  throw new UnknownModelError(cause, `Run \`ollama pull ${model}\`.`);
}

/** Room for the prompt and a reply. Each new size reloads the model, so sizes are powers of two. */
function contextFor(prompt: string): number {
  const promptTokens = Buffer.byteLength(prompt) / 2;
  return 2 ** Math.ceil(Math.log2(promptTokens + REPLY_TOKENS));
}

function advise(error: Error): never {
  if (!/context length/.test(error.message)) throw error;
  const advice = "Give it less context, or use a model with a longer context.";
  throw new AdvisedError("failed", error.message, advice);
}
