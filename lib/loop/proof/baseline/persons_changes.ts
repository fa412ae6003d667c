// A person's changes between two starts are not the agent's work, so they join the baseline.
import { isInTests, manifestOf } from "../../../ecosystems/ecosystems.ts";
import { TestSetUp } from "../../../ecosystems/test_set_up.ts";
import type { Change, SnapshotStore, Versions } from "../../../git/snapshot_store.ts";
import type { Baseline, Comparison, Edit } from "./baseline.ts";
import { measure, type MeasureContext } from "./measure.ts";

/** What a person has changed between two starts. `now` is the project against a baseline. */
interface PersonsChanges {
  now: Comparison;
  theirs: Change[];
  accepted: string[];
}

/** A baseline that has those changes too, and what the gate says of it. */
export async function withPersonsChanges(
  context: MeasureContext,
  last: Baseline,
  changes: PersonsChanges & { isNewGate: boolean; isForRequest?: boolean },
): Promise<Baseline> {
  const { state, workspace: { files: { snapshots } } } = context;
  const { now, theirs, accepted, isNewGate, isForRequest } = changes;
  const versions = await personsVersions(snapshots, changes);
  const baseline = await last.with({ tree: await snapshots.compose(versions, last.saved.tree) });
  const setUp = new TestSetUp(now);
  const bearsOnTests = [...accepted, ...theirs.map(({ path }) => path)]
    .some((path) => isInTests(path) || setUp.has(path));
  if (!bearsOnTests && !isNewGate && last.gate.passed && state.now.has_baseline) return baseline;

  // The person has changed the tests or the gate, or may have put a failure right. So the gate runs
  // again, without the agent's work.
  const undone = new Map((await baseline.changes()).map(({ path, was }) => [path, was]));
  const { gate, gate_output } = await measure(context, { versions: undone, isForRequest });
  return await baseline.with({ gate, gate_output: [...last.saved.gate_output, ...gate_output] });
}

/** The versions of the files that a person has changed or accepted, less any work of the agent's in them. */
async function personsVersions(
  snapshots: SnapshotStore,
  { now, theirs, accepted }: PersonsChanges,
): Promise<Versions> {
  const atExit = new Map(theirs.map(({ path, was }) => [path, was]));
  const texts = await snapshots.readTexts(atExit.values());
  const versions: Versions = new Map();
  for (const change of now.changes) {
    const [{ path, was }, left] = [change, atExit.get(change.path)];
    const isAccepted = accepted.includes(path);
    const hasAgentsWork = !isAccepted && left && left !== was && change.now;
    // A file that the agent made stays its own.
    if ((!isAccepted && left === undefined) || (hasAgentsWork && !was)) continue;
    const agents = texts.get(left ?? null) ?? "";
    const text = hasAgentsWork ? await withoutAgentsWork(now.read(change), agents) : undefined;
    // If they have rewritten the agent's own lines, the whole file is theirs.
    versions.set(path, text === undefined ? change.now : await snapshots.addText(text));
  }
  return versions;
}

async function withoutAgentsWork(
  { path, before, after, isWhole }: Edit,
  agents: string,
): Promise<string | undefined> {
  if (!isWhole) return undefined;
  // Tools lay a manifest out afresh, so its keys are compared, and not its lines.
  const undo = (was: string): string | undefined =>
    manifestOf(path)?.undo({ was, now: after }, () => true);
  if (undo(agents) === after) return undo(before);
  const { reverted } = await import("../../../text/unified_diff.ts");
  return reverted(after, { before, after: agents });
}
