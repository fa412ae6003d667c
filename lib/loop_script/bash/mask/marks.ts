import { counted } from "../../../text/phrases.ts";
import type { Cursor } from "./cursor.ts";

// bash-parser is slow over each token, and more so in a long statement, which it must take whole.
// docs/outline.md states the same figures.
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
export class Marks {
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
