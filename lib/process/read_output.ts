import { EngineError } from "../errors.ts";
import { inMebibytes, LIMITS } from "../files/limits.ts";

// Events and JSON escapes make an engine's output several times the size of its reply.
const USUAL_LIMIT = 8 * LIMITS.reply;

/** The failure of a program that printed more than `limit` bytes. */
export class TooMuchOutput extends EngineError {
  constructor(limit: number) {
    super("malformed", `its output is over ${inMebibytes(limit)}`);
  }
}

interface ReadOptions {
  /** The most bytes to accept. */
  limit?: number;
  /** If set, no text is gathered. */
  isStreamed?: boolean;
  onBytes?(bytes: Uint8Array): void;
  onLine?(line: string): void;
  signal?: AbortSignal;
}

/** All of a stream's text, or what had come when `signal` aborted. Endless output is refused. */
export async function readOutput(
  stream: ReadableStream<Uint8Array>,
  { limit = USUAL_LIMIT, isStreamed, onBytes, onLine, signal }: ReadOptions = {},
): Promise<string> {
  const decoder = new TextDecoder();
  let [output, openLine, size] = ["", "", 0];
  const write = (bytes: Uint8Array): void => {
    size += bytes.length;
    if (size > limit) {
      throw new TooMuchOutput(limit);
    }
    onBytes?.(bytes);
    if (isStreamed) return;
    const text = decoder.decode(bytes, { stream: true });
    output += text;
    if (!onLine) return;
    const lines = text.split("\n");
    lines[0] = openLine + lines[0];
    openLine = lines.pop()!;
    for (const line of lines) onLine(line);
  };
  await stream.pipeTo(new WritableStream({ write }), { signal }).catch((error) => {
    if (!signal?.aborted) throw error;
  });
  if (openLine) onLine?.(openLine);
  return output;
}
