import { isFinished } from "../../loop/run/ending.ts";
import type { EventOf, GateSummary, LoopEvent, LoopResult } from "../../loop/run/events.ts";
import {
  agentsOf,
  agentTag,
  fateOf,
  gistOf,
  nextSteps,
  remarkOn,
  warningsBeyond,
} from "../../loop/view/describe_events.ts";
import { LOGS, OUTPUT, RECORDS } from "../../loop_script/paths.ts";
import { counted, dollars, duration, joinedLines, oneLine } from "../../text/phrases.ts";
import { printable } from "../../text/printable.ts";
import { cut, wrap } from "../../text/terminal.ts";
import { LiveLines } from "./live_lines.ts";
import { LoopPanel, stepLine } from "./loop_panel.ts";
import { print, type Stream } from "./print.ts";

/** Away from a terminal, a step that lasts this long gets a line that says where its log is. */
const SLOW_MILLISECONDS = 5000;
const PIPE_COLUMNS = 200;
const MOST_WARNINGS = 20;
const NAME_COLUMNS = 16;

interface Finished {
  name?: string;
  /** Names a result that had no step of its own. */
  phase?: string;
  log: string;
  seconds: number;
  outcome: string;
}

/** A run's events for a person: a line for each finished step and, on a terminal, the live view under them. */
export class LoopScreen implements Disposable {
  readonly #panel = new LoopPanel(!Deno.noColor);
  readonly #slow = new Map<string, ReturnType<typeof setTimeout>>();
  readonly #live: LiveLines;
  #indent = "";
  #start?: EventOf<"start">;

  /** `onUnread` is called if nothing reads the stream any more. */
  constructor(private readonly stream: Stream, private readonly onUnread: () => void) {
    this.#live = new LiveLines(stream, (frame) => this.#panel.lines(frame));
  }

  readonly onEvent = (event: LoopEvent): void => {
    const name = "log" in event ? this.#panel.running.get(event.log)?.name : undefined;
    this.#panel.note(event);
    this.#show({ ...event, name });
  };

