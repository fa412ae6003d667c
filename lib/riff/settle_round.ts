import type { ToolContext } from "../session/tool.ts";
import type { Briefing } from "./briefing.ts";
import { askJudge, type Hearing } from "./judge.ts";
import { mergeScreened } from "./merge.ts";
import { saveMerged } from "./merged_file.ts";
import { byEngine } from "./order.ts";
import type { Round } from "./riff.ts";
import { type Idea, type IdeaSet, judgementSchema } from "./round_files.ts";
import { screenIdeas } from "./screen_ideas.ts";

interface Gathered {
  /** Where the round's files are, within the folder that is being played. */
  folder: string;
  sets: IdeaSet[];
  earlier: Idea[];
  briefing: Briefing;
  /** Who judges, if anyone. */
  judge?: Pick<Hearing, "engine" | "call" | "past">;
}

/** Has a round's ideas judged, merges them, and saves the merge. */
export async function settleRound(
  context: Pick<ToolContext<unknown>, "attempt" | "files" | "say">,
  { folder, sets, earlier, briefing, judge }: Gathered,
): Promise<Pick<Round, "ideas" | "merged" | "notes" | "judgeFailure">> {
  const { files } = context;
  const screened = screenIdeas(sets, earlier);
  const { all, kept } = screened;
  const file = `${folder}/judgement.json`;
  const ruling = judge && kept.length > 0
    ? await askJudge(context, { ...judge, briefing, ideas: kept, file })
    : undefined;
  // After a judge has failed, an older judgement of other ideas must not verify these.
  const written = ruling ? undefined : files.readJson(file, judgementSchema);
  const judgement = ruling?.ok ? ruling.value : written;

  const merged = mergeScreened(screened, judgement);
  saveMerged(context, { folder, merged });
  const notes = sets.flatMap(({ engine, engine_notes: text }) => text ? { engine, text } : [])
    .sort((a, b) => byEngine(a.engine, b.engine));
  return { ideas: all, merged, notes, judgeFailure: ruling?.ok ? undefined : ruling?.failure };
}
