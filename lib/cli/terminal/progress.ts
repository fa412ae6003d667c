import type { SessionEvent } from "../../session/session_state.ts";
import type { Block } from "../../text/document.ts";
import { duration } from "../../text/phrases.ts";
import { printable } from "../../text/printable.ts";
import { LiveLines } from "./live_lines.ts";
import { print } from "./print.ts";
import { draw } from "./screen.ts";

/** Progress on standard error: a live line for each call on a terminal, plain lines elsewhere. */
export class Progress implements Disposable {
  readonly #calls = new Map<string, { engine: string; started: number }>();
  readonly #live = new LiveLines(
    Deno.stderr,
    ({ spinner }) =>
      [...this.#calls].map(([call, { engine, started }]) =>
        `${spinner} ${engine} · ${call} · ${duration(performance.now() - started)}`
      ),
  );

  readonly onEvent = (event: SessionEvent): void => {
    if (event.type === "notice") return this.say(event.message);
    const { call, engine } = event;
    if (event.type === "asking") {
      this.#calls.set(call, { engine, started: performance.now() });
      return this.#live.isLive ? this.#live.redraw() : this.say(`… ${engine} · ${call}`);
    }
    this.#calls.delete(call);
    if (event.type === "failed") return this.say(`✗ ${engine} · ${call} · ${event.kind}`);
    this.say(`✓ ${engine} · ${call} · ${duration(event.milliseconds)}`);
  };

  readonly onTurn = (blocks: Block[]): void => {
    this.#live.redraw(() => {
      print(Deno.stderr, "\n");
      draw(Deno.stderr, blocks);
      print(Deno.stderr, "\n");
    });
  };

  /** Prints a line that stays. */
  say(line: string): void {
    this.#live.redraw(() => print(Deno.stderr, `${printable(line)}\n`));
  }

  [Symbol.dispose](): void {
    this.#calls.clear();
    this.#live.redraw();
  }
}
