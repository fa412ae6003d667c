// Which files a failure is down to, going by what the checks printed.
import { isInTests, isNamedAsTest, testsIn } from "../../ecosystems/ecosystems.ts";
import { mentions } from "../../ecosystems/test_edits.ts";
import { namedIn } from "../../ecosystems/test_set_up.ts";
import { failuresIn } from "../../text/excerpt.ts";
import type { Verdict } from "../workspace/checks.ts";
import type { Sides } from "./sides.ts";

/** The lines of a verdict that tell of a failure. */
export function failuresOf({ output, reason }: Verdict): string {
  return failuresIn(`${output}\n${reason}`, 100_000);
}

/** The baseline's files whose tests some `failures` are about: by their paths, or else by the tests' names. */
export function failingFiles({ comparison, testChanges }: Sides, failures: string): string[] {
  const { paths, textOf } = comparison;
  const changed = new Set(testChanges.map(({ edit }) => edit.path));
  const candidates = paths.filter((path) => isInTests(path) || changed.has(path));
  const testsOf = (path: string): { name: string }[] => testsIn(path, textOf(path) ?? "");
  const named = namedIn(failures, candidates)
    .filter((path) => isNamedAsTest(path) || testsOf(path).length > 0);
  if (named.length > 0 || !failures) return named;
  return candidates.filter((path) => testsOf(path).some(({ name }) => mentions(failures, name)));
}

/** Whether what failed at the baseline may be a linter or a search, to which a test is code like any other. */
export function mayFaultCode({ setUp, comparison: { gate: start } }: Sides): boolean {
  return setUp.readsCode() && !start.tests?.failed;
}
