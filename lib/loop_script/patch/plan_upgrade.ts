import template from "../../../templates/loop.sh" with { type: "text" };
import { readScript } from "../bash/read_script.ts";
import { LoopScript } from "../loop_script.ts";
import { checkedPatch, type Patch } from "./patch.ts";

/**
 * Works out how a loop.sh takes this release's engine. Everything from its SETUP marker down is
 * replaced, and every byte above stays.
 */
export async function planUpgrade(file: string): Promise<Patch> {
  const old = new LoopScript(readScript(file), file);
  const current = new LoopScript(template, file);
  const top = old.source.slice(0, old.engineStart);
  const engine = template.slice(current.engineStart);
  const isInNewEngine = (name: string): boolean =>
    current.definitionsOf(name).some((it) =>
      it.kind === "function" && it.from > current.engineStart
    );
  const functions = old.outline.statements.filter(({ kind }) => kind === "function");

  const clash = functions.find(({ name, from }) => from < top.length && isInNewEngine(name!));
  if (clash) {
    throw old.refusal(
      `the new engine has a function called ${clash.name}, as line ${clash.start} does. Rename yours.`,
    );
  }
  const dropped = [
    ...functions.filter(({ name, from }) => from > top.length && !isInNewEngine(name!))
      .map(({ name }) => `${name}()`),
    ...lostVariables(old, engine).map((name) => `$${name}`),
  ];
  const gone = `The new engine lacks ${dropped.join(", ")}. ` +
    "If you need one of them, copy it from the backup to above the SETUP marker.";
  const after = top + engine;
  const replaced = `All from line ${old.markers.SETUP.start} (SETUP) down is replaced, ` +
    "with any edits that you made there. The old script is backed up.";
  return await checkedPatch(old, {
    file,
    after,
    notes: after === old.source ? [] : [replaced, ...dropped.length > 0 ? [gone] : []],
    compare: (result) => result.engineStart === top.length ? undefined : old.markers.SETUP.start,
  });
}

/** The variables that the editable regions read, and that only the old engine sets. */
function lostVariables({ source, engineStart }: LoopScript, newEngine: string): string[] {
  const [top, oldEngine] = [source.slice(0, engineStart), source.slice(engineStart)];
  const sets = (code: string, name: string): boolean => new RegExp(`\\b${name}=`).test(code);
  return [...new Set(top.match(/(?<=\$\{?)[A-Z_]\w*/g))]
    .filter((name) => sets(oldEngine, name) && !sets(top + newEngine, name));
}
