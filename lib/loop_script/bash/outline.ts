// Finds where a script's definitions begin and end, from bash-parser's syntax tree. That parser knows
// little of bash, so it reads a masked view of the same length, in which each simple command is filler.
// A function inside an `if`, a group, a pipeline or another function is not top-level, and aliases and
// `eval` are not expanded. Only structure is checked, so a patch also runs `bash -n`.
import { InputError } from "../../errors.ts";
import { inMebibytes, LIMITS } from "../../files/limits.ts";
import type { Span } from "./mask/cursor.ts";
import { mask } from "./mask/mask.ts";
import { unreadableLine } from "./refusal.ts";
import { type Node, syntaxTree } from "./syntax_tree.ts";

/**
 * One command, with its redirections and heredoc bodies but without the `;` or `&` after it.
 * An `&&` or `||` list is one statement unless it defines a function; then each operand is one.
 */
export interface Statement extends Extent {
  /** An assignment is a lone `NAME=…` or `NAME+=…`, perhaps after `readonly`, `local` and such. */
  kind: "function" | "assignment" | "if" | "other";
  /** The function or variable. */
  name?: string;
  /** A function's own top-level statements. */
  body?: Statement[];
}

/** A comment that has a line to itself, between statements. It starts at its `#`. */
export interface ScriptComment extends Extent {
  text: string;
  /** The top-level function whose body it is directly in. Absent at the top level. */
  within?: string;
}

/** The top level of a script, in order. */
export interface Outline {
  statements: Statement[];
  comments: ScriptComment[];
}

/** Finds the statements and comments of a bash script. It runs nothing, and refuses by line. */
export function outline(source: string): Outline {
  if (source.length > LIMITS.script) {
    const limit = inMebibytes(LIMITS.script);
    throw new InputError(`Cannot read the script: it is over the limit of ${limit}; shorten it`);
  }
  const masked = mask(source);
  const nodes = syntaxTree(source, masked);
  const extent = extentsIn(source, masked.heredocs);

  function statementsOf(list: Node): Statement[] {
    return operandsOf(list).map((node) => {
      const name = masked.names.get(node.from);
      if (node.type === "Function") {
        const body = bodyOf(source, node).flatMap(statementsOf);
        return { kind: "function", name, ...extent(node), body };
      }
      if (node !== list) return { kind: "other", ...extent(node) };
      if (node.type === "Command" && name) return { kind: "assignment", name, ...extent(node) };
      return { kind: node.type === "If" ? "if" : "other", ...extent(node) };
    });
  }
  const statements = nodes.flatMap(statementsOf);
  refuseTangles(statements);

  const operands = nodes.flatMap(operandsOf);
  const comments = masked.comments.flatMap(({ from, to }): ScriptComment[] => {
    const comment = { text: source.slice(from, to), ...extent({ from, to }) };
    if (!around(nodes, from)) return [comment];
    const node = around(operands, from);
    const direct = node?.type === "Function" && around(node.children, from) &&
      !around(bodyOf(source, node), from);
    return direct ? [{ ...comment, within: masked.names.get(node.from) }] : [];
  });
  return { statements, comments };
}

/** `name() { … } && complete -F name` is a usual way to define a function. */
function operandsOf(node: Node): Node[] {
  const { type, children } = node;
  const defines = type === "LogicalExpression" && children.some(({ type }) => type === "Function");
  return defines ? children : [node];
}

/** The commands between a function's braces or parentheses, or else its one compound. */
function bodyOf(source: string, { children }: Node): Node[] {
  const body = children[0]!;
  // The view also shows loops and tests as braces, so the source must be asked.
  const grouped = body.type === "Subshell" || source[body.from] === "{";
  return grouped ? body.children : children;
}

/** Replacing a definition must take no other statement with it, nor another's heredoc. */
function refuseTangles(statements: Statement[]): void {
  let reach = 0;
  statements.forEach(({ name, from, to, start }, index) => {
    const next = statements[index + 1]?.from ?? to;
    if (name && (next < to || (from < reach && reach < to))) {
      const cause = `${name} and another command share a line that starts a heredoc`;
      throw unreadableLine(start, `${cause}; give each its own lines`);
    }
    reach = Math.max(reach, to);
  });
}

/** A stretch of a script: the string offsets [from, to), on the lines `start` to `end`, from 1. */
export interface Extent {
  from: number;
  to: number;
  start: number;
  end: number;
}

/** A function that adds to a span its lines, and the bodies of the heredocs that start in it. */
function extentsIn(source: string, heredocs: Span[]): (span: Span) => Extent {
  const lineEnds = Array.from(source.matchAll(/\n/g), ({ index }) => ({ from: index }));
  return (span) => {
    const last = heredocs[countBefore(heredocs, span.to) - 1];
    const { from } = span;
    const to = last && last.from >= from ? Math.max(last.to, span.to) : span.to;
    return { from, to, start: countBefore(lineEnds, from) + 1, end: countBefore(lineEnds, to) + 1 };
  };
}

/** The one of the sorted `spans` that `offset` is inside. */
function around<T extends Span>(spans: T[], offset: number): T | undefined {
  const span = spans[countBefore(spans, offset) - 1];
  return span && offset < span.to ? span : undefined;
}

/** How many of the sorted `items` start before `offset`. */
function countBefore(items: { from: number }[], offset: number): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (items[middle]!.from < offset) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** A top-level function and its first and last line, from 1. */
export interface FunctionLines {
  name: string;
  start: number;
  end: number;
}

/** The top-level functions of a script, in order. One that is defined twice is listed twice. */
export function functionsOf({ statements }: Outline): FunctionLines[] {
  return statements
    .filter(({ kind }) => kind === "function")
    .map(({ name, start, end }) => ({ name: name!, start, end }));
}
