import { counted } from "../../../text/phrases.ts";
import type { Cursor } from "./cursor.ts";
import { refuseUnended, skipBlanks, skipLines, startLine } from "./gaps.ts";
import * as heads from "./heads.ts";
import {
  assignedName,
  expectWord,
  skipRedirections,
  takeSimpleCommand,
  wordsAmong,
} from "./words.ts";

const OPERATOR = /;;&?|;&|&&|\|[|&]?|&(?!>)|[;()]/y;
const KEYWORD = heads.keyword(
  "if|then|elif|else|fi|while|until|for|select|do|done|case|in|esac|function|coproc|time|" +
    "[{}!]|\\[\\[|\\]\\]",
);
const CLOSERS: Record<string, string> = {
  "(": ")",
  "{": "}",
  if: "fi",
  while: "done",
  until: "done",
  do: "done",
  case: "esac",
};

/** A compound whose end is still to come. */
interface Opening {
  from: number;
  opener: string;
  closer: string;
  /** What the view shows for the closer. */
  shown: string;
}

/** Reads commands up to the end of the script or of a `$( )`, and lowers them to plain marks. */
export function lower(cursor: Cursor): Mark[] {
  return new Lowering(cursor).run();
}

/** Stands only where a command can start, the one place where bash sees keywords. */
class Lowering {
  readonly #marks: Marks;
  readonly #open: Opening[] = [];
  /** Whether a command has just ended, so that an operator may follow but no other command. */
  #ended = false;

  constructor(readonly cursor: Cursor) {
    this.#marks = new Marks(cursor);
  }

