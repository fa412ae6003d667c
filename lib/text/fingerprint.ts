import { createHash } from "node:crypto";

/** A short hash that tells whether a JSON value has changed. Saved files hold these: never alter it. */
export function fingerprint(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, 12);
}
