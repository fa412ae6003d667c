import { basename, resolve } from "node:path";
import { InputError } from "../../errors.ts";
import { isFolder } from "../../files/exists.ts";
import { TODAYS_RULES } from "../../migrate/older_session.ts";
import { createRiff } from "../../riff/create_riff.ts";
import { describeNextMoves, describeTurn } from "../../riff/describe_riff.ts";
import { makeMove, undoMove } from "../../riff/dialogue/edit_dialogue.ts";
import type { Move } from "../../riff/dialogue/moves.ts";
import { mergeFolderFlow, mergeSettingsFor } from "../../riff/merge/folder_flow.ts";
import type { Riff } from "../../riff/riff.ts";
import type { RoundMode } from "../../riff/terms.ts";
import { play } from "../../session/play.ts";
import { reportFooter } from "../../session/report.ts";
import type { RunMode } from "../../session/step_control.ts";
import { paragraph } from "../../text/document.ts";
import type { Invocation, Output } from "../command.ts";
import { playAsAsked, playOptions, startOptions, subjectOf } from "../session/advance.ts";
import { namedSession, sourcesOf } from "../session/locate.ts";
import { describeWaiting, EXIT_CODES, sessionOutput } from "../session/session_output.ts";
import { draw } from "../terminal/screen.ts";

/** `riffloop riff` */
export async function riff(invocation: Invocation): Promise<Output> {
  const engines = invocation.values("engines").flatMap(commaSeparated);
  const folder = await createRiff({
    mode: modeOf(invocation),
    theme: invocation.has("from")
      ? invocation.value("theme")
      : await subjectOf(invocation, "theme"),
    engines: invocation.has("engines") ? engines : undefined,
    judge: invocation.value("judge"),
    personas: invocation.has("persona") ? invocation.values("persona") : undefined,
    context: invocation.values("context"),
    repo: invocation.has("repo") || undefined,
    from: sourcesOf(invocation),
  }, startOptions(invocation));
  return await runRiff(invocation, folder);
}

/** `riffloop riff pick` */
export function pick(invocation: Invocation): Promise<Output> {
  return runMove(invocation, { pick: invocation.args.slice(1).flatMap(commaSeparated) });
}

/** `riffloop riff reply` */
export function reply(invocation: Invocation): Promise<Output> {
  const reply = invocation.args.slice(1).join(" ");
  if (!reply.trim()) throw new InputError("Cannot reply: the text is empty. Say what you think.");
  return runMove(invocation, { reply, ...invocation.has("all") && { all: true } });
}

/** `riffloop riff again` */
export function again(invocation: Invocation): Promise<Output> {
  return runMove(invocation, {
    again: { mode: modeOf(invocation), theme: invocation.value("theme") },
  });
}

/** `riffloop riff reject` */
export function reject(invocation: Invocation): Promise<Output> {
  return runMove(invocation, { reject: true, reason: invocation.args.slice(1).join(" ").trim() });
}

/** `riffloop riff conclude` */
export function conclude(invocation: Invocation): Promise<Output> {
  return runMove(invocation, {
    conclude: true,
    ...invocation.has("challenge") && { challenge: true },
  });
}

/** `riffloop riff undo` */
export async function undo(invocation: Invocation): Promise<Output> {
  const folder = namedSession(invocation, "riff");
  await undoMove(folder, playOptions(invocation, "run"));
  return await runRiff(invocation, folder, "redraw");
}

/** Runs a riff and shows its latest turn. On a terminal, it goes on for as long as the person does. */
export async function runRiff(
  invocation: Invocation,
  folder: string,
  first: RunMode = "run",
): Promise<Output> {
  for (let runMode = first;;) {
    const { state, document } = await playAsAsked(invocation, folder, runMode);
    const riff = state.result as Riff | undefined;
    if (!riff) return sessionOutput(invocation, { state, document });

    const turn = describeTurn(riff, riff.turns.length - 1);
    let shown = [...riff.turns.length === 1 ? document.slice(0, 1) : [], ...turn];
    if (invocation.interactive && state.status === "done") {
      draw(Deno.stdout, shown);
      shown = [];
      const move = await (await import("../session/riff_menu.ts")).askMove(riff);
      if (move) {
        runMode = move === "undo" ? "redraw" : "run";
        const options = playOptions(invocation, runMode);
        await (move === "undo"
          ? undoMove(folder, options)
          : makeMove(folder, { ...options, move }));
        continue;
      }
    }
    const ending = [...describeNextMoves(riff, basename(folder)), ...reportFooter(state)];
    return sessionOutput(invocation, { state, document: [...shown, ...ending] });
  }
}

async function runMove(invocation: Invocation, move: Move): Promise<Output> {
  const context = invocation.values("context").map((path) => resolve(path));
  const folder = namedSession(invocation, "riff");
  await makeMove(folder, { ...playOptions(invocation, "run"), move: { ...move, context } });
  return await runRiff(invocation, folder);
}

function modeOf(invocation: Invocation): RoundMode | undefined {
  if (!invocation.has("all-modes")) return invocation.value("mode") as RoundMode | undefined;
  if (invocation.has("mode")) {
    throw new InputError("Cannot use both --mode and --all-modes: drop one");
  }
  return "all";
}

function commaSeparated(text: string): string[] {
  return text.split(",").map((word) => word.trim()).filter(Boolean);
}

/** `riffloop riff merge` */
export async function merge(invocation: Invocation): Promise<Output> {
  const dir = invocation.args[0]!;
  if (!isFolder(dir)) throw new InputError(`Cannot merge ${dir}: there is no such folder`);
  const judge = await checkedJudge(invocation.value("judge"));
  const folder = resolve(dir);
  const { briefing: known, models } = await mergeSettingsFor(folder);
  const briefing = { ...known, theme: invocation.value("theme") ?? known.theme };
  const { state, document } = await play(
    {
      folder,
      flow: mergeFolderFlow,
      open: () => ({ settings: { judge, briefing, models }, rules: TODAYS_RULES }),
    },
    // This command has no flags to ask a failed or stale judgement again, so it always does.
    { ...playOptions(invocation, "run"), retry: true, refresh: true },
  );
  const { status, waiting, failures, error, result } = state;
  if (error) invocation.progress.say(error);
  const blocks = status === "waiting"
    ? [...describeWaiting(state), paragraph("Then run this command again.")]
    : document;
  return {
    json: { status, waiting, failures, error, ...result },
    blocks,
    exitCode: EXIT_CODES[status],
  };
}

async function checkedJudge(named = "none"): Promise<string | undefined> {
  if (named.toLowerCase() === "none") return undefined;
  await (await import("../../engines/client.ts")).openClient(".").preflight(named);
  return named;
}
