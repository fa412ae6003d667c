import template from "../../../templates/loop.sh" with { type: "text" };
import { exists } from "../../files/exists.ts";
import { readScript } from "../../loop_script/bash/read_script.ts";
import { LoopScript } from "../../loop_script/loop_script.ts";
import { fingerprintsOf } from "../../loop_script/patch/fingerprints.ts";
import { checkedPatch, disturbedLine, type Patch } from "../../loop_script/patch/patch.ts";
import { PatchConflict } from "../../loop_script/patch/patch_conflict.ts";
import { splice } from "../../loop_script/patch/splice.ts";
import { allChecks, type Answers, checkedAnswers } from "../answers/answers.ts";
import { checkGivenCode, refuseIfShadowed } from "../checks/given_code.ts";
import { notesOn } from "./answer_notes.ts";
import { partsOf } from "./parts.ts";
import { type Verdict, verdictOn } from "./verdict.ts";

/**
 * Works out how `answers` change a loop.sh, starting from the template if there is none. Hand edits
 * stay. One in a symbol whose answers changed too is a `PatchConflict`, unless `force` is set.
 */
export async function planPatch(
  file: string,
  answers: Answers,
  options: { force?: boolean; keepOutput?: boolean } = {},
): Promise<Patch> {
  answers = checkedAnswers(answers);
  const before = exists(file) ? readScript(file) : undefined;
  const old = new LoopScript(before ?? template, file);
  for (const check of [...allChecks(answers), { command: answers.run?.setup }]) {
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
      ...namesOf("conflict").map((name) => `The diff overrides your edits to ${editedIn(name)}.`),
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
  const movesOutput = changed && !options.keepOutput;
  const untracked = answers.deliverables?.filter((it) => it.tracked === false) ?? [];
  return {
    ...patch,
    before,
    changed,
    notes: [...patch.notes, ...await notesOn(answers, { script: old, file, movesOutput })],
    untracked: untracked.map(({ path }) => path),
  };
}

/** Of a prompt or of verify(), only the marked block is ever rewritten. */
function editedIn(name: string): string {
  return /^(gen_(plan|build)_prompt|verify)$/.test(name) ? `the marked block in ${name}` : name;
}

function verdictsOn(script: LoopScript, answers: Answers): (Verdict & { name: string })[] {
  const fingerprints = fingerprintsOf(script);
  return partsOf(script, answers).map((part) => (
    { name: part.name, ...verdictOn(part, { script, fingerprint: fingerprints.get(part.name) }) }
  ));
}
