import type { JournalLine } from "../../loop/view/journal.ts";
import { printable } from "../../text/printable.ts";
import { cut, styled, wrap } from "../../text/terminal.ts";
import { print } from "./print.ts";
import { screenOf } from "./screen.ts";

const STEP_COLUMNS = 16;
const MARKS = { did: "▸ ", said: "│ ", loop: "" };
const STYLES = { did: "code", said: undefined, loop: "quiet" } as const;

/** Prints lines of a run's journal. Only a terminal gets them wrapped. False if nothing reads them. */
export function printJournal(lines: JournalLine[]): boolean {
  const screen = screenOf(Deno.stdout);
  const rows = lines.flatMap(({ time, step, kind, text }) => {
    const name = cut(printable(step).replace(/\s/g, " "), STEP_COLUMNS).padEnd(STEP_COLUMNS);
    const lead = `${new Date(time).toTimeString().slice(0, 8)} ${name} `;
    const room = screen.columns - lead.length - MARKS[kind].length;
    const style = STYLES[kind];
    return printable(text).split("\n")
      .flatMap((line) => Deno.stdout.isTerminal() ? wrap(line, room) : line)
      .map((line, index) => {
        const row = (index > 0 && kind === "did" ? "  " : MARKS[kind]) + line;
        return `${index > 0 ? " ".repeat(lead.length) : lead}${
          style ? styled(row, style, screen) : row
        }\n`;
      });
  });
  return print(Deno.stdout, rows.join(""));
}
