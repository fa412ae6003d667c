// What each kind of part holds, item by item.
import type * as z from "../../files/zod.ts";
import { bareCode, heredocIn, literalOf } from "../../loop_script/bash/bare_code.ts";
import type { Span } from "../../loop_script/bash/mask/cursor.ts";
import type { Statement } from "../../loop_script/bash/outline.ts";
import { bashWord, type Code } from "../../loop_script/bash/quoting.ts";
import type { LoopScript } from "../../loop_script/loop_script.ts";
import * as layouts from "../../loop_script/patch/layouts.ts";
import { canFail, reportIn } from "../../loop_script/patch/marked_block.ts";
import { nextLine } from "../../loop_script/patch/splice.ts";
import { GUARD } from "../../loop_script/regions.ts";
import { cycleCheckSchema, type GateCheck, objectiveCheckSchema } from "../checks/check.ts";
import { changesFolder } from "../checks/code_problem.ts";
import { codesOfCheck, guessChecks, guessCustom } from "../checks/from_bash.ts";
import { DECLARATION, isGateEnding } from "../checks/gate_code.ts";
import { isShadowed } from "../checks/given_code.ts";
import type { Faults } from "../checks/to_bash.ts";
import type { Contents } from "./part.ts";
import type { PromptSection } from "./prompt_text.ts";

/** Where some statements are: a function, or the marked block in one. */
interface FunctionSite {
  script: LoopScript;
  owner: Statement | undefined;
  block?: Span;
}

/** The checks of a gate. */
export function checkContents(
  items: GateCheck[],
  place: FunctionSite & { faults: Faults },
): Contents<GateCheck> {
  const { script, owner, block, faults } = place;
  const schema = faults === "gaps" ? objectiveCheckSchema : cycleCheckSchema;
  // Each text is compared with several guesses, and reading bash is slow.
  const essences = new Map<string, string>();
  const body = owner && bodyOfGate({ script, owner, block }, faults);
  const layout = body && layouts.statementLayout(script, body);
  return {
    ...{ items, layout },
    essence: (text) =>
      essences.getOrInsertComputed(
        text,
        () => essenceOfCode(text).split("\n").filter((line) => !isDeclaration(line)).join("\n"),
      ),
    codesOf: (check) => codesOfCheck(check, faults),
    guess: (text) =>
      validAmong(guessChecks(text, faults), schema).filter(({ command }) =>
        !isShadowed(command, script)
      ),
    guessFreely: (text) => validAmong([guessCustom(text)], schema),
    isFree: ({ custom }) => custom !== undefined,
    isBarrier: changesFolder,
    answersOf: (checks) => checks,
    declare(code) {
      const [{ opening }, list] = [body!, block ? [] : [`${faults}=()`]];
      const names = [...list, ...["count", "out"].filter((name) => code.includes(`${name}=$(`))];
      const text = `local ${names.join(" ")}`;
      if (!isDeclaration(script.textOf(opening!))) {
        return block && names[0] ? [layout!.insert([[text]])] : [];
      }
      return [names[0] ? { ...opening!, text } : layout!.replace(opening!, [])];
    },
  };
}

/** A check can be added to a gate only where it is sure to run, and to be reported. */
function bodyOfGate(place: FunctionSite & { owner: Statement }, faults: Faults): layouts.Body {
  const { script, owner, block } = place;
  const all = statementsAt(place);
  const startsList = (it: Statement): boolean =>
    new RegExp(`^((local|declare) [^\\n]*)?\\b${faults}=\\(`).test(script.textOf(it));
  const declaration = all.slice(0, 1).find((it) => isDeclaration(script.textOf(it)));
  const opening = block ? declaration ?? firstLineOf(script, block) : all.find(startsList);
  const report = block ? undefined : reportIn(script, owner, faults);
  const end = report?.from ?? Infinity;
  const isCutShort = all.some((it) =>
    it.from < end && it !== opening &&
    (startsList(it) || /^(return|exit)\b/.test(script.textOf(it)))
  );
  const isReported = block ||
    (report && canFail(script, report) && !holdsGuard(script.textOf(owner)));
  if (isCutShort || !isReported) return { statements: all };
  const isFrame = (it: Statement): boolean =>
    isDeclaration(script.textOf(it)) || (it.from >= end && isGateEnding(script.textOf(it)));
  return { statements: all.filter((it) => !isFrame(it)), opening, end };
}

