// What a patch says of a person's edits: those that it keeps, merges or overrides, and those in conflict.
import { isDeepStrictEqual } from "node:util";
import type { LoopScript } from "../../loop_script/loop_script.ts";
import { type Conflict, PatchConflict } from "../../loop_script/patch/patch_conflict.ts";
import { clipped, listed, oneLine } from "../../text/phrases.ts";
import { fileOf } from "../checks/check.ts";
import { OBJECTIVE_SYMBOLS } from "../interview.ts";
import { hasObjective, type ReadBack, readBack } from "./read_back.ts";
import type { PartVerdict } from "./verdict.ts";

/** What becomes of a person's edits and settings. `lost` are the conflicts that go to the answers. */
export function notesOnEdits(rulings: PartVerdict[], lost: Conflict[]): string[] {
  const said = (words: string, isMeant: (ruling: PartVerdict) => boolean): string[] => {
    const names = rulings.filter(isMeant).map(({ part }) => part.name)
      .filter((name) => !lost.some(({ symbol }) => symbol === name));
    return names.length > 0 ? [`${words} ${names.join(", ")}.`] : [];
  };
  const isDroppedSetting = ({ part: { name, answers }, outcome }: PartVerdict): boolean =>
    outcome === "written" && answers === undefined && name.startsWith("LOOP_");
  return [
    ...said("These are not among the answers, and are taken out:", isDroppedSetting),
    ...lost.map((it) => `The diff overrides your ${editIn(it)}.`),
    ...said("Merged the answers with your edits to", ({ outcome }) => outcome === "merged"),
    ...said("Kept your edits to", ({ outcome }) => outcome === "kept"),
  ];
}

/** Under a new objective: the checks of the old one that a person wrote, which stay, and those that go. */
export function notesOnOldChecks(
  { answers, ownChecks }: ReadBack,
  { old, edited }: { old: LoopScript; edited: PartVerdict[] },
): string[] {
  if (!edited.some(({ part }) => OBJECTIVE_SYMBOLS.includes(part.name))) return [];
  const was = readBack(old, [...OBJECTIVE_SYMBOLS, "verify_objective"]);
  const hadOne = was.answers.objective ?? was.edited.includes("KEY_OBJECTIVE");
  if (!hadOne || hasObjective(was, answers.objective)) return [];
  const named = (codes: string[]): string => listed(codes.map(excerptOf), 20);
  const gone = (was.answers.objective_checks ?? [])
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

/** The error for the conflicts that are still `open`. */
export function conflictError(
  script: LoopScript,
  { open, diff }: { open: Conflict[]; diff: string },
): PatchConflict {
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

/** Of a prompt or of verify(), only the marked block is ever rewritten. */
function editIn({ symbol, mine, isItem }: Conflict): string {
  if (isItem) return `edit in ${symbol}: ${excerptOf(mine)}`;
  const isBlock = /^(gen_(plan|build)_prompt|verify)$/.test(symbol);
  return `edits to ${isBlock ? "the marked block in " : ""}${symbol}`;
}

function excerptOf(code: string): string {
  return `\`${clipped(oneLine(code), 200)}\``;
}
