import type { BuiltInContext } from "../../session/built_in_flow.ts";
import type { CallFailure } from "../../session/flow.ts";
import type { CallSummary } from "../../session/replies/call_log.ts";
import { modelOf } from "../../session/seats.ts";
import { type Briefing, briefingFor, isGrounded } from "../briefing/briefing.ts";
import { IdeaIds } from "../merge/idea_ids.ts";
import { type Riff, type Round, roundsOf } from "../riff.ts";
import { participantsOf, partnerFor, type RiffSettings } from "../settings.ts";
import { modesOf, type RoundMode } from "../terms.ts";
import { modelsIn, participantsIn } from "../turn_participants.ts";
import { ideasQuestion } from "./ask_for_ideas.ts";
import { recallIds, rememberIds } from "./id_memory.ts";
import { judgeAndMerge } from "./judge_and_merge.ts";
import {
  type Idea,
  type IdeaSet,
  ideaSetSchema,
  readIdeaSets,
  roundFolder,
} from "./round_files.ts";

/** One round: every engine at once, then the judge, then the merge. */
export async function playRound(
  context: BuiltInContext<RiffSettings>,
  { riff, mode, past }: { riff: Riff; mode: RoundMode; past: boolean },
): Promise<Round> {
  const { settings } = context;
  const round = roundsOf(riff).length + 1;
  const folder = roundFolder(round);
  const briefing = briefingFor(context, riff);
  const earlier = roundsOf(riff).flatMap(({ ideas }) => ideas);

  const { sets, broken, answered } = await fanOut(context, {
    round,
    mode,
    briefing,
    earlier,
    past,
  });
  // A judge who is named later does not go back over the rounds that were merged without one.
  const wentUnjudged = past && context.files.has(`${folder}/merged.json`) &&
    context.calls(`${folder}-judge-`).length === 0;
  const judge = settings.judge === "none" || wentUnjudged ? undefined : {
    engine: partnerFor(settings, sets.map(({ engine }) => engine)),
    // Named for what it covers, so that an engine brought back by a retry is judged too.
    call: `${folder}-judge-of-${answered}`,
    past,
  };
  const seats = participantsOf(settings.engines, settings.personas);
  const personas = [...new Set(seats.flatMap(({ persona }) => persona.split("; ")))].filter(Boolean)
    .join("; ");
  const settled = await judgeAndMerge(context, {
    folder,
    sets,
    earlier,
    judge,
    briefing: { ...briefing, personas },
  });
  return {
    ...{ type: "round", round, theme: riff.theme, mode, ...settled, broken },
    grounded: isGrounded(briefing),
    ...modelsOfRound(context.calls(`${folder}-`), { round, judge: judge?.call }),
  };
}

/** Which models took part in a round, given its calls and the name of the judge's. */
export function modelsOfRound(
  calls: CallSummary[],
  { round, judge }: { round: number; judge?: string },
): Pick<Round, "models" | "judgeModel"> {
  const ruling = calls.find(({ call, answered }) => answered && call === judge);
  return {
    models: modelsIn(calls, `${roundFolder(round)}-ideas-`),
    judgeModel: ruling && modelOf(ruling, calls),
  };
}

/** One round's fan-out. It is `past` once the person has moved on from it. */
interface FanOut {
  round: number;
  mode: RoundMode;
  briefing: Briefing;
  earlier: Idea[];
  past: boolean;
}

/** Asks every engine at once. `answered` counts those that gave ideas, and not files added by hand. */
async function fanOut(
  context: BuiltInContext<RiffSettings>,
  { round, mode, briefing, earlier, past }: FanOut,
): Promise<{ sets: IdeaSet[]; broken: CallFailure[]; answered: number }> {
  const { files } = context;
  const folder = roundFolder(round);
  const memory = recallIds(files, { round });
  const prefix = `${folder}-ideas-`;
  const isFinished = files.has(`${folder}/merged.json`);
  const participants = participantsIn(context, { prefix, past, isFinished, known: memory.engines });
  const outcomes = await Promise.all(
    participants.map((participant) =>
      context.attempt(prefix + participant.name, {
        ...ideasQuestion(briefing, { ...participant, modes: modesOf(mode), earlier, memory }),
        keep: { file: `${folder}/${participant.name}.json`, schema: ideaSetSchema },
        past,
      })
    ),
  );
  const onDisk = readIdeaSets(files, folder);
  const asked: IdeaSet[] = [];
  const broken: CallFailure[] = [];
  outcomes.forEach((outcome, index) => {
    const { name } = participants[index]!;
    const set = outcome.ok ? outcome.value : onDisk.find(({ engine }) => engine === name);
    if (set) asked.push({ ...set, engine: name });
    if (outcome.ok) return;
    if (set) context.warn(`${folder}/${name}.json still stands. ${outcome.failure.message}`);
    else broken.push(outcome.failure);
  });
  const byHand = onDisk.filter(({ engine }) => !participants.some(({ name }) => name === engine));
  const sets = new IdeaIds(earlier, memory).assign([...asked, ...byHand]);
  rememberIds(files, { round, sets });
  return { sets, broken, answered: asked.length };
}
