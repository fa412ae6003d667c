import { dirname, join } from "node:path";
import template from "../../../templates/loop.sh" with { type: "text" };
import { CONFIG_FILE } from "../../engines/engine_name.ts";
import { exists } from "../../files/exists.ts";
import { hasOwnEngine, wasShipped } from "../../migrate/own_engine.ts";
import type { Statement } from "../bash/outline.ts";
import { programsIn } from "../bash/programs_in.ts";
import { readScript } from "../bash/read_script.ts";
import { LoopScript } from "../loop_script.ts";
import { hashOf } from "./fingerprints.ts";
import { checkedPatch, type Patch } from "./patch.ts";

/** What the engine reads from a script, or gives to its hooks. */
const STILL_USED =
  /^(LOOP_\w+|KEY_OBJECTIVE|PROTECTED_PATHS|MAY_CHANGE|POST_PHASES|BUILD_ERRORS|OBJECTIVE_GAP|TOOL|MAX_ITERATIONS)$/;

/**
 * Works out how a loop.sh takes this release's launcher. Everything from its SETUP marker down is
 * replaced, and every byte above stays.
 */
export async function planUpgrade(file: string): Promise<Patch> {
  const old = new LoopScript(readScript(file), file);
  const current = new LoopScript(template, file);
  const top = old.source.slice(0, old.engineStart);
  const isInLauncher = ({ name = "" }: Statement): boolean =>
    current.definitionsOf(name).some((it) =>
      it.kind === "function" && it.from > current.engineStart
    );

  const clash = old.outline.statements
    .find((it) => it.kind === "function" && it.from < top.length && isInLauncher(it));
  if (clash) {
    throw old.refusal(
      `the new engine has a function called ${clash.name}, as line ${clash.start} does. Rename yours.`,
    );
  }
  const after = top + template.slice(current.engineStart);
  const replaced = `All from line ${old.markers.SETUP.start} (SETUP) down is replaced, ` +
    "with any edits that you made there. The old script is backed up.";
  const lost = old.outline.statements.filter((it) => it.from > top.length && !isInLauncher(it));
  const configNote = hasOwnEngine(old.source) && exists(join(dirname(file), CONFIG_FILE))
    ? [`The loop now takes an agent's model or command from ${CONFIG_FILE}, as rally and riff do.`]
    : [];
  return await checkedPatch(old, {
    file,
    after,
    notes: after === old.source ? [] : [replaced, ...lossesIn(old, { lost, after }), ...configNote],
    compare: (result) => result.engineStart === top.length ? undefined : old.markers.SETUP.start,
  });
}

/** Names the functions, variables and settings that stop having an effect. */
function lossesIn(
  old: LoopScript,
  { lost, after }: { lost: Statement[]; after: string },
): string[] {
  const top = old.source.slice(0, old.engineStart);
  // What riffloop wrote there matters only if the top relies on it.
  const isOwn = (statement: Statement): boolean => !wasShipped(hashOf(old.textOf(statement)));
  const called = programsIn(top).filter((name) => name !== "validate_plan");
  const functions = lost.filter((it) =>
    it.kind === "function" && (isOwn(it) || called.includes(it.name!))
  );
  const variables = readIn(top).filter((name) =>
    sets(old.source.slice(top.length), name) && !sets(after, name)
  );
  const missing = [
    ...functions.map(({ name }) => `${name}()`),
    ...variables.map((name) => `$${name}`),
  ];

  const ownCode = lost.filter(isOwn).map((it) => old.textOf(it)).join("\n");
  const settings = readIn(ownCode).filter((name) => {
    const isSetting = sets(top, name) || new RegExp(`\\$\\{${name}:?[-=]`).test(ownCode);
    return isSetting && !readIn(after.replace(new RegExp(`\\b${name}=.*`, "g"), "")).includes(name);
  });
  return [
    missing.length > 0 &&
    `The new engine lacks ${
        missing.join(", ")
      }. If your own code needs one of them, copy it from ` +
      "the backup to above the SETUP marker. The engine itself calls only its hooks.",
    settings.length > 0 &&
    `These no longer have any effect: ${settings.join(", ")}. ` +
      "The model is now LOOP_MODEL, and --help lists the other settings.",
  ].filter((note) => note !== false);
}

/** The upper-case variables that `code` reads, less those that the new engine knows too. */
function readIn(code: string): string[] {
  return [...new Set(code.match(/(?<=\$\{?#?)[A-Z_]\w*/g))].filter((name) =>
    !STILL_USED.test(name)
  );
}

function sets(code: string, name: string): boolean {
  return new RegExp(`\\b${name}=`).test(code);
}
