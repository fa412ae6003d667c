import { type Token, tokenize } from "./tokenize.ts";

/** The shape of a check's shell code. Every loop and `case` is an `if` on something unknown. */
export type Command =
  | { kind: "simple"; words: string[]; substitutions: string[] }
  | { kind: "list"; items: Command[] }
  | { kind: "&&" | "||" | "|"; left: Command; right: Command }
  | { kind: "!" | "&" | "subshell" | "function"; body: Command }
  | { kind: "if"; condition: Command; then: Command; otherwise: Command };

const NOTHING: Command = { kind: "list", items: [] };
const UNKNOWN: Command = { kind: "simple", words: ["$unknown"], substitutions: [] };
const CLOSERS = new Set([")", "}", "then", "elif", "else", "fi", "do", "done", "esac", ";;"]);
const MAX_DEPTH = 50;

/** Reads shell code forgivingly: it never throws, and leaves bad syntax for `bash -n` to report. */
export function commandTree(code: string): Command {
  const reader = new Reader(tokenize(code));
  const items = [reader.list()];
  while (reader.take()) items.push(reader.list(), UNKNOWN);
  return { kind: "list", items };
}

class Reader {
  #at = 0;
  #depth = 0;

  constructor(private readonly tokens: Token[]) {}

  take(): Token | undefined {
    return this.tokens[this.#at++];
  }

  list(): Command {
    const items: Command[] = [];
    while (this.#next !== undefined && !CLOSERS.has(this.#next)) {
      if (this.#accept("\n", ";")) continue;
      const body = this.#chain();
      items.push(this.#accept("&") ? { kind: "&", body } : body);
    }
    return { kind: "list", items };
  }

  get #next(): string | undefined {
    return this.tokens[this.#at]?.text;
  }

  #accept<Text extends string>(...texts: Text[]): Text | undefined {
    const found = texts.find((text) => text === this.#next);
    if (found) this.#at++;
    return found;
  }

  #chain(): Command {
    let left = this.#pipeline();
    for (let kind; (kind = this.#accept("&&", "||"));) {
      left = { kind, left, right: this.#pipeline() };
    }
    return left;
  }

  #pipeline(): Command {
    while (this.#accept("\n"));
    const isNegated = this.#accept("!");
    let left = this.#command();
    while (this.#accept("|", "|&")) left = { kind: "|", left, right: this.#command() };
    return isNegated ? { kind: "!", body: left } : left;
  }

  #command(): Command {
    while (this.#accept("\n"));
    if (this.#depth >= MAX_DEPTH) return this.take() ? UNKNOWN : NOTHING;
    this.#depth++;
    const command = this.#compound() ?? this.#simple();
    this.#depth--;
    return command;
  }

  #compound(): Command | undefined {
    if (this.#accept("(")) return { kind: "subshell", body: this.#listUntil(")") };
    if (this.#accept("{")) return this.#listUntil("}");
    if (this.#accept("if")) return this.#conditional();
    if (this.#accept("while", "until")) {
      return maybe(this.#listUntil("do"), this.#listUntil("done"));
    }
    if (this.#next === "for") return maybe(this.#listUntil("do", true), this.#listUntil("done"));
    if (this.#next === "case") return this.#cases();
    if (this.#accept("function") || /^[\w-]+\(\)\{?$/.test(this.#next ?? "")) {
      const body = this.take()?.text.endsWith("{") ? this.#listUntil("}") : this.#command();
      return { kind: "function", body };
    }
  }

  #listUntil(closer: string, hasHeader = false): Command {
    const items = hasHeader ? [this.#simple(), this.list()] : [this.list()];
    this.#accept(closer);
    return { kind: "list", items };
  }

  #conditional(): Command {
    const [condition, then] = [this.#listUntil("then"), this.list()];
    if (this.#accept("elif")) {
      return { kind: "if", condition, then, otherwise: this.#conditional() };
    }
    this.#accept("else");
    return { kind: "if", condition, then, otherwise: this.#listUntil("fi") };
  }

  #cases(): Command {
    const subject = this.#simple();
    let arms = NOTHING;
    while (this.#next !== undefined && !this.#accept("esac")) {
      if (this.take()?.text !== ")") continue;
      arms = { kind: "if", condition: UNKNOWN, then: this.#listUntil(";;"), otherwise: arms };
    }
    return { kind: "list", items: [subject, arms] };
  }

  #simple(): Command {
    const tokens: Token[] = [];
    // Between [[ and ]], && and || belong to the test.
    const inTest = () => tokens[0]?.text === "[[" && !tokens.some(({ text }) => text === "]]");
    for (let token; (token = this.tokens[this.#at]) && (!token.isOperator || inTest());) {
      tokens.push(this.take()!);
    }
    const substitutions = tokens.flatMap((token) => token.substitutions);
    return { kind: "simple", words: tokens.map(({ text }) => text), substitutions };
  }
}

function maybe(header: Command, body: Command): Command {
  const condition: Command = { kind: "list", items: [header, UNKNOWN] };
  return { kind: "if", condition, then: body, otherwise: NOTHING };
}
