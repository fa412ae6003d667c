import { InputError } from "../errors.ts";
import { outline, type Statement } from "../shell/outline.ts";
import { readScript } from "../shell/read_script.ts";
import { didYouMean } from "../text/did_you_mean.ts";
import { checkSnippet } from "./check_snippet.ts";
import { defines, Harness } from "./harness.ts";
import { findBlock } from "./marked_block.ts";
import { checkedPatch, disturbedLine, type Patch } from "./patch.ts";
import { PatchConflict } from "./patch_conflict.ts";
import { REGIONS } from "./regions.ts";
import { splice } from "./splice.ts";
import { hashOf, stampsOf, stampText } from "./stamp.ts";

/**
 * Works out the replacement of one function or variable in a loop.sh's editable regions. Later
 * interviews treat the new definition as a hand edit.
 */
export async function planSymbol(
  file: string,
  options: { symbol: string; definition: string; force?: boolean },
): Promise<Patch> {
  const { symbol, force } = options;
  const old = new Harness(readScript(file), file);
  const site = editableSymbol(old, symbol);
  const text = await definitionIn(options.definition, { symbol, kind: site.kind });
  const isSame = text === old.textOf(site);

  // The fingerprint in verify() covers only its marked block, and is replaced along with it.
  const found = stampsOf(old).get(symbol);
  const stamp = isSame || found?.within ? undefined : found;
  const restamp = stamp
    ? [{ ...stamp, text: stampText(symbol, { ...stamp, code: hashOf(text), isSet: true }) }]
    : [];
  const patch = await checkedPatch(old, {
    file,
    after: splice(old.source, [...restamp, { ...site, text }]),
    notes: [],
    compare: (result) =>
      result.definitionsOf(symbol).some((it) => result.textOf(it) === text)
        ? disturbedLine(old, result, [symbol])
        : site.start,
  });
  const generated = found && (found.within ? findBlock(old, site) : site);
  const current = generated ? old.textOf(generated) : "";
  if (force || text.includes(current) || found?.code === hashOf(current)) return patch;
  throw new PatchConflict(
    `Cannot set ${symbol}: it was edited by hand in ${old.shown}. ` +
      "Copy those edits into the new definition, and pass --force; a backup is kept.",
    patch.diff,
  );
}

function editableSymbol(harness: Harness, symbol: string): Statement {
  const regions = REGIONS.slice(0, REGIONS.indexOf("SETUP"));
  const namesIn = (region: typeof regions[number]) =>
    harness.statementsIn(region).flatMap(({ name }) => name ?? []);
  const home = regions.find((region) => namesIn(region).includes(symbol));
  if (home) return harness.need(symbol, home);

  const [fixed] = harness.definitionsOf(symbol);
  const names = [...new Set(regions.flatMap(namesIn))];
  const state = fixed
    ? `line ${fixed.start} of ${harness.shown} defines it outside the editable regions.`
    : `${harness.shown} has no such symbol.`;
  const hint = (!fixed && didYouMean(symbol, names)) || ` You can set ${names.join(", ")}.`;
  throw new InputError(`Cannot set ${symbol}: ${state}${hint}`);
}

/** The one definition in `source`, without the comments around it. */
async function definitionIn(
  source: string,
  { symbol, kind }: { symbol: string; kind: string },
): Promise<string> {
  const script = source.replace(/^\ufeff/, "").replaceAll("\r\n", "\n");
  await checkSnippet(script, { action: `set ${symbol}`, name: "the new definition" });
  const { statements } = outline(script);
  const [first] = statements;
  const text = first ? script.slice(first.from, first.to) : "";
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
