import { resolve } from "node:path";
import { InputError } from "../../errors.ts";
import { isFolder } from "../../files/exists.ts";
import { TODAYS_RULES } from "../../migrate/older_session.ts";
import { mergeFolderFlow, mergeSettingsFor } from "../../riff/merge/folder_flow.ts";
import { play } from "../../session/play.ts";
import { paragraph } from "../../text/document.ts";
import type { Invocation, Output } from "../command.ts";
import { playOptions } from "../session/advance.ts";
import { describeWaiting, EXIT_CODES } from "../session/session_output.ts";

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
