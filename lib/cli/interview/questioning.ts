// The way through the interview's questions: on, back, or straight to the end.
import * as z from "../../files/zod.ts";
import { readPartialAnswers, savePartialAnswers } from "../../interview/form.ts";
import { seenIn } from "../../interview/interview.ts";
import { readBackFile } from "../../interview/patch/read_back.ts";
import type { Secrets } from "../../secrets/secrets.ts";
import { refuseKnownSecrets } from "../../session/folder/private_context.ts";
import type { SessionFiles } from "../../session/folder/session_files.ts";
import { askMany, remark, steered } from "../terminal/ask.ts";
import { type AnswersDraft, ESSENTIAL, type Stage, type StageQuestion, STAGES } from "./stages.ts";

/** Where the questions were stopped, so that none is skipped. */
const PROGRESS = "stage.json";

/** The script, the session that holds its answers, and the secrets that no answer may contain. */
export interface InterviewFiles {
  file: string;
  files: SessionFiles;
  secrets: Secrets;
  /** The fingerprint of answers.yaml as riffloop filled it in. */
  form?: string;
}

/** The stage at which the questions were stopped, if they were. */
export function stoppedAt(files: SessionFiles): number | undefined {
  return files.readJson(PROGRESS, z.object({ stage: z.number() }))?.stage;
}

/** Asks all that is left. Answers that have an objective need only the stages that the person picks. */
export async function askAll(interview: InterviewFiles): Promise<void> {
  const draft = draftOf(interview);
  const from = stoppedAt(interview.files);
  const questions = STAGES.slice((from ?? 1) - 1).flatMap((stage) => stage.questions);
  let picked: Stage[] = [];
  const pick: StageQuestion = {
    async ask() {
      const choices = STAGES.slice(1).map((value) => ({ value, label: value.title }));
      picked = await askMany("Anything else to change?", choices, { initialValues: picked });
    },
  };
  const isBrief = !from && draft.answers.objective !== undefined;
  if (isBrief) questions.splice(ESSENTIAL.length, 0, pick);
  await walk(questions, {
    draft,
    isWanted: (it) =>
      !isBrief || [...ESSENTIAL, pick].includes(it) || picked.includes(stageOf(it)!),
    onStage: (stage) => interview.files.writeJson(PROGRESS, { stage: STAGES.indexOf(stage) + 1 }),
  });
  interview.files.remove(PROGRESS);
}

/** Asks the questions of one stage again. */
export function askStageAgain({ questions }: Stage, interview: InterviewFiles): Promise<void> {
  return walk(questions, { draft: draftOf(interview), isWanted: () => true });
}

interface WalkOptions {
  draft: AnswersDraft;
  isWanted(question: StageQuestion): boolean;
  onStage?(stage: Stage): void;
}

async function walk(
  questions: StageQuestion[],
  { draft, isWanted, onStage }: WalkOptions,
): Promise<void> {
  remark("Esc goes back. Tab takes this answer, and the defaults for the rest.");
  const asked: number[] = [];
  let [isSkipping, shown]: [boolean, Stage?] = [false];
  for (let at = 0; at < questions.length; at++) {
    const question = questions[at]!;
    const usual = (isSkipping || !isWanted(question)) && (await question.usual?.(draft) ?? {});
    if (usual) {
      draft.save(usual);
      continue;
    }
    const stage = stageOf(question);
    if (stage && stage !== shown) {
      onStage?.(shown = stage);
      remark(stage.title, "step");
    }
    const way = await steered(() => question.ask(draft), { maySkip: true });
    isSkipping = way === "skip" || (isSkipping && way === "on");
    if (way === "back") at = (asked.pop() ?? at) - 1;
    else asked.push(at);
  }
}

function stageOf(question: StageQuestion): Stage | undefined {
  return STAGES.find(({ questions }) => questions.includes(question));
}

function draftOf({ file, files, secrets, form }: InterviewFiles): AnswersDraft {
  const answers = readPartialAnswers(files);
  return {
    ...{ file, answers, script: readBackFile(file), seen: seenIn(files, file) ?? {} },
    save(more) {
      refuseKnownSecrets(more, { secrets, action: "take that answer" });
      savePartialAnswers(files, Object.assign(answers, more), form);
    },
  };
}
