import { ecosystemOf } from "../../ecosystems/ecosystems.ts";
import type { Versions } from "../../git/snapshot_store.ts";
import type { Edit } from "./baseline.ts";
import type { Finding, Survey } from "./findings.ts";
import { mentions, stemOf } from "./test_edits.ts";

const NOT_FOUND =
  /^.*(cannot find|no module named|not found|no such file|failed to (load|resolve)).*/gim;

/** The versions that undo some findings, less the files without which the rest could not run. */
export function undoing(findings: Finding[], { setUp, edits, start }: Survey): Versions {
  const versions: Versions = new Map(findings.flatMap(({ undo }) => [...undo]));
  const newFiles = new Set(findings.map(({ newFile }) => newFile));
  const staying = edits.filter(({ path }) => !versions.has(path));
  const missedAtStart = start.failures.match(NOT_FOUND)?.join("\n") ?? "";
  const keep = (isWanted: (edit: Edit) => unknown): void => {
    for (const edit of edits) {
      if (versions.has(edit.path) && isWanted(edit)) {
        versions.delete(edit.path);
        staying.push(edit);
      }
    }
  };
  keep(({ path }) =>
    newFiles.has(path) && (setUp.names(path) || mentions(missedAtStart, stemOf(path)))
  );
  // The list grows as it is walked, since a file that stays may need others in turn.
  for (const { before, after } of staying) {
    const isNeeded = (name: string): boolean => mentions(after, name) > mentions(before, name);
    keep(({ path, after }) =>
      newFiles.has(path)
        ? isNeeded(stemOf(path))
        : ecosystemOf(path)?.fixturesIn?.(path, after).some(isNeeded)
    );
  }
  return versions;
}
