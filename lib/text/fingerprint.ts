import { createHash } from "node:crypto";

/** A short hash that tells whether a JSON value has changed. Saved files hold these: never alter it. */
export function fingerprint(value: unknown): string {
  return digestOf(JSON.stringify(value)).slice(0, 12);
}

/** The SHA-256 of a text, which is also that of a file that holds the text. */
export function digestOf(text: string | Uint8Array): string {
  return createHash("sha256").update(text).digest("hex");
}
