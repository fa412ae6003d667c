import { inMebibytes, LIMITS } from "../files/limits.ts";
import { EngineError } from "./engine.ts";

// Events and JSON escapes make an engine's output several times the size of its reply.
const OUTPUT_LIMIT = 8 * LIMITS.reply;
const TAIL_LENGTH = 256 * 1024;

type Bytes = ReadableStream<Uint8Array<ArrayBuffer>>;

/** All of an engine's output, or what had come when `signal` aborted. Endless output is refused. */
export async function readOutput(
  stream: Bytes,
  { onLine, signal }: { onLine?: (line: string) => void; signal?: AbortSignal } = {},
): Promise<string> {
  let output = "";
  let openLine = "";
  const keep = (text: string): void => {
    output += text;
    if (output.length > OUTPUT_LIMIT) {
      throw new EngineError("malformed", `its output is over ${inMebibytes(OUTPUT_LIMIT)}`);
    }
    if (!onLine) return;
    const lines = text.split("\n");
    lines[0] = openLine + lines[0];
    openLine = lines.pop()!;
    lines.forEach(onLine);
  };
  await drain(stream, { keep, signal });
  return output;
}

/** The last part of a log, however long it is. */
export async function readTail(stream: Bytes, signal: AbortSignal): Promise<string> {
  let tail = "";
  await drain(stream, { keep: (text) => void (tail = (tail + text).slice(-TAIL_LENGTH)), signal });
  return tail;
}

async function drain(
  stream: Bytes,
  { keep, signal }: { keep: (text: string) => void; signal?: AbortSignal },
): Promise<void> {
  const sink = new WritableStream({ write: keep });
  await stream.pipeThrough(new TextDecoderStream()).pipeTo(sink, { signal }).catch((error) => {
    if (!signal?.aborted) throw error;
  });
}
