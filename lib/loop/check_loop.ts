import { dirname, resolve } from "node:path";
import template from "../../templates/loop.sh" with { type: "text" };
import { InputError } from "../errors.ts";
import { exists } from "../files/exists.ts";
import { shownPath } from "../files/shown_path.ts";
import { checkSyntax, readScript } from "../loop_script/bash/read_script.ts";
import { findingsIn, itemsOf, type ScriptFindings } from "../loop_script/findings.ts";
import { LoopScript } from "../loop_script/loop_script.ts";
import { fingerprintsOf } from "../loop_script/patch/fingerprints.ts";
import { hasOwnEngine } from "../migrate/own_engine.ts";
import { type Block, heading, paragraph } from "../text/document.ts";
import { counted } from "../text/phrases.ts";
import { type GateResult, tryGates } from "./try_gates.ts";
import { unmatchedNotes } from "./workspace/protection/protected_paths.ts";

/** The state of a loop.sh. */
export interface LoopCheck {
  file: string;
  /** There are no problems. A gate that fails only means that there is work to do. */
  sound: boolean;
  /** What stops a loop or a patch, or makes a gate false. */
  problems: string[];
  /** What a person may not intend. */
  warnings: string[];
  /** What each gate said, if they were asked for and the script has no problems. */
  gates?: GateResult[];
}

/** Looks for problems in a loop.sh. It runs none of the script unless `gates` is set. */
export async function checkLoop(
  file: string,
  options: { gates?: boolean; signal?: AbortSignal } = {},
): Promise<LoopCheck> {
  if (!exists(file)) {
    throw new InputError(
      `Cannot check ${shownPath(file)}: there is no such file. Create it with riffloop init.`,
    );
  }
  const { problems, warnings } = await examine(file);
  const result = { file: shownPath(file), sound: problems.length === 0, problems, warnings };
  if (!options.gates || !result.sound) return result;
  return { ...result, gates: await tryGates(file, { signal: options.signal }) };
}

async function examine(file: string): Promise<ScriptFindings> {
  try {
    const source = readScript(file);
    await checkSyntax(source);
    const script = new LoopScript(source, file);
    fingerprintsOf(script); // It throws if a fingerprint is repeated.
    const { problems, warnings } = findingsIn(script);
    const unmatched = await unmatchedNotes(
      dirname(resolve(file)),
      itemsOf(script, "PROTECTED_PATHS"),
    );
    return { problems, warnings: [...warnings, ...unmatched, ...fileWarnings(script, file)] };
  } catch (error) {
    if (error instanceof InputError) return { problems: [error.message], warnings: [] };
    throw error;
  }
}

function fileWarnings(script: LoopScript, file: string): string[] {
  const isCurrent = template.endsWith(script.source.slice(script.markers.SETUP.from));
  const why = hasOwnEngine(script.source)
    ? "It has an engine of its own."
    : "Its launcher differs from this release's.";
  const isExecutable = (Deno.statSync(file).mode! & 0o100) !== 0;
  return [
    ...isExecutable ? [] : ["It is not executable. Run chmod +x on it."],
    ...isCurrent ? [] : [`${why} To replace it, run riffloop loop upgrade.`],
  ];
}

/** The result of `loop check`, for a person. */
export function describeLoopCheck(
  { file, sound, problems, warnings, gates = [] }: LoopCheck,
): Block[] {
  return [
    paragraph(
      { strong: file },
      sound ? " has no problems." : ` has ${counted(problems.length, "problem")}:`,
    ),
    ...sound ? [] : [{ list: problems }],
    ...warnings.length > 0 ? [heading(3, "Warnings"), { list: warnings }] : [],
    ...gates.flatMap(({ gate, passed, feedback }) => [
      heading(3, `${gate}() ${passed ? "passes" : "fails"}`),
      ...feedback ? [{ verbatim: feedback }] : [],
    ]),
  ];
}