function holdsGuard(code: string): boolean {
  return code.includes(GUARD) && bareCode(code).includes(GUARD);
}

function isDeclaration(code: string): boolean {
  return DECLARATION.test(code);
}

/** A function, or a block, whose code follows from one answer. */
export function functionContents<Item>(
  item: Item | undefined,
  { codesOf, guess, ...place }: FunctionSite & Pick<Contents<Item>, "codesOf" | "guess">,
): Contents<Item> {
  const { script, owner, block } = place;
  const statements = statementsAt(place).filter((it) => script.textOf(it) !== "_objective_block");
  const opening = owner && firstLineOf(script, block ?? owner);
  return {
    ...{ items: item === undefined ? [] : [item], codesOf, guess, isSingle: true },
    layout: owner && layouts.statementLayout(script, { statements, opening }),
    essence: essenceOfCode,
    answersOf: ([item]) => item,
  };
}

/** A variable whose value is one answer. `valueIn` finds that in an assignment. */
export function valueContents<Item>(
  item: Item | undefined,
  { site, codeOf, valueIn }: {
    site: Statement | undefined;
    codeOf(item: Item): Code;
    valueIn(assignment: string): Item | undefined;
  },
): Contents<Item> {
  return {
    items: item === undefined ? [] : [item],
    layout: site && layouts.valueLayout(site),
    essence: (text) => JSON.stringify([valueIn(text) ?? { text }]),
    codesOf: (item) => [codeOf(item)],
    guess: (text) => [valueIn(text)].filter((it) => it !== undefined),
    answersOf: ([item]) => item,
    isSingle: true,
  };
}

/** An array, each of whose words fits `schema`. */
export function arrayContents(
  items: string[],
  { script, site, schema }: { script: LoopScript; site?: Statement; schema: z.ZodType<string> },
): Contents<string> {
  const valueOf = (text: string): string | undefined => schema.safeParse(literalOf(text)).data;
  return {
    items,
    layout: site && layouts.wordLayout(script, site),
    essence: (text) => JSON.stringify([valueOf(text) ?? { text }]),
    codesOf: (item) => [[bashWord(item)]],
    guess: (text) => [valueOf(text) ?? []].flat(),
    answersOf: (words) => words,
  };
}

/** The lines of a prompt's section. */
export function sectionContents<Item>(
  section: PromptSection<Item>,
  place: FunctionSite,
): Contents<Item> {
  const { items, title, textOf, guess, answersOf } = section;
  const statements = statementsAt(place);
  return {
    ...{ items, guess, answersOf },
    layout: place.owner && layouts.lineLayout(place.script, { statements, heading: `## ${title}` }),
    essence: (text) => text.trim().replace(/\s*\n\s*/g, "\n"),
    codesOf: (item) => [[textOf(item)]],
  };
}

/** The values that `schema` makes of those guesses that it accepts. */
export function validAmong<Item>(guesses: unknown[], schema: z.ZodType<Item>): Item[] {
  return guesses.flatMap((guess) => schema.safeParse(guess).data ?? []);
}

function essenceOfCode(code: string): string {
  const printed = heredocIn(code)?.text;
  return printed === undefined ? bareCode(code) : JSON.stringify(printed);
}

function statementsAt({ owner, block }: FunctionSite): Statement[] {
  return owner?.body?.filter(({ from }) => !block || (from > block.from && from < block.to)) ?? [];
}

function firstLineOf({ source }: LoopScript, { from }: Span): Span {
  return { from, to: nextLine(source, from) - 1 };
}
