import { InputError } from "../../errors.ts";
import { didYouMean } from "../../text/did_you_mean.ts";
import { outline, type Statement } from "../bash/outline.ts";
import { checkSyntax, readScript } from "../bash/read_script.ts";
import { defines, LoopScript } from "../loop_script.ts";
import { REGIONS } from "../regions.ts";
import { fingerprintsOf, fingerprintText, hashOf, isAsGenerated } from "./fingerprints.ts";
import { findBlock } from "./marked_block.ts";
import { checkedPatch, disturbedLine, type Patch } from "./patch.ts";
import { PatchConflict } from "./patch_conflict.ts";
import { splice } from "./splice.ts";

/**
 * Works out the replacement of one function or variable in a loop.sh's editable regions. Later
 * interviews treat the new definition as a hand edit.
 */
export async function planSymbol(
  file: string,
  options: { symbol: string; definition: string; force?: boolean },
): Promise<Patch> {
  const { symbol, force } = options;
  const old = new LoopScript(readScript(file), file);
  const site = editableSymbol(old, symbol);
  const text = await definitionIn(options.definition, { symbol, kind: site.kind });
  const isSame = text === old.textOf(site);

  // The fingerprint in verify() covers only its marked block, and is replaced along with it.
  const found = fingerprintsOf(old).get(symbol);
  const fingerprint = isSame || found?.within ? undefined : found;
  const marked = fingerprint
    ? [{
      ...fingerprint,
      text: fingerprintText(symbol, { ...fingerprint, code: hashOf(text), isSet: true }),
    }]
    : [];
  const patch = await checkedPatch(old, {
    file,
    after: splice(old.source, [...marked, { ...site, text }]),
    notes: [],
    compare: (result) =>
      result.definitionsOf(symbol).some((it) => result.textOf(it) === text)
        ? disturbedLine(old, result, [symbol])
        : site.start,
  });
  const generated = found && (found.within ? findBlock(old, site) : findBlock(old, site) ?? site);
  const current = generated ? old.textOf(generated) : "";
  if (force || text.includes(current) || isAsGenerated(old, site, found!.code)) return patch;
  throw new PatchConflict(
    `Cannot set ${symbol}: it was edited by hand in ${old.shown}. ` +
      "Copy those edits into the new definition, and pass --force; a backup is kept.",
    patch.diff,
  );
}

function editableSymbol(script: LoopScript, symbol: string): Statement {
  const regions = REGIONS.slice(0, REGIONS.indexOf("SETUP"));
  const namesIn = (region: typeof regions[number]) =>
    script.statementsIn(region).flatMap(({ name }) => name ?? []);
  const home = regions.find((region) => namesIn(region).includes(symbol));
  if (home) return script.need(symbol, home);

  const [fixed] = script.definitionsOf(symbol);
  const names = [...new Set(regions.flatMap(namesIn))];
  const state = fixed
    ? `line ${fixed.start} of ${script.shown} defines it outside the editable regions.`
    : `${script.shown} has no such symbol.`;
  const hint = (!fixed && didYouMean(symbol, names)) || ` You can set ${names.join(", ")}.`;
  throw new InputError(`Cannot set ${symbol}: ${state}${hint}`);
}

/** The one definition in `source`, without the comments around it. */
async function definitionIn(
  source: string,
  { symbol, kind }: { symbol: string; kind: string },
): Promise<string> {
  const code = source.replace(/^\ufeff/, "").replaceAll("\r\n", "\n");
  await checkSyntax(code, { action: `set ${symbol}`, name: "the new definition" });
  const { statements } = outline(code);
  const [first] = statements;
  const text = first ? code.slice(first.from, first.to) : "";
  const isRight = first?.name === symbol && first.kind === kind && defines(first, text);
  if (isRight && statements.length === 1) return text;
  const stray = statements[isRight ? 1 : 0];
  throw new InputError(
    `Cannot set ${symbol}: ` +
      (stray
        ? `line ${stray.start} of the new definition is something else. `
        : "no code was given. ") +
      `Give just ${kind === "function" ? `${symbol}() { … }` : `${symbol}=…`}`,
  );
}
