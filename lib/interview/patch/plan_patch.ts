import { isDeepStrictEqual } from "node:util";
import template from "../../../templates/loop.sh" with { type: "text" };
import { InputError } from "../../errors.ts";
import { exists } from "../../files/exists.ts";
import { readScript } from "../../loop_script/bash/read_script.ts";
import { LoopScript } from "../../loop_script/loop_script.ts";
import { fingerprintsOf } from "../../loop_script/patch/fingerprints.ts";
import { checkedPatch, disturbedLine, type Patch } from "../../loop_script/patch/patch.ts";
import { type Conflict, PatchConflict, type Side } from "../../loop_script/patch/patch_conflict.ts";
import { splice } from "../../loop_script/patch/splice.ts";
import { clipped, listed, oneLine } from "../../text/phrases.ts";
import {
  allChecks,
  type Answers,
  checkedAnswers,
  NO_CHECK,
  type PartialAnswers,
} from "../answers/answers.ts";
import { fileOf } from "../checks/check.ts";
import { checkGivenCode, refuseIfShadowed } from "../checks/given_code.ts";
import type { Consent, ScriptAnswers } from "../interview.ts";
import { notesOn } from "./answer_notes.ts";
import { partsOf } from "./parts.ts";
import { hasObjective, isAsAnswered, type ReadBack, readBack } from "./read_back.ts";
import { readPart } from "./read_part.ts";
import { type Verdict, verdictOn } from "./verdict.ts";

/** A patch that an interview makes. */
export interface InterviewPatch extends Patch {
  /** What the script will say, once it is patched. */
  script: ScriptAnswers;
}

/** How to treat what is in the script already. */
export interface PatchOptions extends Pick<Consent, "force" | "settled" | "keepOutput"> {
  /** What the answers began from, if that was read from the script. Only a change from it is made. */
  seen?: PartialAnswers;
}

const OBJECTIVE = ["KEY_OBJECTIVE", "gen_objective"];

type Ruling = Verdict & { name: string; isDropped: boolean };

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
  const conflicts = new Map<Conflict, Side | undefined>();
  const rulings = rulingsOn(old, answers, {
    seen: options.seen,
    settle(conflict) {
      conflicts.set(conflict, options.settled?.[conflict.id]);
      return conflicts.get(conflict) ?? "answers";
    },
  });
  const edited = rulings.filter(({ edits }) => edits.length > 0);
  const after = splice(old.source, edited.flatMap(({ edits }) => edits));
  const changed = after !== before;
  let result = old;
  const [notes, patch] = await Promise.all([
    notesOn(answers, { script: old, file, movesOutput: changed && !options.keepOutput }),
    checkedPatch(old, {
      ...{ file, after, notes: notesOnEdits(rulings, conflicts) },
      compare: (patched) => doubtfulLine({ old, result: result = patched }, { answers, edited }),
    }),
  ]);
  const open = [...conflicts].filter(([, side]) => !side).map(([conflict]) => conflict);
  if (open.length > 0 && !options.force) throw refusal(old, { open, diff: patch.diff });

  const read = readBack(result);
  refuseIfUnchecked(read);
  const isObjectiveEdited = before && edited.some(({ name }) => OBJECTIVE.includes(name));
  const untracked = answers.deliverables?.filter((it) => it.tracked === false) ?? [];
  return {
    ...{ ...patch, before, changed, untracked: untracked.map(({ path }) => path) },
    notes: [...isObjectiveEdited ? notesOnOldChecks(old, read) : [], ...patch.notes, ...notes],
    script: { answers: isAsAnswered(read, answers) ? answers : read.answers, own: read.own },
  };
}

function rulingsOn(
  script: LoopScript,
  answers: Answers,
  { seen, settle }: { seen?: PartialAnswers; settle(conflict: Conflict): Side },
): Ruling[] {
  const fingerprints = fingerprintsOf(script);
  // A script that has just been upgraded asks for paths to be left alone, but has no list of them yet.
  const seenParts = seen &&
    partsOf(script, seen).filter(({ name, site }) => site || name !== "PROTECTED_PATHS");
  return partsOf(script, answers).map((part) => {
    const { name } = part;
    const context = { script, fingerprint: fingerprints.get(name), settle };
    return {
      name,
      isDropped: part.answers === undefined && name.startsWith("LOOP_"),
      ...verdictOn(part, { ...context, seen: seenParts?.find((it) => it.name === name) }),
    };
  });
}

