import judgeText from "../../../templates/prompts/riff-judge.md" with { type: "text" };
import { choice, isMapping, list, text, tidyKeys } from "../../files/fields.ts";
import { LIMITS } from "../../files/limits.ts";
import { conflictLine } from "../../files/text_mistakes.ts";
import * as z from "../../files/zod.ts";
import type { BuiltInContext } from "../../session/built_in_flow.ts";
import type { Outcome } from "../../session/flow.ts";
import { type Prompt, template } from "../../session/prompt.ts";
import { dispensable, readJsonReply, replySchema } from "../../session/replies/read_json_reply.ts";
import { byText } from "../../text/by_text.ts";
import { fingerprint } from "../../text/fingerprint.ts";
import { briefed, type Briefing } from "../briefing/briefing.ts";
import { findingsJson } from "../evidence/citation.ts";
import { SavedFindings } from "../evidence/saved_findings.ts";
import { mergeScreened } from "../merge/merge_ideas.ts";
import { byEngine } from "../merge/order.ts";
import type { Merged } from "../merge/result.ts";
import { type Screened, screenIdeas } from "../merge/screen_ideas.ts";
import type { Round } from "../riff.ts";
import { CHECKS, MODES } from "../terms.ts";
import { type Idea, type IdeaSet, type Judgement, judgementSchema } from "./round_files.ts";

/** Where a round keeps what was looked up. A file with another start would be taken for an engine's. */
export const FINDINGS = "judgement.evidence.json";

interface RoundIdeas {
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
  { folder, sets, earlier, briefing, judge }: RoundIdeas,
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
  const onAsking = async (): Promise<Idea[]> => (await findings.turnLookUpOn().then(check)).kept;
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

/** Looks up the citations of the ideas that go to the judge, and adds the findings to those ideas. */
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

const judgePrompt = template("riff-judge", judgeText);

const clusterFields = {
  ideas: list(text()),
  failed: list(choice(CHECKS)),
  reason: dispensable(text()),
  retag: dispensable(choice(MODES)),
  question: dispensable(text()),
};

// A check that does not fit is not dropped like a remark: that would verify a bad idea.
const rulingSchema = rulingOf(
  z.preprocess((it) => withFailedChecks(withUnchecked(it)), z.object(clusterFields)),
);
const wantedSchema = replySchema(rulingSchema);

/**
 * For rounds saved before "unchecked" was a valid check. A judge who wrote it was asked for a
 * correction, and a replay must use that correction too.
 */
const olderRulingSchema = rulingOf(z.preprocess(
  withFailedChecks,
  z.object({ ...clusterFields, failed: list(choice(CHECKS.filter((it) => it !== "unchecked"))) }),
));

function rulingOf(cluster: z.ZodType<Judgement["clusters"][number]>): z.ZodType<Judgement> {
  return z.object({
    clusters: z.array(cluster),
    reading: dispensable(text()),
    next_mode: dispensable(choice(MODES)),
    breakthrough: dispensable(text()),
    ranking: dispensable(list(text())),
  });
}

/** One judging: who, of what, and where the call and the judgement are kept. */
interface JudgeRequest {
  engine: string;
  briefing: Briefing;
  ideas: Idea[];
  /**
   * Called only if the judge is asked, and not on a replay. It gives the ideas with their citations
   * looked up.
   */
  onAsking(): Promise<Idea[]>;
  findings: Pick<SavedFindings, "isLookUpOff">;
  call: string;
  file: string;
  past?: boolean;
}

/** Has a judge cluster and check ideas without knowing whose they are, in a seeded shuffle. */
function askJudge(
  context: Pick<BuiltInContext<unknown>, "attempt">,
  { engine, briefing, ideas, onAsking, findings, call, file, past }: JudgeRequest,
): Promise<Outcome<Judgement>> {
  const masked = ideas.map((idea) => ({ ...idea, alias: aliasOf(idea) }));
  const places = new Map(ideas.map(({ id }) => [id, fingerprint([briefing.theme, id])]));
  const promptFor = (ideas: Idea[], { isPlain = false } = {}): Prompt => {
    const lines = ideas.toSorted((a, b) => byText(places.get(a.id)!, places.get(b.id)!)).map(
      (idea) => {
        const { mode, idea_text, rationale, connection_to_theme } = idea;
        const written = { id: aliasOf(idea), mode, idea_text, rationale, connection_to_theme };
        return JSON.stringify(isPlain ? written : { ...written, ...findingsJson(idea) });
      },
    );
    return briefed(judgePrompt, briefing, { values: { ideas: lines.join("\n") } });
  };
  const isEcho = (json: string): boolean => !masked.some(({ alias }) => json.includes(alias));
  const wanted = {
    key: "clusters",
    isEcho,
    isLenient: briefing.rules.isLenient,
  };
  return context.attempt(call, {
    engine,
    repo: briefing.repo,
    schema: wantedSchema,
    prompt: {
      inputs: promptFor(ideas, { isPlain: briefing.rules.predatesEvidence }).inputs,
      render: async (dir) => promptFor(await onAsking()).render(dir),
    },
    read(reply) {
      const schema = findings.isLookUpOff ? olderRulingSchema : rulingSchema;
      return unmasked(readJsonReply(reply, { ...wanted, schema }), masked);
    },
    past,
    keep: { file, schema: judgementSchema },
  });
}

/** Finds the failed checks under any likely key, and reads "none" as none. */
function withFailedChecks(cluster: unknown): unknown {
  if (!isMapping(cluster)) return cluster;
  const failed = Object.keys(cluster).filter((key) => /^fail(s|ed|ures)?(.?checks)?$/i.test(key))
    .flatMap((key) => cluster[key]).filter((check) => check && !/^none$/i.test(`${check}`));
  return { ideas: [], ...Object(tidyKeys(cluster, Object.keys(clusterFields))), failed };
}

/** Takes "unchecked", as any key's value or as a key that is set, for a failed check. */
function withUnchecked(cluster: unknown): unknown {
  if (!isMapping(cluster)) return cluster;
  const isUnchecked = Object.entries(cluster).some(([key, value]) =>
    /^unchecked\.?$/i.test(`${value}`) ||
    (/^unchecked$/i.test(key) && value && !/^(false|no|)$/i.test(`${value}`))
  );
  const failed = [cluster.failed].flat();
  return isUnchecked && !failed.includes("unchecked")
    ? { ...cluster, failed: [...failed, "unchecked"] }
    : cluster;
}

/** It depends on the id alone, so a saved ruling means the same after any edit to the ideas. */
function aliasOf({ id }: Idea): string {
  return `idea-${fingerprint(id).slice(0, 6)}`;
}

function unmasked(ruling: Judgement, ideas: (Idea & { alias: string })[]): Judgement {
  const ids = new Map(ideas.map(({ alias, id }) => [alias, id]));
  const real = (text: string): string =>
    text.replace(/idea-[0-9a-f]{6}/gi, (alias) => ids.get(alias.toLowerCase()) ?? alias);
  // Aliases turn up in reasons and questions too, so every string is covered.
  const judgement: Judgement = JSON.parse(
    JSON.stringify(ruling),
    (_, value) => typeof value === "string" ? real(value) : value,
  );
  const named = new Set(judgement.clusters.flatMap((cluster) => cluster.ideas));
  if (ideas.some(({ id }) => named.has(id))) return judgement;
  throw new Error("Its clusters name none of the ideas. Give each idea's id exactly.");
}
