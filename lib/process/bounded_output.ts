// A gate may print far more than anyone will read. What matters is at its two ends, but for the lines
// in between that tell how some tests went.
import { Buffer } from "node:buffer";

/** The most bytes that are kept of each end, and of the lines in between. */
const KEPT = { end: 1024 * 1024, results: 4 * 1024 * 1024 };
const LONGEST_LINE = 500;
const RESULT =
  /\b(ok|ran|tests?|pass|fail|skip|pending|panic)|error|^1\.\.\d|^TAP |^=== RUN |^[#ℹ] /i;

/** Keeps a program's output within bounds. `onKept` gets what is kept, the start of it as it comes. */
export class BoundedOutput {
  readonly #kept: Uint8Array[] = [];
  readonly #tail: Uint8Array[] = [];
  readonly #sizes = { head: 0, results: 0, tail: 0, cut: 0 };
  /** The start of a line that goes on in the next bytes, and whether the line before it was kept. */
  #openLine = "";
  #wasKept = false;

  constructor(private readonly onKept?: (bytes: Uint8Array) => void) {}

  add(bytes: Uint8Array): void {
    const sizes = this.#sizes;
    if (sizes.head < KEPT.end) {
      sizes.head += bytes.length;
      return this.#keep(bytes);
    }
    this.#tail.push(bytes);
    sizes.tail += bytes.length;
    while (sizes.tail - this.#tail[0]!.length >= KEPT.end) {
      const dropped = this.#tail.shift()!;
      if (sizes.cut === 0) this.#keep(Buffer.from("\n[… from here, only the tests' results …]\n"));
      sizes.tail -= dropped.length;
      sizes.cut += dropped.length;
      if (sizes.results < KEPT.results) this.#keepResults(dropped);
    }
  }

  /** Passes the last part on, and returns all that is kept. */
  end(): string {
    if (this.#sizes.cut > 0) this.#keep(Buffer.from(`[… the last part …]\n${this.#openLine}`));
    for (const bytes of this.#tail.splice(0)) this.#keep(bytes);
    return Buffer.concat(this.#kept).toString();
  }

  #keepResults(bytes: Uint8Array): void {
    const lines = (this.#openLine + Buffer.from(bytes).toString()).split("\n");
    this.#openLine = lines.pop()!.slice(0, LONGEST_LINE);
    const results = lines.filter((line) =>
      // Some summaries have a blank line in them.
      this.#wasKept = line ? line.length < LONGEST_LINE && RESULT.test(line) : this.#wasKept
    );
    const kept = Buffer.from(results.map((line) => `${line}\n`).join(""));
    this.#sizes.results += kept.length;
    if (kept.length > 0) this.#keep(kept);
  }

  #keep(bytes: Uint8Array): void {
    this.#kept.push(bytes);
    this.onKept?.(bytes);
  }
}