/** The line of `old` at which a part is not found again with all that it should hold, or other code has changed. */
function doubtfulLine(
  { old, result }: { old: LoopScript; result: LoopScript },
  { answers, edited }: { answers: Answers; edited: Ruling[] },
): number | undefined {
  const [parts, fingerprints] = [partsOf(result, answers), fingerprintsOf(result)];
  const lost = edited.find(({ name, outcome, keys = [] }) => {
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
  if (lost) return old.definitionsOf(lost.name)[0]?.start ?? 1;
  return disturbedLine(old, result, edited.map(({ name }) => name));
}

function notesOnEdits(rulings: Ruling[], conflicts: Map<Conflict, Side | undefined>): string[] {
  const lost = [...conflicts].filter(([, side = "answers"]) => side === "answers").map(([it]) =>
    it
  );
  const said = (words: string, wanted: Verdict["outcome"]): string[] => {
    const names = rulings.filter(({ outcome }) => outcome === wanted).map(({ name }) => name)
      .filter((name) => !lost.some(({ symbol }) => symbol === name));
    return names.length > 0 ? [`${words} your edits to ${names.join(", ")}.`] : [];
  };
  const dropped = rulings.filter((it) => it.isDropped && it.outcome === "written").map(({ name }) =>
    name
  );
  return [
    ...dropped.length > 0
      ? [`These are not among the answers, and are taken out: ${dropped.join(", ")}.`]
      : [],
    ...lost.map((it) => `The diff overrides your ${editIn(it)}.`),
    ...said("Merged the answers with", "merged"),
    ...said("Kept", "kept"),
  ];
}

/** Of a prompt or of verify(), only the marked block is ever rewritten. */
function editIn({ symbol, mine, isItem }: Conflict): string {
  if (isItem) return `edit in ${symbol}: ${excerptOf(mine)}`;
  const isBlock = /^(gen_(plan|build)_prompt|verify)$/.test(symbol);
  return `edits to ${isBlock ? "the marked block in " : ""}${symbol}`;
}

function refusal(script: LoopScript, { open, diff }: { open: Conflict[]; diff: string }): Error {
  const symbols = [...new Set(open.map(({ symbol }) => symbol))].join(", ");
  const items = open.filter(({ isItem }) => isItem).map((it) => `\n  your ${editIn(it)}`);
  return new PatchConflict(
    `Cannot patch ${script.shown}: both your edits and the answers change ${symbols}. ` +
      "Move your edits into the answers, or pass --force to apply this diff; a backup is kept." +
      items.join(""),
    diff,
    open,
  );
}

/** Between them, the answers and a person's edits may have taken out every check. */
function refuseIfUnchecked({ script, answers, hasOwnGate }: ReadBack): void {
  if (answers.objective_checks || hasOwnGate) return;
  throw new InputError(
    `Cannot patch ${script.shown}: no check would be left in verify_objective. It ${NO_CHECK}`,
  );
}

/** Under a new objective: the checks of the old one that a person wrote, which stay, and those that go. */
function notesOnOldChecks(script: LoopScript, { answers, ownChecks }: ReadBack): string[] {
  const old = readBack(script, [...OBJECTIVE, "verify_objective"]);
  const hadOne = old.answers.objective ?? old.edited.includes("KEY_OBJECTIVE");
  if (!hadOne || hasObjective(old, answers.objective)) return [];
  const named = (codes: string[]): string => listed(codes.map(excerptOf), 20);
  const gone = (old.answers.objective_checks ?? [])
    .filter((check) => !answers.objective_checks?.some((it) => isDeepStrictEqual(it, check)))
    .map((check) => check.command ?? check.custom ?? fileOf(check)!);
  return [
    ...[...Map.groupBy(ownChecks, ({ symbol }) => symbol)].map(([symbol, all]) =>
      `The objective is new, but what you wrote in ${symbol}() before must still pass. ` +
      `Delete any of it that no longer applies: ${named(all.map(({ code }) => code))}`
    ),
    ...gone.length > 0 ? [`These checks go with the old objective: ${named(gone)}`] : [],
  ];
}

function excerptOf(code: string): string {
  return `\`${clipped(oneLine(code), 200)}\``;
}
