import type { Cursor } from "./cursor.ts";
import { skipBlanks } from "./gaps.ts";
import { awaitHeredoc } from "./heredocs.ts";
import { expectWord, skipBrackets, takeWord } from "./words.ts";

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
