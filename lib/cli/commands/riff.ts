import { basename, resolve } from "node:path";
import { InputError } from "../../errors.ts";
import { createRiff } from "../../riff/create_riff.ts";
import { describeTurn } from "../../riff/describe_riff.ts";
import { describeWaysOn } from "../../riff/describe_ways_on.ts";
import { makeMove } from "../../riff/dialogue/make_move.ts";
import type { Move } from "../../riff/dialogue/moves.ts";
import { undoMove } from "../../riff/dialogue/take_back.ts";
import type { Riff } from "../../riff/riff.ts";
import type { RoundMode } from "../../riff/terms.ts";
import { reportFooter } from "../../session/report.ts";
import type { RunMode } from "../../session/step_control.ts";
import { playAsAsked, playOptions, startOptions } from "../session/advance.ts";
import type { Invocation, Output } from "../command.ts";
import { namedSession, sourceOf } from "../session/locate.ts";
import { sessionOutput } from "../session/session_output.ts";
import { subjectOf } from "../session/subject.ts";
import { draw } from "../terminal/screen.ts";

/** `riffloop riff` */
export async function riff(call: Invocation): Promise<Output> {
  const engines = call.values("engines").flatMap(commaSeparated);
  const folder = await createRiff({
    mode: modeOf(call),
    theme: call.has("from") ? call.value("theme") : await subjectOf(call, "theme"),
    engines: call.has("engines") ? engines : undefined,
    judge: call.value("judge"),
    personas: call.has("persona") ? call.values("persona") : undefined,
    context: call.values("context"),
    repo: call.has("repo"),
    from: sourceOf(call),
  }, startOptions(call));
  return await runRiff(call, folder);
}

/** `riffloop riff pick` */
export function pick(call: Invocation): Promise<Output> {
  return runMove(call, { pick: call.args.slice(1).flatMap(commaSeparated) });
}

/** `riffloop riff reply` */
export function reply(call: Invocation): Promise<Output> {
  const reply = call.args.slice(1).join(" ");
  if (!reply.trim()) throw new InputError("Cannot reply: the text is empty. Say what you think.");
  return runMove(call, { reply, ...call.has("all") && { all: true } });
}

/** `riffloop riff again` */
export function again(call: Invocation): Promise<Output> {
  return runMove(call, { again: { mode: modeOf(call), theme: call.value("theme") } });
}

/** `riffloop riff reject` */
export function reject(call: Invocation): Promise<Output> {
  return runMove(call, { reject: true, reason: call.args.slice(1).join(" ").trim() });
}

/** `riffloop riff conclude` */
export function conclude(call: Invocation): Promise<Output> {
  return runMove(call, { conclude: true });
}

/** `riffloop riff undo` */
export async function undo(call: Invocation): Promise<Output> {
  const folder = namedSession(call, "riff");
  await undoMove(folder, playOptions(call, "run"));
  return await runRiff(call, folder, "redraw");
}

/** Runs a riff and shows its latest turn. On a terminal, it goes on for as long as the person does. */
export async function runRiff(
  call: Invocation,
  folder: string,
  first: RunMode = "run",
): Promise<Output> {
  for (let runMode = first;;) {
    const { state, document } = await playAsAsked(call, folder, runMode);
    const riff = state.result as Riff | undefined;
    if (!riff) return sessionOutput(call, { state, document });

    const turn = describeTurn(riff, riff.turns.length - 1);
    let shown = [...riff.turns.length === 1 ? document.slice(0, 1) : [], ...turn];
    if (call.interactive && state.status === "done") {
      draw(Deno.stdout, shown);
      shown = [];
      const move = await (await import("../session/riff_menu.ts")).askMove(riff);
      if (move) {
        runMode = move === "undo" ? "redraw" : "run";
        const options = playOptions(call, runMode);
        await (move === "undo"
          ? undoMove(folder, options)
          : makeMove(folder, { ...options, move }));
        continue;
      }
    }
    const ending = [...describeWaysOn(riff, basename(folder)), ...reportFooter(state)];
    return sessionOutput(call, { state, document: [...shown, ...ending] });
  }
}

async function runMove(call: Invocation, move: Move): Promise<Output> {
  const context = call.values("context").map((path) => resolve(path));
  const folder = namedSession(call, "riff");
  await makeMove(folder, { ...playOptions(call, "run"), move: { ...move, context } });
  return await runRiff(call, folder);
}

function modeOf(call: Invocation): RoundMode | undefined {
  if (!call.has("all-modes")) return call.value("mode") as RoundMode | undefined;
  if (call.has("mode")) throw new InputError("Cannot use both --mode and --all-modes: drop one");
  return "all";
}

function commaSeparated(text: string): string[] {
  return text.split(",").map((word) => word.trim()).filter(Boolean);
}
