// The one place where secrets are masked: each value gives way to its name, as in [API_KEY].
import { Buffer } from "node:buffer";
import type { Secret } from "./recognise.ts";

const ESCAPE = "\x1b";
const COLOUR = new RegExp(`${ESCAPE}\\[[0-9;]*[mK]`, "g");

/** One way in which a secret may be written. */
interface Spelling {
  secret: Secret;
  text: string;
  bytes: Buffer;
}

/** The secrets that are known. */
export class Secrets {
  /** The longest come first, since one may be part of another. */
  readonly #spellings: Spelling[];

  constructor(readonly all: Secret[] = []) {
    this.#spellings = all.flatMap((secret) => {
      const { value } = secret;
      const texts = [value, JSON.stringify(value).slice(1, -1), encodeURIComponent(value)];
      return [...new Set(texts)].map((text) => ({ secret, text, bytes: Buffer.from(text) }));
    }).sort((a, b) => b.text.length - a.text.length);
  }

  /** A text with each secret replaced by its name. */
  mask(text: string): string {
    return this.#replace(text, (it) => it.text);
  }

  /** JSON data with each secret in its strings replaced by its name. */
  maskData<T>(data: T): T {
    if (this.all.length === 0) return data;
    const masked = (_: string, it: unknown): unknown => typeof it === "string" ? this.mask(it) : it;
    const [before, after] = [JSON.stringify(data), JSON.stringify(data, masked)];
    return before === after ? data : JSON.parse(after);
  }

  /** Masks a program's output as it comes, and so before any of it is cut short. */
  readonly maskOutput = (output: ReadableStream<Uint8Array>): ReadableStream<Uint8Array> => {
    if (this.all.length === 0) return output;
    let held: Buffer = Buffer.alloc(0);
    return output.pipeThrough(
      new TransformStream({
        transform: (chunk, stream) => {
          const bytes = Buffer.concat([held, chunk]);
          const ready = this.#openEndOf(bytes);
          held = bytes.subarray(ready);
          stream.enqueue(this.#maskBytes(bytes.subarray(0, ready)));
        },
        flush: (stream) => stream.enqueue(this.#maskBytes(held)),
      }),
    );
  };

  /** The first secret that is in some content. */
  foundIn(content: Buffer | string): Secret | undefined {
    const bytes = typeof content === "string" ? Buffer.from(content) : content;
    return this.#spellings.find((it) => bytes.includes(it.bytes))?.secret;
  }

  #maskBytes(bytes: Buffer): Buffer {
    if (!bytes.includes(ESCAPE) && !this.foundIn(bytes)) return bytes;
    // In Latin-1 each byte is one character, so output that is not UTF-8 stays as it is.
    const spelt = (it: Spelling): string => it.bytes.toString("latin1");
    return Buffer.from(this.#replace(bytes.toString("latin1"), spelt), "latin1");
  }

  /** A search may colour a part of a secret, which a screen or a report would show whole. */
  #replace(text: string, spelt: (spelling: Spelling) => string): string {
    const replaced = (text: string): string =>
      this.#spellings.reduce((rest, it) => rest.replaceAll(spelt(it), labelOf(it)), text);
    const masked = replaced(text);
    const plain = masked.replace(COLOUR, "");
    if (plain === masked) return masked;
    const maskedAgain = replaced(plain);
    return maskedAgain === plain ? masked : maskedAgain;
  }

  /** Where a secret may begin that the next bytes complete. If none may, that is at the end. */
  #openEndOf(bytes: Buffer): number {
    const starts = this.#spellings.map(({ bytes: secret }) => {
      let at = Math.max(bytes.length - secret.length, 0) - 1;
      while ((at = bytes.indexOf(secret[0]!, at + 1)) >= 0) {
        if (bytes.subarray(at).equals(secret.subarray(0, bytes.length - at))) return at;
      }
      return bytes.length;
    });
    // A whole secret may end in what looks like the start of another, and must not be cut there.
    return this.#spellings.reduce((cut, { bytes: secret }) => {
      const at = bytes.indexOf(secret, Math.max(cut - secret.length + 1, 0));
      return at >= 0 && at < cut ? at : cut;
    }, Math.min(...starts));
  }
}

function labelOf({ secret }: Spelling): string {
  return `[${secret.name.replace(/\W/g, "_")}]`;
}
