import { resolve } from "node:path";
import { RiffloopError } from "../../errors.ts";
import { unifiedDiff } from "../../text/unified_diff.ts";
import { checkSyntax } from "../bash/read_script.ts";
import { findingsIn } from "../findings.ts";
import { LoopScript } from "../loop_script.ts";

/** A checked change to a loop.sh. Nothing is written until it is given to `applyPatch`. */
export interface Patch {
  /** The script's absolute path. */
  file: string;
  /** The script as it is. Undefined if there is none yet. */
  before: string | undefined;
  after: string;
  changed: boolean;
  /** A unified diff, from the template if there is no script yet. Empty if nothing changes. */
  diff: string;
  /** What a person should know before agreeing to it. */
  notes: string[];
  /** Set for an interview: the paths that git is to ignore. */
  untracked?: string[];
}

interface UncheckedPatch {
  file: string;
  after: string;
  notes: string[];
  /** The line at which the result differs from the old script though it should not, if any. */
  compare: (result: LoopScript) => number | undefined;
}

/** Parses the patched text again, and makes a patch of it only if it is still a valid script. */
export async function checkedPatch(old: LoopScript, draft: UncheckedPatch): Promise<Patch> {
  const { file, after, notes } = draft;
  const result = await parsedResult(old, draft);
  const doubt = draft.compare(result);
  if (doubt !== undefined) {
    throw new RiffloopError(
      `Cannot patch ${old.shown}: the change would disturb the code at line ${doubt}, so nothing ` +
        "was written. Put each definition there on lines of its own, and check any custom code.",
    );
  }
  const { problems, warnings } = findingsIn(result);
  const unnumbered = (problem: string) => problem.replace(/ \d+/g, "");
  const known = problems.length > 0 ? findingsIn(old).problems.map(unnumbered) : [];
  const fresh = problems.find((problem) => !known.includes(unnumbered(problem)));
  if (fresh) {
    throw new RiffloopError(`Cannot patch ${old.shown}: in the result, ${fresh}`);
  }
  const changed = after !== old.source;
  const diff = changed ? unifiedDiff(old.shown, { before: old.source, after }) : "";
  const allNotes = [...notes, ...problems, ...warnings];
  return { file: resolve(file), before: old.source, after, changed, diff, notes: allNotes };
}

async function parsedResult(old: LoopScript, { file, after }: UncheckedPatch): Promise<LoopScript> {
  try {
    // Bash checks the syntax in its own process while this one parses.
    const [, result] = await Promise.all([
      checkSyntax(after),
      Promise.try(() => after === old.source ? old : new LoopScript(after, file)),
    ]);
    return result;
  } catch (error) {
    if (!(error instanceof RiffloopError)) throw error;
    // A fault that was there already is better named by its line in the file that the person has.
    await checkSyntax(old.source);
    throw new RiffloopError(
      `Cannot patch ${old.shown}: the result would not be a valid script, so nothing was written. ` +
        error.message,
    );
  }
}

/** The first line of `old` that `result` alters, other than in the symbols named in `edited`. */
export function disturbedLine(
  old: LoopScript,
  result: LoopScript,
  edited: string[],
): number | undefined {
  const headOf = ({ source, markers }: LoopScript) => source.slice(0, markers["KEY OBJECTIVE"].to);
  const engineOf = ({ source, markers }: LoopScript) => source.slice(markers.SETUP.from);
  if (headOf(old) !== headOf(result)) return 1;
  if (engineOf(old) !== engineOf(result)) return old.markers.SETUP.start;
  const others = (script: LoopScript) =>
    script.statementsIn("KEY OBJECTIVE", "VERIFY OBJECTIVE")
      .filter(({ name = "" }) => !edited.includes(name));
  const [was, is] = [others(old), others(result)];
  const altered = was.find((it, index) =>
    !is[index] || old.textOf(it) !== result.textOf(is[index])
  );
  return altered?.start ?? (is.length > was.length ? old.markers.SETUP.start : undefined);
}
