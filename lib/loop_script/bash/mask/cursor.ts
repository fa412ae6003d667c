import { lineAt } from "../../../text/line_at.ts";
import { unreadableLine } from "../refusal.ts";

/** How deep compounds, quotes and expansions may nest. docs/interview.md states the same figure. */
const DEEPEST = 100;

/** A stretch of the source: the offsets [from, to). */
export interface Span {
  from: number;
  to: number;
}

/** A heredoc whose `<<` has been passed. Its body starts after the next line end. */
export interface WaitingHeredoc {
  from: number;
  delimiter: string;
  quoted: boolean;
  indented: boolean;
}

/** A place in one list of commands, which is the script or a `$( )`, and what was passed in it. */
export class Cursor {
  at: number;
  readonly waiting: WaitingHeredoc[] = [];
  /** Each runs from the `<<` to the end of the closing delimiter. */
  readonly heredocs: Span[] = [];
  /** Only those that have a line to themselves. */
  readonly comments: Span[] = [];
  /** Where the code in each `$( )` starts and ends. It is kept so that no such code is read twice. */
  readonly substitutions: Map<number, number>;
  /** If it is set, it gets where each blank, line end, `;` and comment between words starts and ends. */
  gaps?: Map<number, number>;
  #depth: number;

  /** A word can hold commands. `skipCommands` moves a cursor past those, to the end of its list. */
  constructor(
    readonly source: string,
    readonly skipCommands: (cursor: Cursor) => unknown,
    readonly outer?: Cursor,
  ) {
    this.at = outer?.at ?? 0;
    this.substitutions = outer?.substitutions ?? new Map();
    this.gaps = outer?.gaps;
    this.#depth = outer ? outer.#depth : 0;
  }

  /** The next character, or "" at the end. */
  get char(): string {
    return this.source.charAt(this.at);
  }

  /** Whether a sticky pattern matches here. */
  sees(pattern: RegExp): boolean {
    pattern.lastIndex = this.at;
    return pattern.test(this.source);
  }

  /** Moves past what a sticky pattern matches here and returns it, or "" if it does not match. */
  take(pattern: RegExp): string {
    const from = this.at;
    if (this.sees(pattern)) this.at = pattern.lastIndex;
    return this.since(from);
  }

  /** As `take`, for what only stands between words. */
  takeGap(pattern: RegExp): string {
    const gap = this.take(pattern);
    if (gap) this.gaps?.set(this.at - gap.length, this.at);
    return gap;
  }

  since(from: number): string {
    return this.source.slice(from, this.at);
  }

  descend(): void {
    if (++this.#depth > DEEPEST) {
      this.refuse(`it nests deeper than the limit of ${DEEPEST}; move a part into a function`);
    }
  }

  ascend(): void {
    this.#depth--;
  }

  refuse(cause: string, at = this.at): never {
    throw unreadableLine(lineAt(this.source, at), cause);
  }

  refuseUnclosed(opener: string, closer: string, at: number): never {
    this.refuse(`the ${opener} there is never closed; add its ${closer}`, at);
  }

  refuseUnexpected(at = this.at): never {
    const found = /^\S{1,20}/u.exec(this.source.slice(at))?.[0];
    const cause = found ? `${found} is out of place` : "the line ends too soon";
    this.refuse(`${cause}; correct the syntax there`, at);
  }
}
