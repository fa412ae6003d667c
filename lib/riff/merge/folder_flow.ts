import { basename, dirname, join } from "node:path";
import { InputError } from "../../errors.ts";
import { exists } from "../../files/exists.ts";
import { TODAYS_RULES } from "../../migrate/older_session.ts";
import { type BuiltInFlow, SessionFailure } from "../../session/built_in_flow.ts";
import { SessionFiles } from "../../session/folder/session_files.ts";
import { play, savedSession } from "../../session/play.ts";
import { CallLog } from "../../session/replies/call_log.ts";
import { type Briefing, briefingFor, isGrounded } from "../briefing/briefing.ts";
import { type Round, roundsOf } from "../riff.ts";
import { playRiff, riffFlow } from "../riff_flow.ts";
import { describeRound } from "../round/describe_round.ts";
import { recallIds } from "../round/id_memory.ts";
import { FINDINGS, judgeAndMerge } from "../round/judge_and_merge.ts";
import { modelsOfRound } from "../round/play_round.ts";
import {
  type Idea,
  type IdeaSet,
  readIdeaSets,
  roundFolder,
  roundNumber,
} from "../round/round_files.ts";
import { IdeaIds } from "./idea_ids.ts";
import type { Merged } from "./result.ts";
import { screenIdeas } from "./screen_ideas.ts";

/** Who judges, if anyone, and what they are told. */
interface MergeSettings {
  judge?: string;
  briefing: Briefing;
  /** The models behind the engines, where the folder is a session's round. */
  models?: Round["models"];
}

/** Merges any folder of `<engine>.json` files. As a flow, it pays for a judge only once. */
export const mergeFolderFlow: BuiltInFlow<MergeSettings, Merged> = {
  kind: "merge",

  async play(context) {
    const { files, settings: { judge: engine, briefing, models = {} } } = context;
    const sets = files.has("session.md") ? [] : readIdeaSets(files, ".");
    if (sets.length === 0) {
      throw new InputError(
        `Cannot merge ${files.shown(".")}: it holds no <engine>.json files. ` +
          "In a session, they are in round-1, round-2 and so on.",
      );
    }
    if (sets.every(({ ideas }) => ideas.length === 0)) {
      throw new SessionFailure("None of the files holds an idea.");
    }
    const number = roundNumber(context.name);
    // Outside a session there is nothing to replay, so each merge goes by the files as they are now.
    if (!number || !files.has("../session.md")) files.remove(FINDINGS);
    const settled = await judgeAndMerge(context, {
      folder: ".",
      ...number ? inContext(files, { round: number, sets }) : { sets, earlier: [] },
      briefing,
      judge: engine ? { engine, call: "judge" } : undefined,
    });
    if (engine && settled.merged.judged && context.calls("judge")[0]?.engine !== engine) {
      context.warn(
        `judgement.json is used as it stands. Delete it, and calls/, to have ${engine} judge afresh.`,
      );
    }

    const [mode, ...otherModes] = new Set(
      sets.flatMap((set) => set.active_modes ?? set.ideas.map((idea) => idea.mode)),
    );
    const round: Round = {
      type: "round",
      round: number ?? 1,
      theme: briefing.theme,
      mode: mode && otherModes.length === 0 ? mode : "all",
      ...settled,
      broken: [],
      models,
      // What an earlier judge had to go on is not known.
      grounded: !engine || isGrounded(briefing),
    };
    context.show(() => describeRound(round));
    return settled.merged;
  },
};

/** In a session's round, ids and earlier rounds count just as they do when the session is run. */
function inContext(
  files: SessionFiles,
  { round, sets }: { round: number; sets: IdeaSet[] },
): { sets: IdeaSet[]; earlier: Idea[] } {
  const earlier: Idea[] = [];
  const assign = (round: number, sets: IdeaSet[]): IdeaSet[] =>
    new IdeaIds(earlier, recallIds(files, { round, session: ".." })).assign(sets);
  for (let before = 1; before < round; before++) {
    const settled = assign(before, readIdeaSets(files, `../${roundFolder(before)}`));
    earlier.push(...screenIdeas(settled, earlier).all);
  }
  return { sets: assign(round, sets), earlier };
}

/** What a judge is told of `folder`. If it is a round of a session, that is what the session would tell one. */
export async function mergeSettingsFor(folder: string): Promise<MergeSettings> {
  const session = dirname(folder);
  const round = roundNumber(basename(folder));
  const grounds = { dir: Deno.cwd(), session: folder, context: [], repo: false };
  let briefing: Briefing = {
    ...{ theme: "", context: "", repo: false, dialogue: "", personas: "" },
    ...{ grounds, rules: TODAYS_RULES },
  };
  if (!round || !exists(join(session, "session.md"))) return { briefing };

  const flow: typeof riffFlow = {
    ...riffFlow,
    play: (context) =>
      playRiff(context, (riff) => {
        if (roundsOf(riff).length < round) briefing = briefingFor(context, riff);
      }),
  };
  await play(savedSession(session, flow), { dir: dirname(dirname(session)), runMode: "read" });
  const calls = new CallLog(new SessionFiles(session, false)).calls(`${basename(folder)}-`);
  return { briefing, models: modelsOfRound(calls, { round }).models };
}