  /** `name` is that of the step that the event ends. */
  #show(event: LoopEvent & { name?: string }): void {
    switch (event.type) {
      case "start":
        this.#start = event;
        this.#say(openingOf(event));
        if (event.branch) this.#sayWhere(`It works on the branch ${event.branch}.`, event.worktree);
        return;
      case "cycle":
        this.#indent = "  ";
        return this.#say(`\nCycle ${event.cycle}`);
      case "step":
        return this.#begin(event);
      case "call":
        return this.#endCall(event);
      case "baseline":
        return this.#end(event, baselineNote(event));
      case "gate":
      case "check":
        return this.#end(event, remarkOn(event));
      case "audit":
        this.#end(event, "");
        // Each finding gets a line, since they are what a person has to judge.
        return event.reason
          ? this.#say(this.#wrapped(event.reason.replace(/^/gm, "    ")))
          : undefined;
      case "commit":
        return this.#end(event, event.outcome === "ok" ? undefined : `see ${event.log}`);
      case "task":
        return this.#say(this.#fitted(`  ${oneLine(printable(event.task))} `, fateOf(event)));
      case "request":
        return this.#say(this.#wrapped(`\n${gistOf(event)}`));
      case "wait":
        return this.#say(
          `  Waiting until ${timeIn(event.seconds)} to try again`,
        );
      case "notice":
        return this.#say(this.#wrapped(event.message.replace(/^/gm, this.#indent)));
      case "end":
        this[Symbol.dispose]();
        this.#indent = "";
        this.#say(this.#wrapped(summaryOf(event)));
        return this.#sayNextSteps(event);
    }
  }

  [Symbol.dispose](): void {
    this.#slow.forEach(clearTimeout);
    this.#panel.close();
    this.#live.redraw();
  }

  #begin({ log }: EventOf<"step">): void {
    const step = { ...this.#panel.running.get(log)! };
    const tell = (): void => this.#say(`  ${stepLine(step, NAME_COLUMNS)}`);
    if (!this.#live.isLive) this.#slow.set(log, setTimeout(tell, SLOW_MILLISECONDS));
    this.#live.redraw();
  }

  #endCall(call: EventOf<"call">): void {
    const { agent, outcome, title, message, cost, refused, caveats } = call;
    const detail = outcome === "ok" ? title ?? "" : message;
    const who = agentTag(agent, this.#start);
    this.#end(call, [who, cost && dollars(cost), detail].filter(Boolean).join(" "));
    for (const action of refused) this.#say(this.#fitted("    Refused: ", action));
    for (const caveat of caveats) this.#say(this.#wrapped(`    Caveat: ${caveat}`));
    if (refused.length > 0 && outcome === "ok") {
      this.#say(this.#fitted("    The agent said: ", message));
    }
  }

  #sayNextSteps({ run, kind, branch, worktree, commands }: LoopResult): void {
    if (!commands) return;
    const isDone = isFinished({ kind });
    const what = isDone ? "The work is" : "The work is unfinished. Any commits so far are";
    this.#sayWhere(`\n${what} on the branch ${branch}.`, worktree);
    this.#say(`\n${nextSteps(run!, { isDone, commands })}`);
  }

  /** Only the words are wrapped, since a path that is broken over lines cannot be pasted. */
  #sayWhere(words: string, worktree: string | null): void {
    this.#say(`${this.#wrapped(`${words} Its ${OUTPUT}/ and ${RECORDS}/ are in:`)}\n  ${worktree}`);
  }

  /** Without a `detail`, the step leaves no line behind. */
  #end(step: Finished, detail?: string): void {
    const { name = step.phase!, log, seconds, outcome } = step;
    clearTimeout(this.#slow.get(log));
    this.#slow.delete(log);
    if (detail === undefined) return this.#live.redraw();
    const time = duration(seconds * 1000).padStart(11);
    this.#say(
      this.#fitted(`  ${name.padEnd(NAME_COLUMNS)} ${time}  ${outcome.padEnd(6)}  `, detail),
    );
  }

  #fitted(start: string, text: string): string {
    const width = this.#live.isLive ? Math.max(Deno.consoleSize().columns, 80) : PIPE_COLUMNS;
    return cut(start + joinedLines(printable(text)), width).trimEnd();
  }

  /** On a terminal, breaks long lines between words, and keeps their indent. */
  #wrapped(text: string): string {
    if (!this.#live.isLive) return text;
    const columns = Deno.consoleSize().columns || 80;
    return printable(text).replace(
      /^( *(?:- )?)(.+)/gm,
      (_, lead, line) =>
        lead + wrap(line, columns - lead.length).join(`\n${" ".repeat(lead.length)}`),
    );
  }

  #say(text: string): void {
    this.#live.redraw(() => {
      if (!print(this.stream, `${printable(text)}\n`)) this.onUnread();
    });
  }
}

function openingOf(start: EventOf<"start">): string {
  const { resumed, max_calls } = start;
  const limit = `Call limit: ${max_calls || "none"}.`;
  return `${resumed ? "Resuming" : "Starting"} with ${agentsOf(start)}. ${limit} Logs: ${LOGS}/`;
}

/** The time of day after that many seconds. */
function timeIn(seconds: number): string {
  return new Date(Date.now() + seconds * 1000).toTimeString().slice(0, 8);
}

function baselineNote({ outcome, tests, reason }: GateSummary): string {
  if (outcome === "passed") return "The objective gate is green already";
  return tests?.failed ? counted(tests.failed, "failure") : reason;
}

function warningLines(warnings: string[]): string[] {
  if (warnings.length === 0) return [];
  const shown = warnings.slice(0, MOST_WARNINGS).map((text) => `  - ${oneLine(text)}`);
  const more = warnings.length - shown.length;
  return ["Warnings:", ...shown, ...more ? [`  and ${more} more, in: riffloop loop status`] : []];
}

function summaryOf({ exit, reason, detail, calls, seconds, cost, warnings }: LoopResult): string {
  const spent = `Calls: ${calls}. Time: ${duration(seconds * 1000)}.${
    cost ? ` Cost: ${dollars(cost)}.` : ""
  }`;
  return [
    "",
    reason,
    ...detail ? [detail.replace(/^(?=.)/gm, "  ")] : [],
    ...warningLines(warningsBeyond(detail, warnings)),
    `${spent} Exit code: ${exit}.`,
    ...calls > 0 ? ["For the evidence, and each task's work: riffloop loop report"] : [],
  ].join("\n");
}
