import parse from "npm:bash-parser@0.5.0";
import { lineAt } from "../../text/line_at.ts";
import type { Span } from "./mask/cursor.ts";
import type { Masked } from "./mask/mask.ts";
import { unreadableLine } from "./refusal.ts";

/** bash-parser's time grows faster than its input, so it gets about this many tokens at once. */
const PIECE = 500;
const TOKEN = /x+|esac|[a-w]+|;;|&&|\|\||[^ ]/g;
const KEYWORD = /^[a-w{}]/;

/** A node of bash-parser's tree, placed in the source. */
export interface Node extends Span {
  type: string;
  /** The operands of an `&&` or `||` list, the body of a function, or the commands of a group. */
  children: Node[];
}

interface ViewToken extends Span {
  text: string;
}

interface ParserNode {
  type: string;
  loc: { start: { char: number }; end: { char: number } };
  commands?: ParserNode[];
  body?: ParserNode;
  list?: ParserNode;
  left?: ParserNode;
  right?: ParserNode;
}

/** The top-level nodes that bash-parser finds in the masked view of `source`. */
export function syntaxTree(source: string, { view, cuts }: Masked): Node[] {
  const pieces: ViewToken[][] = [[]];
  for (const { 0: text, index: from } of view.matchAll(TOKEN)) {
    const size = pieces.at(-1)!.push({ text, from, to: from + text.length });
    if (size >= PIECE && cuts.has(from)) pieces.push([]);
  }
  return pieces.flatMap((tokens) => tokens.length > 0 ? parsePiece(source, tokens) : []);
}

function parsePiece(source: string, tokens: ViewToken[]): Node[] {
  // The token behind each character of the text, which turns the parser's places into offsets.
  const owners: ViewToken[] = [];
  let text = "";
  tokens.forEach((token, index) => {
    text += spelling(token.text, tokens[index + 1]?.text);
    while (owners.length < text.length) owners.push(token);
  });
  const placed = (node: ParserNode): Node => ({
    type: node.type,
    from: owners[node.loc.start.char]!.from,
    to: owners[node.loc.end.char]!.to,
    children: childrenOf(node).map(placed),
  });
  let script: ParserNode;
  try {
    script = parse(text, { insertLOC: true });
  } catch (error) {
    const row = /Parse error on line (\d+)/.exec(String(error))?.[1];
    if (!row) throw error;
    const before = text.split("\n", Number(row) - 1).join("\n").length;
    const { from } = owners[before + 1] ?? tokens.at(-1)!;
    const cause = "the commands there are incomplete or out of order; correct them";
    throw unreadableLine(lineAt(source, from), cause);
  }
  return childrenOf(script).map(placed);
}

/**
 * A token as bash-parser is given it. It is slow over every character, so filler shrinks to one.
 * It sees no keyword straight after another, so a line end goes between; `!` allows none, and
 * becomes the head of a pipeline instead.
 */
function spelling(token: string, next = ""): string {
  if (token === "!") return "x | ";
  if (token.startsWith("x")) return "x ";
  if (token === "\n") return token;
  return token + (KEYWORD.test(token) && KEYWORD.test(next) ? "\n" : " ");
}

function childrenOf(node: ParserNode): ParserNode[] {
  // A list leans left, one level for each operator, and may be too long to recurse into.
  const operands: ParserNode[] = [];
  let first = node;
  for (; first.left; first = first.left) operands.push(first.right!);
  if (operands.length > 0) return [first, ...operands.reverse()];
  return node.body ? [node.body] : (node.list ?? node).commands ?? [];
}
