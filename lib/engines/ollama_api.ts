import { z } from "../files/zod.ts";
import { EngineError } from "./engine.ts";
import { AdvisedError, httpFailure } from "./failure.ts";
import { jsonIn } from "./json_output.ts";
import { readOutput } from "./read_output.ts";

/** The server's address, from an OLLAMA_HOST that may leave out the scheme, the host or the port. */
export function ollamaAddress(): string {
  const given = Deno.env.get("OLLAMA_HOST")?.trim() || "localhost";
  const hasScheme = given.includes("://");
  const url = URL.parse(hasScheme ? given : `http://${given.replace(/^:(?=\d)/, "localhost:")}`);
  if (!url) {
    const advice = "Set it to HOST:PORT, such as localhost:11434.";
    throw new AdvisedError("failed", `OLLAMA_HOST is "${given}", which is no address`, advice);
  }
  if (!hasScheme && !/:\d+(\/|$)/.test(given)) url.port = "11434";
  return url.href.replace(/\/$/, "");
}

/** Calls the server, with a POST if there is a `body`, and checks the shape of its answer. */
export async function callOllama<T>(
  path: string,
  { body, schema, signal }: { body?: unknown; schema: z.ZodType<T>; signal: AbortSignal },
): Promise<T> {
  const address = ollamaAddress();
  const init = body ? { method: "POST", body: JSON.stringify(body) } : {};
  using client = directClient(new URL(address));
  const response = await fetch(address + path, { ...init, client, signal }).catch(() => {
    const advice = "Start it with `ollama serve`, or get it from https://ollama.com/download.";
    throw new AdvisedError("not installed", `nothing answers at ${address}`, advice);
  });
  const text = await readOutput(response.body ?? new Blob().stream()).catch((error) => {
    if (error instanceof EngineError) throw error;
    throw new EngineError("malformed", "the connection closed before the reply was whole");
  });
  const cause = jsonIn(text, z.object({ error: z.string() }))?.error;
  if (cause) throw httpFailure(response.status, cause);
  const value = jsonIn(text, schema);
  if (value) return value;
  const stranger = `the answer from ${address} (HTTP ${response.status}) is not Ollama's`;
  throw new AdvisedError("malformed", stranger, "Check OLLAMA_HOST.");
}

/** HTTP_PROXY is for the internet. A prompt for a model on this machine should not go through it. */
function directClient({ protocol, hostname, port }: URL): Deno.HttpClient | undefined {
  if (protocol !== "http:" || !/^(localhost|127\.[\d.]+|0\.0\.0\.0)$/.test(hostname)) {
    return undefined;
  }
  return Deno.createHttpClient({ proxy: { transport: "tcp", hostname, port: Number(port || 80) } });
}
