import { basename, dirname, join } from "node:path";
import { exists } from "../files/exists.ts";
import { play } from "../session/play.ts";
import { savedSession } from "../session/saved_session.ts";
import { SessionFiles } from "../session/session_files.ts";
import { type Briefing, briefingFor } from "./briefing.ts";
import { roundsOf } from "./riff.ts";
import { riffFlow } from "./riff_flow.ts";
import { roundNumber } from "./round_folder.ts";

/** If `folder` is a round of a session, what that session tells a judge of it. */
export async function roundBriefing(folder: string): Promise<Briefing | undefined> {
  const session = dirname(folder);
  const number = roundNumber(basename(folder));
  if (!number || !exists(join(session, "session.md"))) return undefined;

  const saved = savedSession(session, riffFlow);
  const settings = saved.settings();
  const { state } = await play(saved, { dir: session, reach: "read" });
  const turns = state.result?.turns ?? [];
  const round = roundsOf({ turns })[number - 1];
  return briefingFor({ settings, files: new SessionFiles(session, false) }, {
    theme: round?.theme ?? settings.theme,
    turns: round ? turns.slice(0, turns.indexOf(round)) : [],
  });
}
