// The only importer of `yaml`, which stands in for `@std/yaml`.
import { parse, stringify } from "npm:yaml@2.9.1";
import { InputError } from "../errors.ts";
import { pastingSlip, refuseConflictMarkers } from "./debris.ts";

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

/**
 * Parses YAML with every scalar left as text, so that `1.10` and `no` mean what was typed. The
 * schemas in fields.ts turn text into numbers and booleans where one is expected. `typed` is for
 * values that may have no schema, and must come back as they were written.
 */
export function parseYaml(text: string, file: string, { typed = false } = {}): unknown {
  refuseConflictMarkers(text, file);
  const customTags = typed ? [JSON_SCALAR] : [];
  const read = (yaml: string): unknown =>
    parse(yaml, { schema: "failsafe", customTags, logLevel: "error" });
  try {
    const value = read(text);
    const line = text.split("\n").findIndex((line) => /(^|[-:[{,])\s*!/.test(line));
    if (line === -1 || !losesBang(text, read)) return value;
    throw new Error(`a value starts with "!", at or after line ${line + 1}`);
  } catch (error) {
    const cause = (error as Error).message.split("\n")[0]?.replace(/:$/, "");
    const advice = "Indent with spaces, give each key once, and put quotes round text that " +
      'holds ": " or starts with punctuation.';
    throw new InputError(`Cannot read ${file}: ${pastingSlip(text) ?? `${cause}. ${advice}`}`);
  }
}

/**
 * YAML takes a leading "!" for a tag and drops it, which would turn `! grep x` into its opposite.
 * Nothing is lost if the text reads the same with another character in its place.
 */
function losesBang(text: string, read: (yaml: string) => unknown): boolean {
  const swapped = (text: string): string => text.replaceAll("!", "¡");
  return swapped(JSON.stringify(read(text))) !== JSON.stringify(read(swapped(text)));
}

/** Writes YAML that `parseYaml`, and any other YAML reader, reads back as the same value. */
export function formatYaml(value: unknown): string {
  return stringify(value, { lineWidth: 0, aliasDuplicateObjects: false });
}
