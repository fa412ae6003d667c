// The three ways in which a part can sit in loop.sh.
import type { Statement } from "../../loop_script/bash/outline.ts";
import { type Code, layOut, printing } from "../../loop_script/bash/quoting.ts";
import type { LoopScript } from "../../loop_script/loop_script.ts";
import { fingerprintsOf, isAsGenerated } from "../../loop_script/patch/fingerprints.ts";
import { findBlock, markedBlock, placeAtEnd } from "../../loop_script/patch/marked_block.ts";
import { type Edit, nextLine, removal, splice } from "../../loop_script/patch/splice.ts";
import type { Region } from "../../loop_script/regions.ts";
import type { Part } from "./verdict.ts";

interface SymbolOptions {
  region: Region;
  answers: unknown;
  code: Code | undefined;
  isBlank?: boolean;
  /** What a new definition follows. By default, the region's last statement. */
  after?: { to: number };
}

interface BlockOptions {
  answers: unknown;
  code: Code;
  place: (script: LoopScript, owner: Statement) => number;
}

/** A whole function or variable. */
export function symbolPart(script: LoopScript, name: string, options: SymbolOptions): Part {
  const { region, answers, code, isBlank = false } = options;
  const after = options.after ?? script.statementsIn(region).at(-1) ?? script.markers[region];
  return {
    name,
    answers,
    wanted: code && layOut(code, script.indent),
    site: script.find(name, region),
    place: () => nextLine(script.source, after.to),
    isBlank,
  };
}

/** A symbol that a script need not have. One that no interview wrote is left alone, unless the answers have it. */
export function optionalPart(script: LoopScript, name: string, options: SymbolOptions): Part[] {
  const isOurs = options.answers !== undefined || fingerprintsOf(script).has(name);
  return isOurs ? [symbolPart(script, name, options)] : [];
}

/** A marked block in a function whose other lines are a person's to change. */
export function blockPart(script: LoopScript, owner: Statement, options: BlockOptions): Part {
  const { answers, code, place } = options;
  return {
    name: owner.name!,
    answers,
    wanted: answers === undefined ? undefined : markedBlock(code, script.indent),
    site: findBlock(script, owner),
    place: () => place(script, owner),
    isBlock: true,
    isBlank: false,
  };
}

/** A prompt function with `text` in a marked block at its end. The rest of it is the person's. */
export function promptPart(
  script: LoopScript,
  name: string,
  { text, answers }: { text: string; answers: unknown },
): Part {
  const { source, indent } = script;
  const site = script.need(name, "PROMPTS");
  const old = findBlock(script, site);
  const block = markedBlock([printing(text)], indent);
  const edits = (): Edit[] => {
    if (old) return [text ? { ...old, text: block } : removal(source, old, false)];
    if (!text) return [];
    const at = placeAtEnd(script, site);
    return [{ from: at, to: at, text: `${indent}${block}\n` }];
  };
  const local = edits().map((it) => ({ ...it, from: it.from - site.from, to: it.to - site.from }));
  return {
    name,
    answers: text ? answers : undefined,
    wanted: splice(script.textOf(site), local),
    site,
    place: () => site.from,
    block: { wanted: block, isAsGenerated: (hash) => isAsGenerated(script, site, hash) },
    isBlank: !old,
  };
}