  run(): Mark[] {
    const { cursor } = this;
    for (startLine(cursor); !this.#finished();) {
      const from = cursor.at;
      if (cursor.char === "\n") {
        if (this.#ended) this.#separator(from);
        skipLines(cursor);
      } else this.#token(cursor.take(OPERATOR) || cursor.take(KEYWORD), from);
    }
    if (cursor.waiting[0]) refuseUnended(cursor, cursor.waiting[0]);
    const last = this.#open.at(-1);
    if (last) cursor.refuseUnclosed(last.opener, last.closer, last.from);
    return this.#marks.all;
  }

  #finished(): boolean {
    skipBlanks(this.cursor);
    const { char, outer } = this.cursor;
    return !char || (char === ")" && outer !== undefined && this.#open.length === 0);
  }

  /** `token` is an operator, a keyword, or "" before a simple command. */
  #token(token: string, from: number): void {
    if (/^(\)|\}|fi|done|esac)$/.test(token)) return this.#close(token, from);
    if (/^(then|elif|else|do)$/.test(token)) return this.#show(token, from);
    if (/^;[;&]/.test(token) && this.#open.at(-1)?.opener === "case") {
      this.#show(";;", from);
      return this.#patterns();
    }
    const joins = /^[;&|]/.test(token);
    if (joins !== this.#ended || /^(in|\]\]|;[;&].?)$/.test(token)) {
      this.cursor.refuseUnexpected(from);
    }
    if (token === ";") this.cursor.gaps?.set(from, this.cursor.at);
    if (!joins) this.#command(token, from);
    else if (token === ";" || token === "&") this.#separator(from);
    else this.#show(token === "|&" ? "|" : token, from);
  }

  #command(token: string, from: number): void {
    const { cursor } = this;
    switch (token) {
      case "":
        return this.#simple(from);
      case "!":
      case "time":
      case "coproc":
        return this.#prefix(token, from);
      case "function":
        return this.#function(from);
      case "[[":
        heads.skipTest(cursor, from);
        return this.#opaque(from);
      case "for":
      case "select": {
        const closer = CLOSERS[heads.takeLoopHead(cursor)]!;
        return this.#begin("{", { from, opener: token, closer, shown: "}" });
      }
    }
    if (token === "(" && heads.skipArithmetic(cursor)) return this.#opaque(from);
    const closer = CLOSERS[token]!;
    this.#begin(token, { from, opener: token, closer, shown: closer });
    if (token === "case") {
      heads.skipCaseHead(cursor);
      this.#show("x", from + "case ".length);
      this.#show("in", cursor.at - "in".length);
      this.#patterns();
    }
  }

  #simple(from: number): void {
    const { cursor } = this;
    cursor.at = from;
    const parts = takeSimpleCommand(cursor);
    const first = parts[0]?.replaceAll("\\\n", "") ?? cursor.refuseUnexpected();
    if (first !== parts[0] && first.replace(KEYWORD, "") === "") {
      cursor.refuse(`a \\ splits the keyword ${first}; join the lines`, from);
    }
    if (parts.length === 1 && heads.skipParentheses(cursor)) return this.#show("x()", from, first);
    const text = "x".repeat(cursor.at - from);
    this.#marks.add({ from, text, name: assignedName(parts), words: wordsAmong(parts) });
    this.#ended = true;
  }

  #function(from: number): void {
    skipBlanks(this.cursor);
    // In `function a=()` the word takes the parentheses, as if they were an array.
    const name = expectWord(this.cursor).replace(/\\\n|(?<==)\([ \t]*\)$/g, "");
    heads.skipParentheses(this.cursor);
    this.#show("x()", from, name);
  }

  /** These lead another command. With none to lead, or as `| time`, they are plain words. */
  #prefix(token: string, from: number): void {
    const { cursor } = this;
    if (token === "time" && this.#marks.all.at(-1)?.text === "|") return this.#simple(from);
    heads.skipPrefix(cursor, token);
    if (cursor.sees(/[\n;)]|$/y)) this.#simple(from);
    else this.#show("!", from);
  }

  #patterns(): void {
    if (heads.skipPatterns(this.cursor)) this.#show("x)", this.cursor.at - "x)".length);
  }

  /** `[[ ]]` and `(( ))` can be the body of a function, so they must stay compounds. */
  #opaque(from: number): void {
    this.#show("{x", from);
    this.#end("}");
  }

  #begin(text: string, opening: Opening): void {
    this.cursor.descend();
    this.#open.push(opening);
    this.#show(text, opening.from);
  }

  #close(token: string, from: number): void {
    const opening = this.#open.pop() ?? this.cursor.refuseUnexpected(from);
    if (opening.closer !== token) {
      const { opener, closer } = opening;
      const cause = `${token} comes before the ${closer} of the open ${opener}`;
      this.cursor.refuse(`${cause}; add what is missing, or remove the ${token}`, from);
    }
    this.cursor.ascend();
    this.#end(opening.shown);
  }

  /** The closer moves to the end of the redirections, so that the compound's extent holds them. */
  #end(closer: string): void {
    skipRedirections(this.cursor);
    this.#show(closer, this.cursor.at - closer.length);
    this.#ended = true;
  }

  #separator(from: number): void {
    this.#marks.add({ from, text: "\n", outermost: this.#open.length === 0 });
    this.#ended = false;
  }

  #show(text: string, from: number, name?: string): void {
    this.#marks.add({ from, text, name });
    this.#ended = false;
  }
}

// bash-parser is slow over each token, and more so in a long statement, which it must take whole.
// docs/interview.md states the same figures.
const MOST_IN_SCRIPT = 50_000;
const MOST_IN_STATEMENT = 5_000;

/** Text that the masked view shows at an offset. */
export interface Mark {
  from: number;
  text: string;
  /** The function or variable that the command starting here defines. */
  name?: string;
  /** The words of a simple command, as they are written. */
  words?: string[];
  /** Set on a separator outside every compound, where the view can be cut. */
  outermost?: boolean;
}

/** The marks made so far, in order, with bounds on how many a script and a statement may need. */
class Marks {
  readonly all: Mark[] = [];
  #statementStart = 0;

  constructor(readonly cursor: Cursor) {}

  add(mark: Mark): void {
    const count = this.all.push(mark);
    if (count > MOST_IN_SCRIPT) {
      const limit = counted(MOST_IN_SCRIPT, "token");
      this.cursor.refuse(`it passes the limit of ${limit} there; move a part to another file`);
    }
    if (mark.outermost) this.#statementStart = count;
    else if (count - this.#statementStart > MOST_IN_STATEMENT) {
      const limit = counted(MOST_IN_STATEMENT, "token");
      const cause = `the statement there is over the limit of ${limit}; split it into functions`;
      this.cursor.refuse(cause, this.all[this.#statementStart]!.from);
    }
  }
}
