import { InputError } from "../errors.ts";
import type { SessionFiles } from "../session/session_files.ts";
import { SessionFailure, type Tool } from "../session/tool.ts";
import { type Briefing, isGrounded } from "./briefing.ts";
import { describeRound } from "./describe_round.ts";
import { recallIds } from "./id_memory.ts";
import { IdeaIds } from "./idea_ids.ts";
import type { Merged } from "./merged.ts";
import type { Round } from "./riff.ts";
import type { Idea, IdeaSet } from "./round_files.ts";
import { readIdeaSets, roundFolder, roundNumber } from "./round_folder.ts";
import { screenIdeas } from "./screen_ideas.ts";
import { settleRound } from "./settle_round.ts";

/** Who judges, if anyone, and what they are told. */
export interface MergeSettings {
  judge?: string;
  briefing: Briefing;
}

/** Merges any folder of `<engine>.json` files. As a flow, it pays for a judge only once. */
export const mergeFolderFlow: Tool<MergeSettings, Merged> = {
  kind: "merge",

  async play(context) {
    const { files, settings: { judge: engine, briefing } } = context;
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
    const settled = await settleRound(context, {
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
  const settle = (round: number, sets: IdeaSet[]): IdeaSet[] =>
    new IdeaIds(earlier, recallIds(files, { round, session: ".." })).settle(sets);
  for (let before = 1; before < round; before++) {
    const settled = settle(before, readIdeaSets(files, `../${roundFolder(before)}`));
    earlier.push(...screenIdeas(settled, earlier).all);
  }
  return { sets: settle(round, sets), earlier };
}
