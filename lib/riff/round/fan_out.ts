import type { BuiltInContext } from "../../session/built_in_flow.ts";
import type { CallFailure } from "../../session/flow.ts";
import type { Briefing } from "../briefing/briefing.ts";
import { IdeaIds } from "../merge/idea_ids.ts";
import type { RiffSettings } from "../settings.ts";
import { modesOf, type RoundMode } from "../terms.ts";
import { participantsIn } from "../turn_participants.ts";
import { ideasQuestion } from "./ask_for_ideas.ts";
import { recallIds, rememberIds } from "./id_memory.ts";
import {
  type Idea,
  type IdeaSet,
  ideaSetSchema,
  readIdeaSets,
  roundFolder,
} from "./round_files.ts";

/** One round's fan-out. It is `past` once the person has moved on from it. */
export interface FanOut {
  round: number;
  mode: RoundMode;
  briefing: Briefing;
  earlier: Idea[];
  past: boolean;
}

/** Asks every engine at once. `answered` counts those that gave ideas, and not files added by hand. */
export async function fanOut(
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
