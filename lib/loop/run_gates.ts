import { basename, dirname, resolve } from "node:path";
import { InputError, RiffloopError } from "../errors.ts";
import { shownPath } from "../files/shown_path.ts";
import { readScript } from "../loop_script/bash/read_script.ts";
import { formatOf, LOOP_FORMAT } from "../loop_script/regions.ts";
import { shellWord } from "../text/phrases.ts";

/** What one gate said. */
export interface GateResult {
  gate: "verify" | "verify_objective";
  passed: boolean;
  /** What the next planner would be told. After a pass it is empty, or a warning. */
  feedback: string;
}

interface GateOptions {
  only?: "objective";
  signal?: AbortSignal;
}

/** Runs a loop.sh's gates once, under its gate timeout. It calls no agent and keeps no record. */
export async function runGates(file: string, options: GateOptions = {}): Promise<GateResult[]> {
  const { only, signal } = options;
  refuseOtherEngine(file);
  signal?.throwIfAborted();
  const gates: GateResult["gate"][] = only ? ["verify_objective"] : ["verify", "verify_objective"];
  // The script's own top may print and read arguments, so it gets neither stdout nor any of those.
  const tryGates = `. ${shellWord(`./${basename(file)}`)} >&2; try_gates ${gates.join(" ")}`;
  const { stdout, stderr } = await new Deno.Command("bash", {
    args: ["-c", tryGates, "bash"],
    cwd: dirname(resolve(file)),
    stdin: "null",
    signal,
  }).output();
  signal?.throwIfAborted();

  const fields = new TextDecoder().decode(stdout).split("\0");
  return gates.map((gate, index) => {
    const [outcome, feedback] = fields.slice(index * 2);
    if (feedback !== undefined) return { gate, passed: outcome === "passed", feedback };
    const cause = new TextDecoder().decode(stderr).trim().replace(/^Cannot start: /, "");
    throw new RiffloopError(
      `Cannot run the gates of ${shownPath(file)}: ${cause || "the script exits before they run"}`,
    );
  });
}

/** Sourcing a script with any other engine would start its loop. */
function refuseOtherEngine(file: string): void {
  const format = formatOf(readScript(file));
  const refusal = (state: string): InputError =>
    new InputError(`Cannot run the gates of ${shownPath(file)}: ${state}`);
  if (format && format > LOOP_FORMAT) {
    throw refusal(`its format, ${format}, is newer. Update riffloop.`);
  }
  if (!format) {
    throw refusal(
      "its engine cannot run them alone. `riffloop loop upgrade` installs one that can.",
    );
  }
}
