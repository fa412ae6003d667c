import { cut } from "../../text/terminal.ts";
import { print, type Stream } from "./print.ts";
import { screenOf } from "./screen.ts";

const FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME_MILLISECONDS = 100;
const WIPE_LINE_ABOVE = "\x1b[A\r\x1b[2K";

/** Lines at the foot of a terminal that are drawn again and again, each after a spinner. */
export class LiveLines {
  /** False for a pipe or a dumb terminal, where nothing is drawn. */
  readonly isLive: boolean;
  #drawn = 0;
  #timer?: ReturnType<typeof setTimeout>;

  constructor(private readonly stream: Stream, private readonly lines: () => string[]) {
    this.isLive = stream.isTerminal() && Deno.env.get("TERM") !== "dumb";
  }

  /** Wipes the live lines, lets `above` print, and draws them again under that. */
  redraw(above?: () => void): void {
    print(this.stream, WIPE_LINE_ABOVE.repeat(this.#drawn));
    above?.();
    const frame = FRAMES[Math.floor(performance.now() / FRAME_MILLISECONDS) % FRAMES.length];
    const lines = (this.isLive ? this.lines() : [])
      .map((line) => `${cut(`${frame} ${line}`, screenOf(this.stream).columns - 1)}\n`);
    print(this.stream, lines.join(""));
    this.#drawn = lines.length;
    clearTimeout(this.#timer);
    if (lines.length > 0) this.#timer = setTimeout(() => this.redraw(), FRAME_MILLISECONDS);
  }
}
