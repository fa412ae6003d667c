// The clean checkout's Python is a copy of the person's, with all of their packages. So a gate can pass
// there thanks to one that a fresh install would lack.
import { join } from "node:path";
import finder from "../../../templates/loop/unlisted_imports.py" with { type: "text" };
import { isPythonManifest } from "../../ecosystems/ecosystems.ts";
import { RiffloopError } from "../../errors.ts";
import { exists } from "../../files/exists.ts";
import { textIfAny } from "../../files/read_text.ts";
import { SET_UP_HOOK } from "../../loop_script/hook_names.ts";
import { exitCause, runProgram } from "../../process/run_program.ts";
import type { Verdict } from "../workspace/checks.ts";
import type { GateContext } from "../workspace/objective_gate.ts";
import { isWorktree } from "../workspace/workspace.ts";
import type { Baseline } from "./baseline/baseline.ts";

/** The files in which a project may ask for a package. */
const MAY_LIST = /(\.(txt|in|pip|toml|cfg|ini|ya?ml|lock)|(^|\/)(setup\.py|Pipfile))$/;

const UNLISTED = "The gate passes only thanks to packages that are on this machine, and that the " +
  "project does not list. Add them to its requirements, or do without them.";

/** The objective gate's pass, or a failure if the work imports a package that the project does not list. */
export async function failIfImportsUnlisted(
  { clean, workspace, hooks, sandbox, baseline, signal }: GateContext & { baseline: Baseline },
  pass: Verdict,
): Promise<Verdict> {
  if (!clean || !isWorktree(workspace)) return pass;
  const { top, needs } = clean;
  const pythons = needs.python.copiesIn(top).map(({ target }) => join(target, "bin/python"));
  // A project with no list at all is meant for the person's own environment.
  if (pythons.length === 0 || !needs.tree.files.some(isPythonManifest)) return pass;

  const { changes, read } = await baseline.compare();
  const edits = changes.filter(({ path }) => path.endsWith(".py")).map(read)
    .filter(({ isWhole, isIgnored }) => isWhole && !isIgnored)
    .map(({ path, before, after }) => ({ path: join(clean.branch.prefix, path), before, after }));
  if (edits.length === 0) return pass;
  const edited = new Set(edits.map(({ path }) => path));
  const tracked = await workspace.git.list(["ls-files", "-z"]);
  const input = JSON.stringify({
    edits,
    others: tracked.filter((path) => path.endsWith(".py") && !edited.has(path)),
    listed: [
      ...[needs.reachOf().code, needs.reachOf([SET_UP_HOOK]).code],
      ...tracked.filter((path) => MAY_LIST.test(path)).map((path) => textIfAny(join(top, path))),
    ].join("\n"),
  });
  for (const python of pythons.filter((it) => exists(it))) {
    const { baseEnv, owner } = hooks.shell;
    const command = [python, "-IB", "-X", "utf8", "-c", finder];
    const result = await runProgram(command, {
      input,
      cwd: top,
      baseEnv,
      owner,
      signal,
      spawn: sandbox.spawn,
    });
    if (result.code !== 0) throw new RiffloopError(`Cannot read the imports: ${exitCause(result)}`);
    const found = result.stdout.trim();
    if (found) return { ...pass, outcome: "failed", reason: `${UNLISTED}\n${found}`, output: "" };
  }
  return pass;
}
