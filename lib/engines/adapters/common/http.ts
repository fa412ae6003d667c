import { EngineError } from "../../../errors.ts";
import { readOutput } from "../../../process/read_output.ts";
import { CallError } from "../../failure.ts";

interface HttpRequest {
  /** With a body, the request is a POST of that as JSON. */
  body?: unknown;
  headers?: Record<string, string>;
  signal: AbortSignal;
  /** What to throw if nothing answers. */
  unanswered: CallError;
}

/** A server's whole answer. */
export interface HttpAnswer {
  status: number;
  headers: Headers;
  text: string;
}

/** Makes one request to a model's server. */
export async function callServer(url: string, request: HttpRequest): Promise<HttpAnswer> {
  const { body, signal, unanswered } = request;
  const post = body ? { method: "POST", body: JSON.stringify(body) } : {};
  const headers = { ...body ? { "content-type": "application/json" } : {}, ...request.headers };
  using client = directClient(new URL(url));
  const response = await fetch(url, { ...post, headers, client, signal }).catch(() => {
    throw unanswered;
  });
  const text = await readOutput(response.body ?? new Blob().stream()).catch((error) => {
    if (error instanceof EngineError) throw error;
    throw new CallError("malformed", "the connection closed before the reply was whole");
  });
  return { status: response.status, headers: response.headers, text };
}

/** HTTP_PROXY is for the internet. A prompt for a model on this machine should not go through it. */
function directClient({ hostname }: URL): Deno.HttpClient | undefined {
  if (!/^(localhost|127\.[\d.]+|0\.0\.0\.0|\[::1\])$/.test(hostname)) return undefined;
  // A client has no option for that, but reads this variable as it is made.
  const before = Deno.env.get("NO_PROXY");
  Deno.env.set("NO_PROXY", hostname.replace(/[[\]]/g, ""));
  try {
    return Deno.createHttpClient({});
  } finally {
    before === undefined ? Deno.env.delete("NO_PROXY") : Deno.env.set("NO_PROXY", before);
  }
}
