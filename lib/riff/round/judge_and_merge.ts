import { LIMITS } from "../../files/limits.ts";
import { conflictLine } from "../../files/text_mistakes.ts";
import type { BuiltInContext } from "../../session/built_in_flow.ts";
import { fingerprint } from "../../text/fingerprint.ts";
import type { Briefing } from "../briefing/briefing.ts";
import { SavedFindings } from "../evidence/saved_findings.ts";
import { mergeScreened } from "../merge/merge_ideas.ts";
import { byEngine } from "../merge/order.ts";
import type { Merged } from "../merge/result.ts";
import { type Screened, screenIdeas } from "../merge/screen_ideas.ts";
import type { Round } from "../riff.ts";
import { askJudge, type JudgeRequest } from "./judge.ts";
import { type Idea, type IdeaSet, judgementSchema } from "./round_files.ts";

/** Where a round keeps what was looked up. A file with another start would be taken for an engine's. */
export const FINDINGS = "judgement.evidence.json";

interface Gathered {
  /** Where the round's files are, within the folder that is being played. */
  folder: string;
  sets: IdeaSet[];
  earlier: Idea[];
  briefing: Briefing;
  /** Who judges, if anyone. */
  judge?: Pick<JudgeRequest, "engine" | "call" | "past">;
}

/** Looks up a round's citations, has its ideas judged, merges them, and saves the merge. */
export async function judgeAndMerge(
  context: Pick<BuiltInContext<unknown>, "attempt" | "files" | "say">,
  { folder, sets, earlier, briefing, judge }: Gathered,
): Promise<Pick<Round, "ideas" | "merged" | "notes" | "judgeFailure" | "moment">> {
  const { files } = context;
  const findings = new SavedFindings(files, {
    file: `${folder}/${FINDINGS}`,
    briefing,
    wasPlayed: files.has(`${folder}/merged.json`),
  });
  const unchecked = screenIdeas(sets, earlier);
  const check = (): Promise<Screened> => withFindings(unchecked, findings);
  const { kept } = await check();
  const onAsking = async (): Promise<Idea[]> => (await findings.wake().then(check)).kept;
  const file = `${folder}/judgement.json`;
  const ruling = judge && kept.length > 0
    ? await askJudge(context, { ...judge, briefing, ideas: kept, onAsking, findings, file })
    : undefined;
  // After a judge has failed, an older judgement of other ideas must not verify these.
  const written = ruling ? undefined : files.readJson(file, judgementSchema);
  const judgement = ruling?.ok ? ruling.value : written;

  const screened = await check();
  const merged = mergeScreened(screened, judgement);
  saveMerged(context, { folder, merged });
  const notes = sets.flatMap(({ engine, engine_notes: text }) => text ? { engine, text } : [])
    .sort((a, b) => byEngine(a.engine, b.engine));
  const judgeFailure = ruling?.ok ? undefined : ruling?.failure;
  return { ideas: screened.all, merged, notes, judgeFailure, moment: findings.moment };
}

/** The same ideas, with the citations of those that go to the judge looked up. */
async function withFindings(screened: Screened, findings: SavedFindings): Promise<Screened> {
  const found = await findings.of(
    screened.kept.map(({ idea_text, rationale, connection_to_theme, evidence }) => (
      { texts: [idea_text, rationale, connection_to_theme], evidence }
    )),
  );
  const kept = screened.kept.map((idea, index) => ({ ...idea, ...found[index] }));
  const all = screened.all.map((idea) => kept.find(({ id }) => id === idea.id) ?? idea);
  return { ...screened, all, kept };
}

// merged.json ends with a fingerprint of the rest, to tell whether a person has edited it.

/** Writes a round's merge, or removes it if no engine gave ideas. An edited one is kept aside. */
function saveMerged(
  { files, say }: Pick<BuiltInContext<unknown>, "files" | "say">,
  { folder, merged }: { folder: string; merged: Merged },
): void {
  const file = `${folder}/merged.json`;
  const old = files.has(file) ? files.read(file, LIMITS.json) : "";
  if (isEdited(old)) {
    say(
      `Each merge rewrites merged.json, so your edited one is kept as ${files.keep(file, old)}\n` +
        "To change the merge, edit an engine's file or judgement.json.",
    );
  }
  if (merged.engines.length === 0) files.remove(file);
  else files.writeJson(file, { ...merged, fingerprint: fingerprint(merged) });
}

function isEdited(text: string): boolean {
  try {
    const { fingerprint: written, ...merged } = JSON.parse(text);
    return fingerprint(merged) !== written;
  } catch {
    // Git has both sides of a conflict.
    return text.trim() !== "" && !conflictLine(text);
  }
}
