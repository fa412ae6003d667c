// What the patcher knows of one stretch of loop.sh, and the ways in which such a stretch can sit there.
import type { Span } from "../../loop_script/bash/mask/cursor.ts";
import type { Statement } from "../../loop_script/bash/outline.ts";
import { type Code, layOut } from "../../loop_script/bash/quoting.ts";
import type { LoopScript } from "../../loop_script/loop_script.ts";
import type { Layout } from "../../loop_script/patch/layouts.ts";
import { findBlock, markedBlock } from "../../loop_script/patch/marked_block.ts";
import { nextLine, type TextEdit } from "../../loop_script/patch/splice.ts";
import type { Region } from "../../loop_script/regions.ts";

/** A part as a list of checks, paths or rules, so that it can be read back and merged. */
export interface Contents<Item = unknown> {
  /** The items that the answers call for. */
  items: Item[];
  /** Where the items are in the script, and how to edit them. Undefined if the part is absent. */
  layout: Layout | undefined;
  /** An item's code without its layout and comments, for comparing. */
  essence(text: string): string;
  /** An item's code as it is written today, and then any other that stands for it. */
  codesOf(item: Item): Code[];
  /** The valid items that some text may be, or may have been before a person changed it. */
  guess(text: string): Item[];
  /** The free-form items, such as a `custom` check, that some text may be. */
  guessFreely?(text: string): Item[];
  isFree?(item: Item): boolean;
  /** Whether this code changes the meaning of the items after it, as a `cd` does. */
  isBarrier?(text: string): boolean;
  /** What the part's `answers` are, if these are its items. */
  answersOf(items: Item[]): unknown;
  /** The edits that declare the variables of `code`, which is all that a merge leaves in the part. */
  declare?(code: string): TextEdit[];
  /** Set if the answers give it one item at most. */
  isSingle?: boolean;
}

/** A stretch of loop.sh that follows from some answers. */
export interface Part {
  /** The symbol that it is, or is inside. */
  name: string;
  /** What it follows from, as a JSON value. Undefined when the answers ask nothing of it. */
  answers: unknown;
  /** Set where several parts hold one answer, and so must change together. */
  sharedAnswer?: string;
  /** The text that those answers call for. Undefined when it should not be there. */
  wanted: string | undefined;
  /** Where it is now. */
  site: Span | undefined;
  /** The start of the line where it goes if it is not there. */
  place(): number;
  /** Throws if it is defined twice, or elsewhere than an edit would be safe. */
  refuseIfMisplaced?(): void;
  /** For a marked block, the function that it is in. */
  owner?: Statement;
  /** Set if its fingerprint goes above that function, and not above the block. */
  isStampedAbove?: boolean;
  /** Whether it is still the template's placeholder, which may be overwritten without a fingerprint. */
  isBlank: boolean;
  contents: Contents;
}

interface SymbolOptions<Item> {
  region: Region;
  answers: unknown;
  code: Code | undefined;
  contents(site: Statement | undefined): Contents<Item>;
  isBlank?: boolean;
  /** Set if a script need not have it. A person may then put one of their own anywhere. */
  isOptional?: boolean;
  /** What a new definition follows. By default, the region's last statement. */
  after?: { to: number };
}

/** A whole function or variable. */
export function symbolPart<Item>(
  script: LoopScript,
  name: string,
  options: SymbolOptions<Item>,
): Part {
  const { region, answers, code, isBlank = false, isOptional } = options;
  const after = options.after ?? script.statementsIn(region).at(-1) ?? script.markers[region];
  const site = isOptional
    ? script.definitionsOf(name).findLast(({ from }) => from < script.engineStart)
    : script.find(name, region);
  return {
    ...{ name, answers, site, isBlank },
    wanted: code && layOut(code, script.indent),
    place: () => nextLine(script.source, after.to),
    refuseIfMisplaced: () => void script.find(name, region),
    contents: options.contents(site),
  };
}

interface BlockOptions<Item> {
  answers: unknown;
  code: Code;
  contents(block: Span | undefined): Contents<Item>;
  place(script: LoopScript, owner: Statement): number;
  isStampedAbove?: boolean;
}

/** A marked block in a function whose other lines are a person's to change. */
export function blockPart<Item>(
  script: LoopScript,
  owner: Statement,
  options: BlockOptions<Item>,
): Part {
  const { answers, code, place, isStampedAbove } = options;
  const site = findBlock(script, owner);
  return {
    ...{ name: owner.name!, answers, site, owner, isStampedAbove, isBlank: false },
    wanted: answers === undefined ? undefined : markedBlock(code, script.indent),
    place: () => place(script, owner),
    contents: options.contents(site),
  };
}
