import { InputError } from "../errors.ts";
import { diskCause } from "./disk_cause.ts";
import { inMebibytes, LIMITS } from "./limits.ts";
import { shownPath } from "./shown_path.ts";

interface ReadOptions {
  /** The most bytes to accept. */
  limit?: number;
  /** Keep a BOM and carriage returns, for a file whose bytes must survive. */
  verbatim?: boolean;
}

/** Reads a UTF-8 file, dropping a BOM and turning every line end into `\n`. */
export function readText(path: string, options: ReadOptions = {}): string {
  const { limit = LIMITS.data, verbatim = false } = options;
  try {
    if (Deno.statSync(path).size > limit) {
      throw new Error(`it is over the limit of ${inMebibytes(limit)}; shorten it`);
    }
    const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: verbatim });
    const text = decoder.decode(Deno.readFileSync(path));
    return verbatim ? text : text.replace(/\r\n?/g, "\n");
  } catch (error) {
    const cause = error instanceof TypeError
      ? "it is not UTF-8 text; save it as UTF-8"
      : diskCause(error);
    throw new InputError(`Cannot read ${shownPath(path)}: ${cause}`);
  }
}
