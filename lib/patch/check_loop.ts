import template from "../../templates/loop.sh" with { type: "text" };
import { InputError } from "../errors.ts";
import { exists } from "../files/exists.ts";
import { shownPath } from "../files/shown_path.ts";
import { type GateResult, runGates } from "../loop/run_gates.ts";
import { checkSyntax } from "../shell/check_syntax.ts";
import { readScript } from "../shell/read_script.ts";
import { Harness } from "./harness.ts";
import { type Findings, findingsIn } from "./soundness.ts";
import { stampsOf } from "./stamp.ts";

/** The state of a loop.sh. */
export interface LoopCheck {
  file: string;
  /** There are no problems. A gate that fails only means that there is work to do. */
  sound: boolean;
  /** What stops a loop or a patch, or makes a gate false. */
  problems: string[];
  /** What a person may not intend. */
  warnings: string[];
  /** What each gate said, if they were asked for and the script is sound. */
  gates?: GateResult[];
}

/** Tells whether a loop.sh is sound. It runs none of the script unless `gates` is set. */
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
  return { ...result, gates: await runGates(file, { signal: options.signal }) };
}

async function examine(file: string): Promise<Findings> {
  try {
    const source = readScript(file);
    await checkSyntax(source);
    const harness = new Harness(source, file);
    stampsOf(harness); // It throws if a fingerprint is repeated.
    const { problems, warnings } = findingsIn(harness);
    return { problems, warnings: [...warnings, ...fileWarnings(harness, file)] };
  } catch (error) {
    if (error instanceof InputError) return { problems: [error.message], warnings: [] };
    throw error;
  }
}

function fileWarnings(harness: Harness, file: string): string[] {
  const isCurrent = template.endsWith(harness.source.slice(harness.markers.SETUP.from)) &&
    harness.format !== undefined;
  const engine = harness.format
    ? "Its engine differs from this release's."
    : "Its engine is looprinter's, which cannot protect files or time out.";
  const isExecutable = (Deno.statSync(file).mode! & 0o100) !== 0;
  return [
    ...isExecutable ? [] : ["It is not executable. Run chmod +x on it."],
    ...isCurrent ? [] : [`${engine} To replace it, run riffloop loop upgrade.`],
  ];
}
