import template from "../../templates/loop.sh" with { type: "text" };
import { type Answers, checkedAnswers } from "../answers/answers.ts";
import { exists } from "../files/exists.ts";
import { readScript } from "../shell/read_script.ts";
import { notesOn } from "./answer_notes.ts";
import { checkGivenCode, refuseIfShadowed } from "./check_given_code.ts";
import { Harness } from "./harness.ts";
import { type Verdict, verdictOn } from "./part.ts";
import { partsOf } from "./parts.ts";
import { checkedPatch, disturbedLine, type Patch } from "./patch.ts";
import { PatchConflict } from "./patch_conflict.ts";
import { splice } from "./splice.ts";
import { stampsOf } from "./stamp.ts";

/**
 * Works out how `answers` change a loop.sh, starting from the template if there is none. Hand edits
 * stay. One in a symbol whose answers changed too is a `PatchConflict`, unless `force` is set.
 */
export async function planPatch(
  file: string,
  answers: Answers,
  options: { force?: boolean } = {},
): Promise<Patch> {
  answers = checkedAnswers(answers);
  const before = exists(file) ? readScript(file) : undefined;
  const old = new Harness(before ?? template, file);
  for (const check of [...answers.objective_checks, ...answers.cycle_checks ?? []]) {
    await checkGivenCode(check);
    refuseIfShadowed(check, old);
  }
  const verdicts = verdictsOn(old, answers);
  const namesOf = (...outcomes: string[]) =>
    verdicts.filter(({ outcome }) => outcomes.includes(outcome)).map(({ name }) => name);
  const edited = namesOf("written", "conflict");

  const patch = await checkedPatch(old, {
    file,
    after: splice(old.source, verdicts.flatMap(({ edits }) => edits)),
    notes: [
      ...namesOf("kept").map((name) => `Kept your edits to ${name}.`),
      ...namesOf("conflict").map((name) => `The diff overrides your edits to ${name}.`),
    ],
    compare: (result) => {
      // Each part must be found again, and just as it was written.
      const lost = verdictsOn(result, answers)
        .find(({ name, outcome }) => edited.includes(name) && outcome !== "unchanged");
      if (lost) return old.definitionsOf(lost.name)[0]?.start ?? 1;
      return disturbedLine(old, result, edited);
    },
  });
  const conflicts = namesOf("conflict");
  if (conflicts.length > 0 && !options.force) {
    throw new PatchConflict(
      `Cannot patch ${old.shown}: both your edits and the answers change ${
        conflicts.join(", ")
      }. ` +
        "Move your edits into the answers, or pass --force to apply this diff; a backup is kept.",
      patch.diff,
    );
  }
  const changed = patch.after !== before;
  const untracked = answers.deliverables?.filter((it) => it.tracked === false) ?? [];
  return {
    ...patch,
    before,
    changed,
    notes: [...patch.notes, ...notesOn(answers, { harness: old, file, changed })],
    untracked: untracked.map(({ path }) => path),
  };
}

function verdictsOn(harness: Harness, answers: Answers): (Verdict & { name: string })[] {
  const stamps = stampsOf(harness);
  return partsOf(harness, answers).map((part) => (
    { name: part.name, ...verdictOn(part, { harness, stamp: stamps.get(part.name) }) }
  ));
}
