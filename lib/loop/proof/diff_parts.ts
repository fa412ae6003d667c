// The agent's work as a diff, in parts that a model can read.
import { unifiedDiff } from "../../text/unified_diff.ts";
import type { Edit } from "./baseline/baseline.ts";

/** The most characters in a part. */
const PART = 60_000;
const LOCK_FILE = /(^|\/)(package-lock\.json|pnpm-lock\.yaml|go\.sum|[\w-]+\.lock)$/;

/** The diff of each file, packed into parts. A diff that is too long for one goes on in the next. */
export function diffParts(edits: Edit[]): string[] {
  const parts = [""];
  for (const edit of edits) {
    const pieces = diffOf(edit).match(new RegExp(`[^]{0,${PART - 1}}\n|[^]{1,${PART}}`, "gu")) ??
      [];
    for (const [index, piece] of pieces.entries()) {
      const text = index === 0 ? piece : `(${edit.path}, continued)\n${piece}`;
      if (parts.at(-1) && parts.at(-1)!.length + text.length > PART) parts.push("");
      parts[parts.length - 1] += text;
    }
  }
  return parts.filter(Boolean);
}

/** Why a file's content is not shown, if it is not. */
export function whyHidden(
  { path, before, after, isIgnored, isWhole }: Omit<Edit, "was" | "now">,
): string | undefined {
  if (isIgnored) return "git ignores it, so it may hold secrets";
  if (LOCK_FILE.test(path)) return "it is a lock file";
  if (!isWhole) return "it is too large";
  if ((before + after).includes("\0")) return "it is not text";
}

function diffOf(edit: Edit): string {
  const { path, was, now } = edit;
  const heading = `${path} ${!was ? "is new" : !now ? "was deleted" : "changed"}`;
  const why = whyHidden(edit);
  return why
    ? `${heading}. It is not shown: ${why}.\n`
    : `${heading}:\n${unifiedDiff(path, edit)}\n`;
}
