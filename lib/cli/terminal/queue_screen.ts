import type { LoopEvent } from "../../loop/run/events.ts";
import { stepName } from "../../loop/view/describe_events.ts";
import { clipped, duration, firstLine, oneLine } from "../../text/phrases.ts";
import { printable } from "../../text/printable.ts";
import { LiveLines } from "./live_lines.ts";
import { print, type Stream } from "./print.ts";

const LONGEST_LINE = 200;

/** The events of a queue's runs: a line for each call and ending and, on a terminal, what each is doing now. */
export class QueueScreen implements Disposable {
  /** By their place in the queue, the runs that are under way. */
  readonly #running = new Map<number, { name: string; step: string; since: number }>();
  readonly #live: LiveLines;

  constructor(private readonly stream: Stream, private readonly total: number) {
    this.#live = new LiveLines(
      stream,
      ({ spinner }) =>
        [...this.#running.values()].map(({ name, step, since }) =>
          `${spinner} ${name}  ${step}  ${duration(Date.now() - since)}`
        ),
    );
  }

  readonly onEvent = (event: LoopEvent, index: number): void => {
    if (event.type === "start") {
      this.#running.set(index, { name: event.run, step: "", since: Date.now() });
      this.#say(
        index,
        `${event.resumed ? "Resuming" : "Starting"} ${event.run}: ${firstLine(event.objective)}`,
      );
    }
    const run = this.#running.get(index);
    if (!run) return;
    if (event.type === "step") {
      Object.assign(run, { step: shown(stepName(event)), since: Date.now() });
    }
    if (event.type === "wait") {
      this.#say(index, `  Waiting ${duration(event.seconds * 1000)} to try again`);
    }
    if (event.type === "call") {
      const detail = event.outcome === "ok" ? event.title ?? "" : event.message;
      this.#say(
        index,
        `  ${stepName(event)}, ${duration(event.seconds * 1000)}: ${event.outcome}. ${detail}`,
      );
    }
    if (event.type !== "end") return;
    this.#running.delete(index);
    this.#say(index, `${run.name}: ${event.reason}`);
  };

  [Symbol.dispose](): void {
    this.#running.clear();
    this.#live.redraw();
  }

  #say(index: number, text: string): void {
    const line = `[${index + 1}/${this.total}] ${/^ */.exec(text)}${shown(text)}\n`;
    this.#live.redraw(() => print(this.stream, line));
  }
}

function shown(text: string): string {
  return clipped(oneLine(printable(text)), LONGEST_LINE);
}
