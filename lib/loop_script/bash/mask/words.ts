// Finds where a simple command ends, and each of its words.
import { Cursor } from "./cursor.ts";
import { awaitHeredoc, skipBlanks, skipLines } from "./gaps.ts";

const REDIRECTION = /(\d+|\{\w+\})?(<<<|<<-?|<[&>]|>[>&|]|[<>](?!\())|&>>?/y;
const ASSIGNMENT = /^[A-Za-z_]\w*(\[[^]*\])?\+?=/;
const DECLARER = /^(declare|export|local|readonly|typeset)$/;

/** Moves past a simple command, no further than its last character, and returns its parts. */
export function takeSimpleCommand(cursor: Cursor): string[] {
  const parts: string[] = [];
  let named = false;
  while (true) {
    const end = cursor.at;
    skipBlanks(cursor);
    const from = cursor.at;
    if (!skipRedirection(cursor)) {
      // Before the command's name, a subscript may hold blanks and operators: a[1 << 2]=x.
      if (!named && cursor.take(/[A-Za-z_]\w*(?=\[)/y)) skipBrackets(cursor);
      takeWord(cursor, from);
      named ||= !ASSIGNMENT.test(cursor.since(from));
    }
    if (cursor.at === from) {
      cursor.at = end;
      return parts;
    }
    parts.push(cursor.since(from));
  }
}

/** A simple command's parts, less its redirections. */
export function wordsAmong(parts: string[]): string[] {
  return parts.filter((part) => part.search(REDIRECTION) !== 0);
}

/** The variable that a simple command sets, if that is all it does. */
export function assignedName(parts: string[]): string | undefined {
  const [first = "", ...rest] = parts;
  const [only = "", extra] = DECLARER.test(first) ? rest.filter((p) => !/^[-+]/.test(p)) : parts;
  return extra ? undefined : /^[A-Za-z_]\w*(?=\+?=)/.exec(only)?.[0];
}

/** Moves past the redirections after a compound, no further than their last character. */
export function skipRedirections(cursor: Cursor): void {
  let end;
  do {
    end = cursor.at;
    skipBlanks(cursor);
  } while (skipRedirection(cursor));
  cursor.at = end;
}

function skipRedirection(cursor: Cursor): boolean {
  const from = cursor.at;
  const operator = cursor.take(REDIRECTION);
  if (!operator) return false;
  skipBlanks(cursor);
  const word = expectWord(cursor);
  if (/(?<!<)<<-?$/.test(operator)) {
    awaitHeredoc(cursor, { from, word, indented: operator.endsWith("-") });
  }
  return true;
}

/** Characters that neither end a word nor open anything. */
const PLAIN = /[^ \t\n;&|()<>\\'"`$?*+@!=]+|[$?*+@!=]/y;
/** Characters that open and close nothing between brackets or double quotes, or else any one character. */
const INERT = /[^()[\]{}<>\\'"`$]+|[^]/y;
/** An extended pattern. An empty pair is left for `ready?() { … }`, which defines a function. */
const PATTERN = /[?*+@!](?=\((?![ \t]*\)))/y;
const ARRAY_NAME = /^[A-Za-z_]\w*(\[[^]*\])?\+?=$/;

/** Moves to the end of the word that starts at `from` and returns it, or "" if there is none. */
export function takeWord(cursor: Cursor, from = cursor.at): string {
  skipWordParts(cursor);
  if (cursor.char === "(" && ARRAY_NAME.test(cursor.since(from))) {
    skipArray(cursor);
    skipWordParts(cursor);
  }
  return cursor.since(from);
}

/** Moves past a word that the grammar requires here, and returns it. */
export function expectWord(cursor: Cursor): string {
  return takeWord(cursor) || cursor.refuseUnexpected();
}

/** Moves from a `(` or `[` past its partner. Between them, `#` and `<<` are plain text. */
export function skipBrackets(cursor: Cursor): void {
  const opener = cursor.char;
  enclosed(cursor, opener, opener === "(" ? ")" : "]", () => {
    if (cursor.char === opener) skipBrackets(cursor);
    else if (!skipQuoting(cursor)) cursor.take(INERT);
  });
}

function skipWordParts(cursor: Cursor): void {
  while (true) {
    if (cursor.take(PATTERN)) skipBrackets(cursor);
    else if (!skipQuoting(cursor) && !skipProcess(cursor) && !cursor.take(PLAIN)) return;
  }
}

function skipQuoting(cursor: Cursor): boolean {
  const from = cursor.at;
  if (cursor.char === "'") {
    if (!cursor.take(/'[^']*'/y)) cursor.refuseUnclosed("'", "closing '", from);
  } else if (cursor.sees(/\$'/y)) {
    enclosed(cursor, "$'", "'", () => cursor.take(/[^'\\]+|\\[^]?/y));
  } else if (cursor.char === '"') {
    enclosed(cursor, '"', '"', () => skipExpansion(cursor) || cursor.take(INERT));
  } else skipExpansion(cursor);
  return cursor.at > from;
}

/** Moves past one of the things that keep their meaning inside double quotes. */
function skipExpansion(cursor: Cursor): boolean {
  if (cursor.take(/\\[^]?|\$\$/y)) return true;
  if (cursor.sees(/\$(\\\n)+[({['$]/y)) cursor.refuse("a \\ splits an expansion; join the lines");
  if (cursor.sees(/\$\{[ \t\n|]/y)) cursor.refuse("${ command; } is not supported; use $(command)");

  if (cursor.char === "`") skipBackticks(cursor);
  else if (cursor.take(/\$(?=\(\(|\[)/y)) skipBrackets(cursor);
  else if (cursor.sees(/\$\(/y)) skipCommands(cursor, "$(");
  else if (cursor.sees(/\$\{/y)) {
    const step = () => skipQuoting(cursor) || skipProcess(cursor) || cursor.take(INERT);
    enclosed(cursor, "${", "}", step);
  } else return false;
  return true;
}

function skipBackticks(cursor: Cursor): void {
  const from = cursor.at + 1;
  enclosed(cursor, "`", "`", () => cursor.take(/[^`\\]+|\\[^]?/y));
  cursor.substitutions.set(from, cursor.at - 1);
}

function skipProcess(cursor: Cursor): boolean {
  if (!cursor.sees(/[<>]\(/y)) return false;
  // As with `$((`, bash only matches the brackets after `<((`.
  if (cursor.take(/[<>](?=\(\()/y)) skipBrackets(cursor);
  else skipCommands(cursor, `${cursor.char}(`);
  return true;
}

/** Only reading the commands tells their closing `)` from that of a `case` pattern. */
function skipCommands(cursor: Cursor, opener: string): void {
  enclosed(cursor, opener, ")", () => {
    if (!cursor.substitutions.has(cursor.at)) {
      const inner = new Cursor(cursor.source, cursor.skipCommands, cursor);
      cursor.skipCommands(inner);
      cursor.substitutions.set(cursor.at, inner.at);
    }
    cursor.at = cursor.substitutions.get(cursor.at)!;
  });
}

function skipArray(cursor: Cursor): void {
  enclosed(cursor, "(", ")", () => {
    if (cursor.char === "[") {
      skipBrackets(cursor);
      skipWordParts(cursor);
    } else if (!cursor.sees(/[ \t\n#]|\\\n/y)) expectWord(cursor);
    skipLines(cursor);
  });
}

/** Moves past `opener`, repeats `step` until `closer` is next, and moves past that. */
function enclosed(cursor: Cursor, opener: string, closer: string, step: () => unknown): void {
  const from = cursor.at;
  cursor.descend();
  cursor.at += opener.length;
  while (cursor.char !== closer) {
    if (!cursor.char) cursor.refuseUnclosed(opener, `closing ${closer}`, from);
    step();
  }
  cursor.at++;
  cursor.ascend();
}
