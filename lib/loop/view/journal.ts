// working-records/journal.jsonl tells a run in words, for `loop logs`. The raw logs differ by agent.
import { setTimeout as sleep } from "node:timers/promises";
import { exists } from "../../files/exists.ts";
import { jsonLinesIn } from "../../files/json.ts";
import * as z from "../../files/zod.ts";
import { JOURNAL } from "../../loop_script/paths.ts";
import { runningLoop } from "../../loop_script/running_loop.ts";
import { bothEnds } from "../../text/excerpt.ts";
import { dollars, duration } from "../../text/phrases.ts";
import type { EventOf, LoopEvent } from "../run/events.ts";
import type { RunFolder } from "../run/run_folder.ts";
import type { FoundRun } from "../workspace/find_run.ts";
import { agentsOf, fateOf, gistOf, stepName } from "./describe_events.ts";

/** The most characters in a line's `text`, and so in what `loop logs --json` gives. */
const LONGEST_TEXT = 4000;

const POLL_MILLISECONDS = 200;
const LINE_END = 10;

/** One line of the journal. */
const journalLineSchema = z.object({
  time: z.string(),
  /** Such as "build T-002". It is empty for what concerns the whole run. */
  step: z.string(),
  /** `did` and `said` are the agent's, shown after ▸ and │, and `loop` is riffloop's own account. */
  kind: z.enum(["did", "said", "loop"]),
  text: z.string(),
});

/** One line of the journal. */
export type JournalLine = z.output<typeof journalLineSchema>;

/** Puts a run's events into words, as they come. */
export class Journal {
  /** The steps under way, by their logs. */
  readonly #steps = new Map<string, { name: string; hasSpoken?: boolean }>();

  constructor(private readonly folder: RunFolder) {}

  note(event: LoopEvent): void {
    switch (event.type) {
      case "start":
        return this.#write(`${event.resumed ? "Resuming" : "Starting"} with ${agentsOf(event)}.`);
      case "cycle":
        return this.#write(`Cycle ${event.cycle}`);
      case "step":
        this.#steps.set(event.log, { name: stepName(event) });
        // A commit is told of only by how it turns out.
        return this.#write(event.phase === "commit" ? "" : `Began: ${event.log}`, event.log);
      case "activity":
        return this.#noteActivity(event);
      case "call":
        if (event.outcome !== "ok") return this.#end(event, event.message);
        if (!this.#steps.get(event.log)?.hasSpoken) this.#write(event.message, event.log, "said");
        return this.#end(event, "");
      case "baseline":
      case "gate":
      case "audit":
      case "check":
        return this.#end(event, event.reason);
      case "commit":
        return event.outcome === "ok" ? void this.#steps.delete(event.log) : this.#end(event, "");
      case "task":
        return this.#write(`${event.task} ${fateOf(event)}`);
      case "request":
        return this.#write(gistOf(event));
      case "wait":
        return this.#write(`Waiting ${duration(event.seconds * 1000)} to try again.`);
      case "notice":
        return this.#write(event.message);
      case "end":
        return this.#write(`${event.reason}\n${event.detail}`);
    }
  }

  #noteActivity({ activity, log }: EventOf<"activity">): void {
    if (activity.type === "tool") this.#write(activity.action, log, "did");
    if (activity.type === "refused") this.#write(`Refused: ${activity.action}`, log);
    if (activity.type !== "said") return;
    this.#steps.get(log)!.hasSpoken = true;
    this.#write(activity.text, log, "said");
  }

  #end(
    step: { log: string; outcome: string; seconds: number; cost?: number | null; agent?: string },
    detail: string,
  ): void {
    const { log, outcome, seconds, cost, agent } = step;
    const spent = duration(seconds * 1000) + (cost ? ` and ${dollars(cost)}` : "");
    this.#write(`Ended after ${spent}${agent ? `, by ${agent}` : ""}: ${outcome}.\n${detail}`, log);
    this.#steps.delete(log);
  }

  #write(words: string, log = "", kind: JournalLine["kind"] = "loop"): void {
    const [step, text] = [this.#steps.get(log)?.name ?? "", bothEnds(words, LONGEST_TEXT)];
    const line: JournalLine = { time: new Date().toISOString(), step, kind, text };
    if (text) this.folder.append(JOURNAL, `${JSON.stringify(line)}\n`);
  }
}

/** A run's journal, in batches. To `follow` it is to go on until that run has ended. */
export async function* readJournal(
  { dir, run }: FoundRun,
  { follow, signal }: { follow: boolean; signal?: AbortSignal },
): AsyncGenerator<JournalLine[]> {
  if (!run) return;
  const path = run.path(JOURNAL);
  for (let offset = 0;; await sleep(POLL_MILLISECONDS)) {
    // Asked first, so that what a run writes as it ends is still read.
    const goesOn = follow && runningLoop(dir);
    const bytes = exists(path) ? bytesFrom(path, offset) : new Uint8Array();
    const whole = bytes.subarray(0, bytes.lastIndexOf(LINE_END) + 1);
    offset += whole.length;
    yield jsonLinesIn(new TextDecoder().decode(whole), journalLineSchema);
    if (!goesOn || signal?.aborted) return;
  }
}

function bytesFrom(path: string, offset: number): Uint8Array {
  using file = Deno.openSync(path);
  const bytes = new Uint8Array(Math.max(file.statSync().size - offset, 0));
  file.seekSync(offset, Deno.SeekMode.Start);
  return bytes.subarray(0, file.readSync(bytes) ?? 0);
}
