import { diskCause, InputError } from "../errors.ts";
import { exists } from "./exists.ts";
import { inMebibytes, LIMITS } from "./limits.ts";
import { shownPath } from "./shown_path.ts";
import { attempt } from "./stat.ts";

interface ReadTextOptions {
  /** The most bytes to accept. */
  limit?: number;
  /** Keep a BOM and carriage returns, for a file whose bytes must survive. */
  verbatim?: boolean;
}

/** Reads a UTF-8 file, dropping a BOM and turning every line end into `\n`. */
export function readText(path: string, options: ReadTextOptions = {}): string {
  const { limit = LIMITS.data, verbatim = false } = options;
  try {
    const { isFile, size } = Deno.statSync(path);
    const bytes = size > limit ? undefined : isFile ? Deno.readFileSync(path) : piped(path, limit);
    if (!bytes) throw new Error(`it is over the limit of ${inMebibytes(limit)}; shorten it`);
    const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: verbatim });
    const text = decoder.decode(bytes);
    return verbatim ? text : text.replace(/\r\n?/g, "\n");
  } catch (error) {
    const cause = error instanceof TypeError
      ? "it is not UTF-8 text; save it as UTF-8"
      : diskCause(error);
    throw new InputError(`Cannot read ${shownPath(path)}: ${cause}`);
  }
}

/** Reads a UTF-8 file that need not exist. One that is there but cannot be read is still refused. */
export function readOptionalText(path: string, options?: ReadTextOptions): string | undefined {
  return exists(path) ? readText(path, options) : undefined;
}

/** A file's text, or "" if it is missing or cannot be read. */
export function textIfAny(path: string): string {
  return attempt(() => new TextDecoder().decode(Deno.readFileSync(path))) ?? "";
}

/** A pipe has no size to ask for, so it is read until it ends or passes the limit. */
function piped(path: string, limit: number): Uint8Array | undefined {
  using pipe = Deno.openSync(path);
  const bytes = new Uint8Array(limit + 1);
  for (let length = 0; length <= limit;) {
    const read = pipe.readSync(bytes.subarray(length));
    if (read === null) return bytes.subarray(0, length);
    length += read;
  }
}
