// The ways in which a list of things is laid out in a script, and how to change one of them in place.
import { arrayWords, commentsOf, heredocIn } from "../bash/bare_code.ts";
import type { Span } from "../bash/mask/cursor.ts";
import type { Statement } from "../bash/outline.ts";
import { type Code, layOut } from "../bash/quoting.ts";
import type { LoopScript } from "../loop_script.ts";
import { leadOf, lineStart, nextLine, type TextEdit } from "./splice.ts";

/** The start of a statement that goes by the status of the one before it. */
const READS_STATUS = /^(?!bash -c )[^;|&'\n]*((?<!\\)\$\?|\$\{PIPESTATUS)/;

/** A statement, a word or a line. */
export interface Piece extends Span {
  /** Set if it is where it cannot do what generated code would, so that it is never taken for that. */
  isAstray?: boolean;
}

/** The pieces of one symbol. */
export interface Layout {
  pieces: Piece[];
  /** Whether some code would still work, and stay text where it is text, if it were added. */
  admits(code: Code): boolean;
  /** Adds each of `codes` after a piece, or else at the start. */
  insert(codes: Code[], after?: Span): TextEdit;
  /** Puts `codes`, which may be none, where some pieces are. Their comments stay. */
  replace(span: Span, codes: Code[]): TextEdit;
  /** Set for an array, whose order counts, and whose words do not stand in for one another. */
  isArray?: boolean;
}

/** The statements of a function, and where among them more can go. */
export interface Body {
  statements: Statement[];
  /** A line inside the function, under which code may be added. Without it, none may. */
  opening?: Span;
  /** Code from here on comes too late to count. */
  end?: number;
}

/** Statements in a function. Those that share a line, or a status, are one piece. */
export function statementLayout(script: LoopScript, body: Body): Layout {
  const { source, indent } = script;
  const { statements, opening, end = Infinity } = body;
  const pieces: Piece[] = [];
  for (const { from, to: last } of statements) {
    const to = last + /^([ \t]*[;&])?/.exec(source.slice(last, nextLine(source, last)))![0].length;
    const previous = pieces.at(-1);
    const readsStatus = READS_STATUS.test(source.slice(from, to));
    if (previous && (readsStatus || lineStart(source, from) < previous.to)) previous.to = to;
    else pieces.push({ from, to, isAstray: !opening || from <= opening.from || from >= end });
  }
  const hasOwnLines = ({ from, to }: Span): boolean =>
    !leadOf(source, from).trim() && /^\s*(#|$)/.test(source.slice(to, nextLine(source, to)));
  const linesOf = (lines: Code, beside: Span): string => {
    const lead = /^\s*/.exec(leadOf(source, beside.from))![0] || indent;
    return lines.map((line) => `${line && lead + layOut([line], indent)}\n`).join("");
  };
  const isBlank = (offset: number): boolean =>
    !source.slice(lineStart(source, offset), nextLine(source, offset)).trim();
  return {
    pieces,
    admits: () => opening !== undefined && [opening, ...pieces].every(hasOwnLines),
    insert(codes, after = opening!) {
      const at = nextLine(source, after.to);
      const gap = isBlank(at) && (after === opening || isBlank(lineStart(source, after.from) - 1));
      const lines = codes.flatMap((code) => gap ? ["", ...code] : code);
      return { from: at, to: at, text: linesOf(lines, after) };
    },
    replace(span, codes) {
      const [from, to] = [lineStart(source, span.from), nextLine(source, span.to)];
      const text = linesOf([...commentsOf(source.slice(from, to)), ...codes.flat()], span);
      const leavesGap = !text && isBlank(from - 1) && isBlank(to);
      return { from: leavesGap ? lineStart(source, from - 1) : from, to, text };
    },
  };
}

/** The words of an array: those of its definition, and those that any `+=` adds to it. */
export function wordLayout(script: LoopScript, definition: Statement): Layout {
  const { source } = script;
  const pieces = script.outline.statements
    .filter(({ name, from }) => name === definition.name && from >= definition.from)
    .flatMap((it): Piece[] => arrayWords(source, it) ?? [{ ...it, isAstray: true }]);
  const gapFor = ({ from }: Span): string =>
    leadOf(source, from).trim() ? " " : `\n${leadOf(source, from)}`;
  return {
    pieces,
    isArray: true,
    admits: () => arrayWords(source, definition) !== undefined,
    insert(codes, after) {
      const first = arrayWords(source, definition)![0];
      if (!after) {
        const at = first?.from ?? source.indexOf("(", definition.from) + 1;
        const gap = first ? gapFor(first) : " ";
        return { from: at, to: at, text: codes.flat().join(gap) + (first ? gap : "") };
      }
      const gap = gapFor(after);
      // A comment at the end of a line stays with its word.
      const comment = gap !== " " && /^[ \t]+#.*/.exec(source.slice(after.to))?.[0] || "";
      const at = after.to + comment.length;
      return { from: at, to: at, text: gap + codes.flat().join(gap) };
    },
    replace(span, codes) {
      if (codes.length > 0) return { ...span, text: codes.flat().join(gapFor(span)) };
      const lead = leadOf(source, span.from);
      const rest = source.slice(span.to, nextLine(source, span.to));
      if (!(lead + rest).trim()) {
        return { from: span.from - lead.length, to: span.to + rest.length, text: "" };
      }
      const before = lead.trim() ? lead.length - lead.trimEnd().length : 0;
      const after = before ? 0 : /^[ \t]*(?=[^\s#])|/.exec(rest)![0].length;
      return { from: span.from - before, to: span.to + after, text: "" };
    },
  };
}

/** The lines under a heading, which the first heredoc among `statements` prints. */
export function lineLayout(
  { source }: LoopScript,
  { statements, heading }: { statements: Statement[]; heading: string },
): Layout {
  const heredoc = statements.find(({ from, to }) => heredocIn(source.slice(from, to)));
  const text = heredoc ? source.slice(heredoc.from, heredoc.to) : "";
  const lines = [...text.matchAll(/^.*\S.*$/gm)].slice(1, -1)
    .map(({ 0: line, index }) => ({ from: heredoc!.from + index, line }))
    .map(({ from, line }) => ({ from, to: from + line.length, line }));
  const title = lines.find(({ line }) => line === heading);
  const others = statements.filter((it) => it !== heredoc).map((it) => ({ ...it, isAstray: true }));
  const linesOf = (codes: Code[]): string => codes.flat().map((line) => `${line}\n`).join("");
  return {
    pieces: [...lines.filter((it) => it !== title), ...others].sort((a, b) => a.from - b.from),
    admits: (code) =>
      title !== undefined && !code.join("\n").split("\n").includes(heredocIn(text)!.end),
    insert(codes, after) {
      const below = nextLine(source, (after ?? title!).to);
      const at = !after && source[below] === "\n" ? below + 1 : below;
      return { from: at, to: at, text: linesOf(codes) };
    },
    replace({ from, to }, codes) {
      const isParagraph = source.startsWith("\n\n", from - 2) && source.startsWith("\n\n", to);
      const text = linesOf(codes).replace(/\n\n$/, isParagraph ? "\n" : "$&");
      return { from: isParagraph && !text ? from - 1 : from, to: to + 1, text };
    },
  };
}

/** An assignment, as a list of one. */
export function valueLayout({ from, to }: Span): Layout {
  const replace = (_: Span, codes: Code[]): TextEdit => ({ from, to, text: codes.join("") });
  const insert = (codes: Code[]): TextEdit => replace({ from, to }, codes);
  return { pieces: [{ from, to }], admits: () => true, insert, replace };
}
