import template from "../../../templates/loop.sh" with { type: "text" };
import { InputError } from "../../errors.ts";
import { exists } from "../../files/exists.ts";
import { readScript } from "../../loop_script/bash/read_script.ts";
import { LoopScript } from "../../loop_script/loop_script.ts";
import { fingerprintsOf } from "../../loop_script/patch/fingerprints.ts";
import { checkedPatch, disturbedLine, type Patch } from "../../loop_script/patch/patch.ts";
import type { Conflict, ConflictSide } from "../../loop_script/patch/patch_conflict.ts";
import { splice } from "../../loop_script/patch/splice.ts";
import {
  allChecks,
  type Answers,
  checkedAnswers,
  NO_CHECK,
  type PartialAnswers,
} from "../answers/answers.ts";
import { checkGivenCode, refuseIfShadowed } from "../checks/given_code.ts";
import type { Consent, ScriptAnswers } from "../interview.ts";
import { partsOf } from "./parts.ts";
import { conflictError, notesOnAnswers, notesOnEdits, notesOnOldChecks } from "./patch_notes.ts";
import { isAsAnswered, type ReadBack, readBack } from "./read_back.ts";
import { readPart } from "./read_part.ts";
import { type PartVerdict, verdictOn } from "./verdict.ts";

/** A patch that an interview makes. */
export interface InterviewPatch extends Patch {
  /** What the script will say, once it is patched. */
  script: ScriptAnswers;
}

/** How to treat what is in the script already. */
interface PatchOptions extends Pick<Consent, "force" | "settled" | "keepOutput"> {
  /** The answers that were read from the script at the start. Only what differs from them is written. */
  seen?: PartialAnswers;
}

/**
 * Works out how `answers` change a loop.sh, starting from the template if there is none. Hand edits
 * are merged with them. Where both change one thing it is a `PatchConflict`, unless that is settled.
 */
export async function planPatch(
  file: string,
  answers: Answers,
  options: PatchOptions = {},
): Promise<InterviewPatch> {
  answers = checkedAnswers(answers);
  const before = exists(file) ? readScript(file) : undefined;
  const old = new LoopScript(before ?? template, file);
  for (const check of [...allChecks(answers), { command: answers.run?.setup }]) {
    await checkGivenCode(check);
    refuseIfShadowed(check, old);
  }
  const conflicts: Conflict[] = [];
  const sideOf = ({ id }: Conflict): ConflictSide => options.settled?.[id] ?? "answers";
  const verdicts = verdictsOn(old, answers, {
    seen: options.seen,
    settle(conflict) {
      conflicts.push(conflict);
      return sideOf(conflict);
    },
  });
  const lost = conflicts.filter((it) => sideOf(it) === "answers");
  const edited = verdicts.filter(({ edits }) => edits.length > 0);
  const after = splice(old.source, edited.flatMap(({ edits }) => edits));
  const changed = after !== before;
  let result = old;
  const [notes, patch] = await Promise.all([
    notesOnAnswers(answers, { script: old, file, movesOutput: changed && !options.keepOutput }),
    checkedPatch(old, {
      ...{ file, after, notes: notesOnEdits(verdicts, lost) },
      compare: (patched) => doubtfulLine({ old, result: result = patched }, { answers, edited }),
    }),
  ]);
  const open = conflicts.filter(({ id }) => !options.settled?.[id]);
  if (open.length > 0 && !options.force) throw conflictError(old, { open, diff: patch.diff });

  const read = readBack(result);
  refuseIfUnchecked(read);
  const untracked = answers.deliverables?.filter((it) => it.tracked === false) ?? [];
  return {
    ...{ ...patch, before, changed, untracked: untracked.map(({ path }) => path) },
    notes: [...before ? notesOnOldChecks(read, { old, edited }) : [], ...patch.notes, ...notes],
    script: { answers: isAsAnswered(read, answers) ? answers : read.answers, own: read.own },
  };
}

function verdictsOn(
  script: LoopScript,
  answers: Answers,
  { seen, settle }: { seen?: PartialAnswers; settle(conflict: Conflict): ConflictSide },
): PartVerdict[] {
  const fingerprints = fingerprintsOf(script);
  // A script that has just been upgraded asks for paths to be left alone, but has no list of them yet.
  const seenParts = seen &&
    partsOf(script, seen).filter(({ name, site }) => site || name !== "PROTECTED_PATHS");
  return partsOf(script, answers).map((part) => {
    const seen = seenParts?.find(({ name }) => name === part.name);
    return {
      part,
      ...verdictOn(part, { script, fingerprint: fingerprints.get(part.name), seen, settle }),
    };
  });
}

/**
 * Checks the patched script. If an edited part did not come out as planned, or any other code
 * changed, it gives the line of `old` where that happened.
 */
function doubtfulLine(
  { old, result }: { old: LoopScript; result: LoopScript },
  { answers, edited }: { answers: Answers; edited: PartVerdict[] },
): number | undefined {
  const [parts, fingerprints] = [partsOf(result, answers), fingerprintsOf(result)];
  const lost = edited.find(({ part: { name }, outcome, keys = [] }) => {
    const part = parts.find((it) => it.name === name);
    if (!part) return false;
    if (outcome === "written") return (part.site && result.textOf(part.site)) !== part.wanted;
    const { entries } = readPart(part, {
      script: result,
      fingerprint: fingerprints.get(name),
      known: keys,
    });
    return keys.some((key) => !entries.some((it) => it.key === key));
  });
  if (lost) return old.definitionsOf(lost.part.name)[0]?.start ?? 1;
  return disturbedLine(old, result, edited.map(({ part }) => part.name));
}

/** Between them, the answers and a person's edits may have taken out every check. */
function refuseIfUnchecked({ script, answers, hasOwnGate }: ReadBack): void {
  if (answers.objective_checks || hasOwnGate) return;
  throw new InputError(
    `Cannot patch ${script.shown}: no check would be left in verify_objective. It ${NO_CHECK}`,
  );
}
