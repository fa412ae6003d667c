import { Cursor, type Span } from "./cursor.ts";
import { lower } from "./lower.ts";

/** A script as bash-parser can read it, and the facts that were hidden to make it so. */
export interface Masked {
  /** As long as the source, so an offset in one is the same place in the other. */
  view: string;
  /** Offsets of the separators outside every compound. */
  cuts: Set<number>;
  /** The function or variable that the command at an offset defines. */
  names: Map<number, string>;
  comments: Span[];
  heredocs: Span[];
}

/**
 * Hides all of a script but its skeleton. bash-parser knows a part of POSIX and almost none of
 * bash, so the view uses only what it reads well:
 *
 * | In the source                                   | In the view               |
 * |-------------------------------------------------|---------------------------|
 * | a simple command, with all that its words hold  | `xxxxxxxx`                |
 * | comments, heredoc bodies, spare line ends       | blanks                    |
 * | `;`, `&` or a line end after a command          | a line end                |
 * | `name ()`, `function name`                      | `x()`                     |
 * | `[[ … ]]`, `(( … ))`                            | `{x    }`                 |
 * | `for … do … done`, `select … do … done`         | `{ … }`                   |
 * | `case … in (a|b) … ;&`                          | `case x in x) … ;;`       |
 * | `time`, `coproc NAME`                           | `!`                       |
 * | `} >log`, and likewise after any other closer   | blanks, then the `}`      |
 */
export function mask(source: string): Masked {
  const cursor = new Cursor(source, lower);
  const cuts = new Set<number>();
  const names = new Map<number, string>();
  let view = "";
  for (const { from, text, name, outermost } of lower(cursor)) {
    view += " ".repeat(from - view.length) + text;
    if (name) names.set(from, name);
    if (outermost) cuts.add(from);
  }
  const { comments, heredocs } = cursor;
  return { view: view.padEnd(source.length), cuts, names, comments, heredocs };
}
