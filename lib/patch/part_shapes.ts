// The three ways in which a part can sit in loop.sh.
import type { Statement } from "../shell/outline.ts";
import type { Harness } from "./harness.ts";
import { findBlock, markedBlock, placeAtEnd } from "./marked_block.ts";
import type { Part } from "./part.ts";
import type { Region } from "./regions.ts";
import { type Code, layOut, printing } from "./shell_text.ts";
import { type Edit, nextLine, removal, splice } from "./splice.ts";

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
  place: (harness: Harness, owner: Statement) => number;
}

/** A whole function or variable. */
export function symbolPart(harness: Harness, name: string, options: SymbolOptions): Part {
  const { region, answers, code, isBlank = false } = options;
  const after = options.after ?? harness.statementsIn(region).at(-1) ?? harness.markers[region];
  return {
    name,
    answers,
    wanted: code && layOut(code, harness.indent),
    site: harness.find(name, region),
    place: () => nextLine(harness.source, after.to),
    isBlank,
  };
}

/** A marked block in a function whose other lines are a person's to change. */
export function blockPart(harness: Harness, owner: Statement, options: BlockOptions): Part {
  const { answers, code, place } = options;
  return {
    name: owner.name!,
    answers,
    wanted: answers === undefined ? undefined : markedBlock(code, harness.indent),
    site: findBlock(harness, owner),
    place: () => place(harness, owner),
    isBlock: true,
    isBlank: false,
  };
}

/**
 * A prompt function with `text` at its end. Only the marked block is ever rewritten, but the
 * fingerprint covers all of it: new answers may contradict what a person wrote around the old ones.
 */
export function promptPart(
  harness: Harness,
  name: string,
  { text, answers }: { text: string; answers: unknown },
): Part {
  const { source, indent } = harness;
  const site = harness.need(name, "PROMPTS");
  const old = findBlock(harness, site);
  const block = markedBlock([printing(text)], indent);
  const edits = (): Edit[] => {
    if (old) return [text ? { ...old, text: block } : removal(source, old, false)];
    if (!text) return [];
    const at = placeAtEnd(harness, site);
    return [{ from: at, to: at, text: `${indent}${block}\n` }];
  };
  const local = edits().map((it) => ({ ...it, from: it.from - site.from, to: it.to - site.from }));
  return {
    name,
    answers: text ? answers : undefined,
    wanted: splice(harness.textOf(site), local),
    site,
    place: () => site.from,
    isBlank: !old,
  };
}
