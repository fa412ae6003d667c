import { diskCause, RiffloopError } from "../../errors.ts";
import { CONTROL, unicodeEscape } from "../../text/printable.ts";

/** Standard output or standard error. */
export type Stream = typeof Deno.stdout | typeof Deno.stderr;

/** Where a command tells of its work. Under `--json`, standard output is for the result alone. */
export function streamOf({ has }: { has(flag: string): boolean }): Stream {
  return has("json") ? Deno.stderr : Deno.stdout;
}

/** Writes all of `text`. False if the reader has gone, as `head` or a closed terminal does. */
export function print(stream: Stream, text: string): boolean {
  const bytes = new TextEncoder().encode(text);
  try {
    for (let at = 0; at < bytes.length;) at += stream.writeSync(bytes.subarray(at));
    return true;
  } catch (error) {
    if (stream === Deno.stderr || ["EPIPE", "EIO"].includes(Object(error).code)) return false;
    throw new RiffloopError(`Cannot print the result: ${diskCause(error)}`);
  }
}

/** Prints a value as JSON, escaping the few control characters that JSON itself lets through. */
export function printJson(value: unknown): void {
  const json = JSON.stringify(value, null, 2).replace(CONTROL, unicodeEscape);
  print(Deno.stdout, `${json}\n`);
}
