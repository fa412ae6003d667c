import type { SessionEvent } from "../../session/session_state.ts";
import type { Block } from "../../text/document.ts";
import { duration } from "../../text/phrases.ts";
import { printable } from "../../text/printable.ts";
import { print } from "./print.ts";
import { draw, screenOf } from "./screen.ts";

const FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME_MILLISECONDS = 100;
const WIPE_LINE_ABOVE = "\x1b[A\r\x1b[2K";

/** Progress on standard error: a live line for each call on a terminal, plain lines elsewhere. */
export class Progress implements Disposable {
  readonly #live = Deno.stderr.isTerminal() && Deno.env.get("TERM") !== "dumb";
  readonly #calls = new Map<string, { engine: string; started: number }>();
  #drawn = 0;
  #timer?: ReturnType<typeof setTimeout>;

  readonly onEvent = (event: SessionEvent): void => {
    if (event.type === "notice") return this.say(event.message);
    const { call, engine } = event;
    if (event.type === "asking") {
      this.#calls.set(call, { engine, started: performance.now() });
      return this.#live ? this.#redraw() : this.say(`… ${engine} · ${call}`);
    }
    this.#calls.delete(call);
    if (event.type === "failed") return this.say(`✗ ${engine} · ${call} · ${event.kind}`);
    this.say(`✓ ${engine} · ${call} · ${duration(event.milliseconds)}`);
  };

  readonly onTurn = (blocks: Block[]): void => {
    this.#redraw(() => {
      print(Deno.stderr, "\n");
      draw(Deno.stderr, blocks);
      print(Deno.stderr, "\n");
    });
  };

  /** Prints a line that stays. */
  say(line: string): void {
    this.#redraw(() => print(Deno.stderr, `${printable(line)}\n`));
  }

  [Symbol.dispose](): void {
    this.#calls.clear();
    this.#redraw();
  }

  /** Wipes the live lines, lets `above` print, and draws them again under that. */
  #redraw(above?: () => void): void {
    print(Deno.stderr, WIPE_LINE_ABOVE.repeat(this.#drawn));
    above?.();
    const now = performance.now();
    const frame = FRAMES[Math.floor(now / FRAME_MILLISECONDS) % FRAMES.length];
    const lines = [...this.#live ? this.#calls : []].map(([call, { engine, started }]) =>
      `${frame} ${engine} · ${call} · ${duration(now - started)}`
        .slice(0, screenOf(Deno.stderr).columns - 1) + "\n"
    );
    print(Deno.stderr, lines.join(""));
    this.#drawn = lines.length;
    clearTimeout(this.#timer);
    if (lines.length > 0) this.#timer = setTimeout(() => this.#redraw(), FRAME_MILLISECONDS);
  }
}
