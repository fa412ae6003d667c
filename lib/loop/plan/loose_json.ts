// JSON as models and people write it: with a trailing comma, or inside a Markdown fence.
import { jsonIn } from "../../files/json.ts";
import * as z from "../../files/zod.ts";
import {
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "../../text/jsonc.ts";
import { lineAt } from "../../text/line_at.ts";

/** The value in a file. */
export interface Parsed {
  value: unknown;
  /** Set if a slip was forgiven. */
  wasLoose?: boolean;
  /** Where a part of the value is, as in "plan.json, line 3". */
  placeOf(path: (string | number)[]): string;
}

/** Parses the `source` of `file`, or says where it is wrong. */
export function parseLoosely(source: string, file: string): Parsed | { fault: string } {
  const strict = jsonIn(source, z.unknown());
  const wasLoose = strict === undefined;
  const json = wasLoose ? withoutFence(source) : source;
  const errors: ParseError[] = [];
  let root: Node | undefined;
  const tree = () =>
    root ??= parseTree(json, errors, { allowTrailingComma: true, disallowComments: true });
  const placeAt = (offset = 0): string => `${file}, line ${lineAt(json, offset)}`;

  if (wasLoose) tree();
  if (errors[0]) {
    const cause = printParseErrorCode(errors[0].error).replace(/\B[A-Z]/g, " $&").toLowerCase();
    return { fault: `${placeAt(errors[0].offset)}: it is not valid JSON (${cause})` };
  }
  const value = root ? getNodeValue(root) : strict;
  return { value, wasLoose, placeOf: (path) => placeAt(findNodeAtLocation(tree()!, path)?.offset) };
}

/** Blanks a Markdown fence and any words around it, so that every line keeps its number. */
function withoutFence(source: string): string {
  const [opening, closing] = [/^ *```\w* *$/gm, /^ *``` *$/gm];
  const from = closing.lastIndex = opening.test(source) ? opening.lastIndex : source.length;
  const to = closing.exec(source)?.index;
  return to ? source.slice(0, from).replace(/[^\n]/g, "") + source.slice(from, to) : source;
}
