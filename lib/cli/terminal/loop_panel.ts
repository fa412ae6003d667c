// The live view of a run: its objective, its tasks, and what each step under way is doing.
import { type EventOf, isCounted, type LoopEvent } from "../../loop/run/events.ts";
import { agentTag, stepName } from "../../loop/view/describe_events.ts";
import { counted, dollars, duration, oneLine } from "../../text/phrases.ts";
import { printable } from "../../text/printable.ts";
import { cut, type Style, styled } from "../../text/terminal.ts";
import type { Frame } from "./live_lines.ts";

/** The most tasks that are listed, besides those under way. */
const MOST_TASKS = 8;
/** Rows kept free for the panel's heading and totals, and for a few finished steps above it. */
const OTHER_ROWS = 9;

type PanelTask = EventOf<"plan">["tasks"][number];

/** A call, a gate or a commit that is under way. */
interface Running {
  name: string;
  task: string | null;
  started: number;
  /** Who does it, in a run that has several agents. */
  tag: string;
  doing: string;
}

/** Follows a run's events, and draws how it stands. */
export class LoopPanel {
  /** The steps under way, by the path of each one's log. */
  readonly running = new Map<string, Running>();
  readonly #started = performance.now();
  readonly #aside = new Set<string>();
  #start?: EventOf<"start">;
  #tasks: PanelTask[] = [];
  #calls = 0;
  #cost = 0;

  constructor(private readonly color: boolean) {}

  note(event: LoopEvent): void {
    switch (event.type) {
      case "start":
        return void (this.#start = event);
      case "cycle":
        return this.#aside.clear();
      case "plan":
        return void (this.#tasks = event.tasks);
      case "step": {
        const name = cut(plain(stepName(event)), 30);
        const { task, log } = event;
        return void this.running.set(log, {
          name,
          task,
          started: performance.now(),
          tag: agentTag(event.agent, this.#start),
          doing: `tail -f ${log}`,
        });
      }
      case "activity":
        return this.#noteActivity(event);
      case "task":
        return void (event.outcome === "set aside" && this.#aside.add(event.task));
      case "call":
        this.#calls += Number(isCounted(event.outcome));
        this.#cost += event.cost ?? 0;
    }
    if ("log" in event) this.running.delete(event.log);
  }

  /** Draws nothing from now on. */
  close(): void {
    this.#start = undefined;
  }

  lines(frame: Frame): string[] {
    if (!this.#start) return [];
    const ids = new Set(this.#tasks.map(({ id }) => id));
    const steps = Map.groupBy(
      this.running.values(),
      ({ task }) => task && ids.has(task) ? task : null,
    );
    const room = Math.min(MOST_TASKS, frame.rows - OTHER_ROWS - 2 * this.running.size);
    const shown = tasksToShow(this.#tasks, { room, isBusy: ({ id }) => steps.has(id) });
    const hidden = this.#tasks.length - shown.length;
    const paint = (text: string, style?: Style): string => {
      const line = cut(text, frame.columns);
      return style ? styled(line, style, { color: this.color }) : line;
    };
    return [
      paint("─".repeat(frame.columns), "quiet"),
      paint(plain(this.#start.objective) || "No objective is set.", "strong"),
      ...shown.flatMap((task) => {
        const own = steps.get(task.id) ?? [];
        const [mark, style] = own.length > 0 ? [frame.spinner] : this.#markOf(task);
        return [
          paint(`  ${mark} ${plain(`${task.id} ${task.title}`)}`, style),
          ...own.map((step) =>
            paint(`      ${stepLine({ ...step, name: step.name.split(" ")[0]! }, 6)}`, "code")
          ),
        ];
      }),
      ...hidden > 0 ? [paint(`    and ${counted(hidden, "more task")}`, "quiet")] : [],
      ...(steps.get(null) ?? []).map((step) =>
        paint(`  ${frame.spinner} ${stepLine(step, 6)}`, "code")
      ),
      paint(this.#totals(steps), "quiet"),
    ];
  }

  #noteActivity({ log, activity }: EventOf<"activity">): void {
    const step = this.running.get(log);
    const doing = activity.type === "tool"
      ? activity.action
      : activity.type === "said" && activity.text.slice(-2000).trim().split("\n").at(-1);
    if (step && doing) step.doing = plain(doing.slice(0, 2000));
  }

  #markOf({ id, passes }: PanelTask): [string, Style?] {
    return passes ? ["✓", "quiet"] : this.#aside.has(id) ? ["✗", "bad"] : ["·"];
  }

  /** A task that is marked is not done while its check or its commit is under way. */
  #totals(busy: ReadonlyMap<string | null, unknown>): string {
    const { max_calls } = this.#start!;
    const done = this.#tasks.filter(({ id, passes }) => passes && !busy.has(id)).length;
    return [
      this.#tasks.length > 0 && `${done} of ${counted(this.#tasks.length, "task")} done`,
      max_calls ? `${this.#calls} of ${counted(max_calls, "call")}` : counted(this.#calls, "call"),
      duration(performance.now() - this.#started),
      this.#cost > 0 && dollars(this.#cost),
    ].filter(Boolean).join(" · ");
  }
}

/** A step under way, as a line. Its name takes at least `width` columns. */
export function stepLine({ name, started, tag, doing }: Running, width: number): string {
  const time = duration(performance.now() - started).padStart(11);
  return `${name.padEnd(width)} ${time}  ${tag && `${tag} `}${doing}`;
}

/** All that are under way, and up to `room` others, from about where the work has got to. */
function tasksToShow(
  tasks: PanelTask[],
  { room, isBusy }: { room: number; isBusy(task: PanelTask): boolean },
): PanelTask[] {
  const others = tasks.filter((task) => !isBusy(task));
  const next = others.findIndex(({ passes }) => !passes);
  const from = Math.max(
    0,
    Math.min(next < 0 ? Infinity : next - Math.floor(room / 4), others.length - room),
  );
  const chosen = new Set(others.slice(from, from + Math.max(room, 0)));
  return tasks.filter((task) => isBusy(task) || chosen.has(task));
}

function plain(text: string): string {
  return oneLine(printable(text));
}
