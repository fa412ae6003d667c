// What an idea or a conclusion says about the project's files, found without looking at any.
import { list, mapping, text } from "../../files/fields.ts";
import * as z from "../../files/zod.ts";
import { citedIn } from "../../session/replies/read_json_reply.ts";

/** `evidence`, as a round's files have it. */
export const evidenceSchema = list(mapping({ path: text(), quote: text().optional() }));

/** Passages that are said to be in files. */
export type QuotedEvidence = z.output<typeof evidenceSchema>;

/** `evidence`, as an engine is asked for it. */
export const wantedEvidence = z.array(z.object({ path: z.string(), quote: z.string() })).optional();

/** `evidence` in a reply. */
export const givenEvidence: z.ZodOptional<z.ZodType<QuotedEvidence | undefined>> = z.unknown()
  .transform(citedIn).transform((all) => all.length > 0 ? all : undefined).optional();

/** Some words, and the evidence that is given for them. */
export interface CitingText {
  texts: (string | undefined)[];
  evidence?: QuotedEvidence;
}

/** A place in a file. */
export interface FileClaim {
  path: string;
  line?: number;
  /** The end of a range of lines. */
  last?: number;
  quote?: string;
}

/** The evidence, then what is `cited` in the text as `path:line`, then the words there that may be paths. */
export function claimsIn(
  { texts, evidence = [] }: CitingText,
): { evidence: FileClaim[]; cited: FileClaim[]; named: string[] } {
  const words = texts.join(" ").replace(/:\/\/\S*/g, " ").replaceAll("`:", ":").match(WORD) ?? [];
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
const WORD = new RegExp(
  String.raw`(?:${LETTER}|${ROUTE}){1,300}(?:(?::L?|#L)\d+(?:[\-–]L?\d+)?)?`,
  "gv",
);

/** What may follow a path: a line or a range of them, as in `:41`, `#L4-L9` and ` (line 4)`, or a symbol. */
const PLACE = /^(.+?)(?:(?::L?|#L|,? \(?lines? )(\d{1,9})(?:[-–]L?(\d{1,9}))?.*|[:#].*)$/;

function claimAt(typed: string): FileClaim {
  const place = typed.replaceAll("`", "");
  const [, path = place, line, last] = PLACE.exec(place) ?? [];
  return {
    path: path.replaceAll("\\", "/"),
    ...line && { line: Number(line), last: Number(last ?? line) },
  };
}

const COMMON_KINDS =
  /[^./]\.([cm]?[jt]sx?|py|go|rs|rb|java|kt|[ch](pp)?|cc|cs|php|swift|sh|r|sql|html|css|vue|md|txt|json|ya?ml|toml|ini|cfg)$/i;

/** Whether a word is a file's name by its looks alone, unlike that of a host or of a method. */
export function looksLikeFile(path: string): boolean {
  return COMMON_KINDS.test(path) || /\/[^/]+\.[a-z]\w*$|(^|\/)[A-Z][a-z]+file$/.test(path);
}
