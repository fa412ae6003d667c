import { cut } from "../../text/terminal.ts";
import { print, type Stream } from "./print.ts";

const FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME_MILLISECONDS = 100;
const WIPE_LINE_ABOVE = "\x1b[A\r\x1b[2K";

/** The room that live lines have, and the spinner's present look. */
export interface Frame {
  columns: number;
  rows: number;
  spinner: string;
}

/** Lines at the foot of a terminal that are drawn again and again. */
export class LiveLines {
  /** False for a pipe or a dumb terminal, where nothing is drawn. */
  readonly isLive: boolean;
  #drawn = 0;
  #timer?: ReturnType<typeof setTimeout>;

  constructor(private readonly stream: Stream, private readonly lines: (frame: Frame) => string[]) {
    this.isLive = stream.isTerminal() && Deno.env.get("TERM") !== "dumb";
  }

  /** Wipes the live lines, lets `above` print, and draws them again under that. */
  redraw(above?: () => void): void {
    const wipe = WIPE_LINE_ABOVE.repeat(this.#drawn);
    if (above) print(this.stream, wipe);
    above?.();
    const lines = this.isLive && this.stream.isTerminal() ? this.#fittedLines() : [];
    // One write, so that nothing flickers.
    print(this.stream, (above ? "" : wipe) + lines.map((line) => `${line}\n`).join(""));
    this.#drawn = lines.length;
    clearTimeout(this.#timer);
    if (lines.length > 0) this.#timer = setTimeout(() => this.redraw(), FRAME_MILLISECONDS);
  }

  /** A line that wrapped, or that scrolled off the top, could not be wiped. */
  #fittedLines(): string[] {
    const size = Deno.consoleSize();
    const [columns, rows] = [(size.columns || 80) - 1, (size.rows || 24) - 1];
    const spinner = FRAMES[Math.floor(performance.now() / FRAME_MILLISECONDS) % FRAMES.length]!;
    return this.lines({ columns, rows, spinner }).slice(-rows).map((line) => cut(line, columns));
  }
}
