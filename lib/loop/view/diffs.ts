// The diffs of a report's page. They come from commits or, in a run that makes none, from the baseline.
import { join } from "node:path";
import { exists } from "../../files/exists.ts";
import { jsonAt } from "../../files/json.ts";
import { askGit } from "../../git/ask_git.ts";
import { ignoredAmong } from "../../git/repository.ts";
import { SnapshotStore, type Version } from "../../git/snapshot_store.ts";
import { BASELINE, SNAPSHOTS } from "../../loop_script/paths.ts";
import { OlderRun } from "../../migrate/older_run.ts";
import { clipped } from "../../text/phrases.ts";
import { unifiedDiff } from "../../text/unified_diff.ts";
import { savedBaselineSchema, whyHidden } from "../proof/baseline/baseline.ts";
import { warningsIn } from "../run/record.ts";
import type { FoundRun } from "../workspace/find_run.ts";
import type { OpenRecord } from "./open_record.ts";

/** The most lines of one file's diff, and of all diffs, that a page holds. */
const MOST_LINES = { file: 500, page: 50_000 };
const LONGEST_LINE = 500;
const PLAIN_DIFF = "--root -p --no-commit-id --no-renames --no-ext-diff --no-textconv".split(" ");

/** One file's part of a diff. */
export interface FileDiff {
  path: string;
  added: number;
  removed: number;
  /** Its hunks. */
  text: string;
  /** Why some or all of it is not shown. */
  note?: string;
}

/** Reads diffs until a page is full. */
export class Diffs {
  #room = MOST_LINES.page;

  constructor(private readonly opened: OpenRecord) {}

  /** Undefined if git no longer has the commit. */
  async ofCommit(commit: string): Promise<FileDiff[] | undefined> {
    const { branch, dir } = this.opened;
    const { code, stdout } = await askGit(branch?.repository ?? dir, [
      ...branch ? ["--git-dir=."] : [],
      ...["-c", "core.quotePath=false", "diff-tree", ...PLAIN_DIFF, "--end-of-options", commit],
    ]);
    if (code !== 0) return;
    return stdout.split(/(?<=^|\n)diff --git /).slice(1).map((part) => {
      // The first line has the path twice, as a/PATH b/PATH.
      const names = part.slice(0, part.indexOf("\n"));
      const path = names.slice(0, (names.length - 1) / 2).replace(/^("?)a\//, "$1");
      const after = /\nBinary files .* differ\n?$/.test(part) ? "\0" : "";
      const edit = { path, before: "", after, isIgnored: false, isWhole: true };
      return this.#fitted(path, part, whyHidden(edit));
    });
  }

  /** How the last run left the project, against how it was at the baseline. */
  async sinceBaseline(): Promise<FileDiff[]> {
    const edits = await editsAtExit(this.opened);
    const ignored = await ignoredAmong(this.opened.dir, edits.map(({ path }) => path));
    const warnings = warningsIn(this.opened.record);
    return edits.map(({ path, before, after }) => {
      const isWhole = before !== undefined && after !== undefined;
      const edit = {
        path,
        before: before ?? "",
        after: after ?? "",
        isWhole,
        isIgnored: ignored.has(path),
      };
      const why = whyHidden(edit) ??
        (warnings.hasAbout("holds secret", path) ? "it holds a secret" : undefined);
      return this.#fitted(path, why ? "" : unifiedDiff(path, edit), why);
    });
  }

  #fitted(path: string, diff: string, whyHidden?: string): FileDiff {
    const all = diff.trimEnd().split("\n");
    const start = all.findIndex((line) => line.startsWith("+++ "));
    const lines = start < 0 ? [] : all.slice(start + 1);
    const shown = whyHidden ? [] : lines.slice(0, Math.min(MOST_LINES.file, this.#room));
    this.#room -= shown.length;
    const count = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length;
    const rest = lines.length - shown.length;
    const cut = rest > 0 ? `${rest} more lines are not shown.` : undefined;
    return {
      path,
      added: count("+"),
      removed: count("-"),
      text: shown.map((line) => clipped(line, LONGEST_LINE)).join("\n"),
      note: whyHidden ? `Not shown: ${whyHidden}.` : cut,
    };
  }
}

/** The files that a run had changed when it ended. A text is undefined if it was not kept. */
export async function editsAtExit(
  { dir, run, repository, replacedBy, runsFolder }: FoundRun,
): Promise<ReturnType<OlderRun["editsAtExit"]>> {
  if (run instanceof OlderRun) return run.editsAtExit();
  if (!exists(dir)) return [];
  const saved = run && jsonAt(run.path(BASELINE), savedBaselineSchema);
  if (!run || !saved?.tree_at_exit) return [];
  const store = replacedBy ? join(runsFolder, replacedBy, SNAPSHOTS) : run.path(SNAPSHOTS);
  const snapshots = new SnapshotStore(dir, { store, repository });
  const changes = (await snapshots.diff(saved.tree, saved.tree_at_exit))
    .filter(({ path }) => !saved.gate_output.includes(path));
  const texts = await snapshots.readTexts(changes.flatMap(({ was, now }) => [was, now]));
  const textOf = (version: Version | null): string | undefined => version ? texts.get(version) : "";
  return changes.map(({ path, was, now }) => ({ path, before: textOf(was), after: textOf(now) }));
}
