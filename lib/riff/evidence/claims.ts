// What an idea or a conclusion says about the project's files, found without looking at any.
import { isMapping, list, mapping, text, tidyKeys } from "../../files/fields.ts";
import * as z from "../../files/zod.ts";
import { isPlaceholder } from "../../session/replies/read_json_reply.ts";

/** `evidence`, as a round's files have it. */
export const evidenceSchema = list(mapping({ path: text(), quote: text().optional() }));

/** Passages that are said to be in files. */
export type Evidence = z.output<typeof evidenceSchema>;

/** `evidence`, as an engine is asked for it. */
export const wantedEvidence = z.array(z.object({ path: z.string(), quote: z.string() })).optional();

/** `evidence` in a reply. An entry in another shape is kept: to drop it might verify a false claim. */
export const givenEvidence: z.ZodOptional<z.ZodType<Evidence | undefined>> = z.unknown()
  .transform((value) => {
    const entries = [value].flat().flatMap(entryOf);
    return entries.length > 0 ? entries : undefined;
  }).optional();

function entryOf(value: unknown): Evidence {
  const fields = isMapping(value) ? Object(tidyKeys(value, ["path", "quote"])) : { path: value };
  const [path, quote] = [fields.path ?? fields.file, fields.quote].map((it) => {
    const words = [it ?? ""].flat().join("\n").trim();
    return isPlaceholder(words) ? "" : words;
  });
  return path || quote ? [{ path: path || "(no path)", ...quote && { quote } }] : [];
}

/** Some words, and the evidence that is given for them. */
export interface Statement {
  texts: (string | undefined)[];
  evidence?: Evidence;
}

/** A place in a file. */
export interface Claim {
  path: string;
  line?: number;
  quote?: string;
}

/** `cited` is the evidence, and whatever has the shape `path:line`. `named` may be paths too. */
export function claimsIn(
  { texts, evidence = [] }: Statement,
): { evidence: Claim[]; cited: Claim[]; named: string[] } {
  const words = texts.join(" ").replace(/:\/\/\S*/g, " ").match(WORD) ?? [];
  const inText = [...new Set(words)].map((word) => claimAt(word.replace(/^\.{3,}|\.+$/, "")));
  return {
    evidence: evidence.map(({ path, quote }) => ({ ...claimAt(path), quote })),
    cited: inText.filter(({ line }) => line !== undefined),
    named: inText.flatMap(({ path, line }) => line === undefined && /[./]/.test(path) ? path : []),
  };
}

// A script without spaces would run on into the path. Brackets name a route, as in app/[id]/page.tsx.
const LETTER = String
  .raw`[[\p{L}\p{M}\p{N}_@+.$~\-\/\\]--[\p{sc=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}]]`;
const ROUTE = String.raw`\[[\w.]{1,40}\](?=\/|\.\w)|\(\w{1,40}\)(?=\/)`;
const WORD = new RegExp(String.raw`(?:${LETTER}|${ROUTE}){1,300}(?:(?::|#L)\d+)?`, "gv");

function claimAt(place: string): Claim {
  const [, path = place, line] = /^(.+?)(?::|#L)(\d{1,9})(?:[-–:,]L?\d+)*$/.exec(place) ?? [];
  return { path: path.replaceAll("\\", "/"), ...line && { line: Number(line) } };
}

/** Whether what stands before `:41` is a file's name by its looks, and not a host's or an image's. */
export function looksLikeFile(path: string): boolean {
  return /[^./]\.[a-z]\w*$|(^|\/)[A-Z][a-z]+file$/.test(path) &&
    !/\.(com|org|net|io|dev|ai|cloud|local|internal)$/.test(path);
}
