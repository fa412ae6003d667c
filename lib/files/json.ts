import { InputError } from "../errors.ts";
import { lineAt } from "../text/line_at.ts";
import { exists } from "./exists.ts";
import { LIMITS } from "./limits.ts";
import { readText } from "./read_text.ts";
import { shownPath } from "./shown_path.ts";
import { pasteMistake, refuseConflictMarkers } from "./text_mistakes.ts";
import { validate } from "./validate.ts";
import * as z from "./zod.ts";

/** Reads and checks a JSON file that a person may have edited. */
export function readJson<T>(path: string, schema: z.ZodType<T>): T {
  const file = shownPath(path);
  const value = parseJson(readText(path, { limit: LIMITS.json }), file);
  return validate(value, { schema, action: `read ${file}` });
}

/** Parses the text of `file`, or says where it is wrong. */
export function parseJson(text: string, file: string): unknown {
  refuseConflictMarkers(text, file);
  try {
    return JSON.parse(text);
  } catch (error) {
    const cause = withLine((error as Error).message, text);
    const advice =
      "JSON needs double quotes, and allows no comments and no comma after the last item.";
    throw new InputError(`Cannot read ${file}: ${pasteMistake(text) ?? `${cause}. ${advice}`}`);
  }
}

/** For a stray token, V8 quotes the ten characters on either side of it and gives no line. */
function withLine(message: string, text: string): string {
  const [, token, cut, quoted] =
    /^(Unexpected token .+?), (\.\.\.)?"(.*)".* JSON$/s.exec(message) ?? [];
  if (quoted === undefined) return message;
  const at = text.indexOf(quoted) + (cut ? 10 : Math.max(0, quoted.indexOf(token!.at(-2)!)));
  return `${token} at line ${lineAt(text, at)}`;
}

/** JSON laid out for reading and for small diffs. */
export function formatJson(value: unknown): string {
  return JSON.stringify(value, null, 2) + "\n";
}

/** The value in `text`, if it is JSON of the expected shape. */
export function jsonIn<T>(text: string, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.safeParse(JSON.parse(text)).data;
  } catch {
    return undefined;
  }
}

/** The value in a file, if the file is there and holds JSON of the expected shape. */
export function jsonAt<T>(path: string, schema: z.ZodType<T>): T | undefined {
  return exists(path) ? jsonIn(Deno.readTextFileSync(path), schema) : undefined;
}

/** The values of the expected shape among lines that each hold a JSON object, or a list of them. */
export function jsonLinesIn<T>(text: string, schema: z.ZodType<T>): T[] {
  return text.split("\n")
    .flatMap((line) => /^[[{]/.test(line) ? jsonIn(line, z.unknown()) : [])
    .flatMap((value) => schema.safeParse(value).data ?? []);
}
