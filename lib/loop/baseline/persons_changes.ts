// What a person changes between runs joins the baseline. The agent's work in the same file does not.
import { manifestOf } from "../audit/ecosystems.ts";
import type { Baseline, LastRun } from "./baseline.ts";
import type { Copies } from "./copies.ts";
import type { Versions } from "./shelf.ts";

/** The files that differ from how the last run left them. After a kill, nothing can tell. */
export async function personsChanges(
  baseline: Baseline,
  { files_at_exit: atExit }: LastRun,
): Promise<string[]> {
  if (!atExit) return [];
  const changed = (await baseline.changes()).map(({ path }) => path);
  return [
    ...changed.filter((path) => !Object.hasOwn(atExit, path)),
    ...Object.keys(atExit).filter((path) => baseline.digestNow(path) !== atExit[path]),
  ];
}

/** For each of `paths` that both have changed, the version that has only the person's change. */
export async function withoutAgentsWork(
  { baseline, copies }: { baseline: Baseline; copies: Copies },
  { paths, files_at_exit: atExit }: LastRun & { paths: string[] },
): Promise<Versions> {
  const versions: Versions = new Map();
  const theirs = new Set(paths);
  for (const change of await baseline.changes()) {
    const { path, was, now } = change;
    const agents = theirs.has(path) && now && atExit?.[path];
    if (!agents) continue;
    const { before, after } = baseline.read(change);
    const text = was && await rebased(path, { before, agents: copies.textOf(agents), after });
    // If they have rewritten the agent's own lines, the whole file is theirs.
    if (text !== undefined) versions.set(path, text === null ? null : copies.add(text));
  }
  return versions;
}

async function rebased(
  path: string,
  { before, agents, after }: { before: string; agents: string; after: string },
): Promise<string | undefined> {
  // Tools lay a manifest out afresh, so its keys are compared, and not its lines.
  const undo = (was: string): string | undefined =>
    manifestOf(path)?.undo({ was, now: after }, () => true);
  if (undo(agents) === after) return undo(before);
  const { reverted } = await import("../../text/unified_diff.ts");
  return reverted(after, { before, after: agents });
}
