// Runs the objective gate for a baseline.
import { decidesTests, isCode, isSnapshot } from "../../../ecosystems/ecosystems.ts";
import { namedIn } from "../../../ecosystems/test_set_up.ts";
import { statOf } from "../../../files/stat.ts";
import type { Versions } from "../../../git/snapshot_store.ts";
import { failedChecks } from "../../../loop_script/hooks/gate_checks.ts";
import { codeOf } from "../../../loop_script/hooks/gate_code.ts";
import { feedbackOf, summaryOf, type Verdict } from "../../workspace/checks.ts";
import type { ProjectFiles } from "../../workspace/files/project_files.ts";
import { type GateContext, withSite } from "../../workspace/objective_gate.ts";
import { refuseIfConfined } from "../../workspace/set_up/refusals.ts";
import { beginStep } from "../../workspace/step.ts";
import { type BaselineContext, type BaselineGate, failuresOf } from "./baseline.ts";

/** What taking a baseline needs of a run. */
export type MeasureContext = GateContext & BaselineContext;

/** Runs the gate, with any `versions` in place of the real files, and notes what it wrote. */
export async function measure(
  context: MeasureContext,
  { versions = new Map(), isForRequest }: { versions?: Versions; isForRequest?: boolean } = {},
): Promise<{ gate: BaselineGate; gate_output: string[]; verdict: Verdict }> {
  const { protectedPaths } = context;
  // A log may be written again with the same text. A file that is protected by name has to change.
  const marksOf = async (files: ProjectFiles): Promise<Map<string, unknown>> =>
    new Map((await files.list(protectedPaths.found)).paths.map((path) => [
      path,
      protectedPaths.isNamed(path)
        ? files.disk.digestOf(path)
        : statOf(`${files.dir}/${path}`)?.mtime?.getTime(),
    ]));
  const phase = isForRequest ? "request_baseline" : "baseline";
  using step = beginStep(context, phase);
  const { verdict, before, after, takeRewritten } = await withSite(
    context,
    versions,
    async (site) => {
      const [before, verdict] = [await marksOf(site.files), await site.check(step)];
      return { ...site, verdict, before, after: await marksOf(site.files) };
    },
  );
  // A formatter in the gate may rewrite code, and a runner its snapshots. Neither is then the gate's.
  const gate_output = [...new Set([...before.keys(), ...after.keys()])].filter((path) =>
    after.get(path) !== before.get(path) && !isSnapshot(path) &&
    !(before.has(path) && (isCode(path) || decidesTests(path)))
  );
  const { outcome, tests, output, reason } = verdict;
  const summary = summaryOf(verdict, step);
  if (isForRequest) {
    context.emit({ type: "check", cycle: context.state.now.cycle, phase, task: null, ...summary });
  } else {
    context.emit({ type: "baseline", ...summary });
    refuseIfConfined(verdict, "check");
    if (versions.size === 0 && /^(passed|failed)$/.test(outcome)) await takeRewritten();
    await protectedPaths.findNew();
  }
  const [code, passed] = [gateCodeOf(context), outcome === "passed"];
  const gate = {
    ...{ code, passed, tests, log: step.log },
    feedback: feedbackOf(verdict),
    failures: failuresOf(verdict),
    failed_checks: failedChecks(code, verdict),
    named: passed ? [] : namedIn(`${output}\n${reason}`, [...before.keys()].filter(isCode)),
  };
  return { gate, gate_output, verdict };
}

/** The objective gate's code, as bash prints it. */
export function gateCodeOf({ script }: MeasureContext): string {
  return codeOf(script, ["verify_objective"]);
}
