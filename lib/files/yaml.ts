// The only importer of `yaml`, which stands in for `@std/yaml`.
import { type Document, isScalar, parseAllDocuments, stringify, visit } from "npm:yaml@2.9.1";
import { InputError } from "../errors.ts";
import { lineAt } from "../text/line_at.ts";
import { pasteMistake, refuseConflictMarkers } from "./text_mistakes.ts";

// Reads a number, boolean or null as one only if writing it back would give the same text.
const JSON_SCALAR = {
  tag: "!json",
  default: true,
  test: /^(?:true|false|null|-?\d[\d.e+-]*)$/,
  resolve(text: string): unknown {
    if (/^[a-z]/.test(text)) return JSON.parse(text);
    return String(Number(text)) === text ? Number(text) : text;
  },
};

/** Something that YAML reads otherwise than it was meant, and its offset. */
interface Slip {
  at: number;
  what: string;
}

/**
 * Parses YAML with every scalar left as text, so that `1.10` and `no` mean what was typed. The
 * schemas in fields.ts turn text into numbers and booleans where one is expected. `typed` is for
 * values that may have no schema, and must come back as they were written.
 */
export function parseYaml(text: string, file: string, { typed = false } = {}): unknown {
  refuseConflictMarkers(text, file);
  const customTags = typed ? [JSON_SCALAR] : [];
  try {
    const documents = parseAllDocuments(text, {
      schema: "failsafe",
      customTags,
      logLevel: "error",
      // Its own check compares each key with every other. `lossIn` makes a quick one.
      uniqueKeys: false,
    });
    const [error] = documents.flatMap(({ errors }) => errors);
    if (error) throw error;
    // A closing `---` starts a document with nothing in it.
    const [first, second] = documents.filter(({ contents }) =>
      !isScalar(contents) || contents.source !== ""
    );
    const slip = second
      ? { at: second.range[0], what: "--- starts a second document" }
      : first && lossIn(first, text);
    if (slip) throw new Error(`at line ${lineAt(text, slip.at)}, ${slip.what}`);
    return first?.toJS() ?? null;
  } catch (error) {
    const cause = (error as Error).message.split("\n")[0]?.replace(/:$/, "");
    const advice = "Indent with spaces, give each key once, and put quotes round text that " +
      'holds ": " or " #", or starts with punctuation.';
    throw new InputError(`Cannot read ${file}: ${pasteMistake(text) ?? `${cause}. ${advice}`}`);
  }
}

/** The first place where YAML would drop part of a value, as it does the `!` of `! grep x`. */
function lossIn(document: Document, text: string): Slip | undefined {
  const slips: Slip[] = [];
  const aliases = new Set<string>();
  visit(document, {
    Alias: (_, { source }) => void aliases.add(source),
    Map(_, { items }) {
      const seen = new Set<unknown>();
      for (const { key } of items) {
        if (!isScalar(key)) continue;
        if (seen.has(key.value)) {
          slips.push({ at: key.range![0], what: `"${key.source}" is given twice` });
        }
        seen.add(key.value);
      }
    },
  });
  visit(document, {
    Value(_, { tag, anchor, range }) {
      const [at, end] = range!;
      if (tag?.startsWith("!")) slips.push({ at, what: 'a value starts with "!"' });
      if (anchor && !aliases.has(anchor)) {
        slips.push({ at, what: 'a value starts with "&"' });
      }
      if (/^[^\s"'\]}] +#\S/.test(text.slice(end - 1, end + 80)) && end > at) {
        slips.push({
          at: end,
          what: '" #" cuts a value short (a comment needs a space after its #)',
        });
      }
    },
  });
  return slips[0];
}

/** Writes YAML that `parseYaml`, and any other YAML reader, reads back as the same value. */
export function formatYaml(value: unknown): string {
  return stringify(value, { lineWidth: 0, aliasDuplicateObjects: false });
}
