import { setTimeout as sleep } from "node:timers/promises";
import { exists } from "../../files/exists.ts";
import { jsonLinesIn } from "../../files/json.ts";
import { JOURNAL } from "../../loop_script/paths.ts";
import { runningLoop } from "../../loop_script/running_loop.ts";
import type { FoundRun } from "../workspace/find_run.ts";
import { type JournalLine, journalLineSchema } from "./journal.ts";

const POLL_MILLISECONDS = 200;
const LINE_END = 10;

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
