// What one call of the agent did to a working tree, told from how that stood before the call.
import { join } from "node:path";
import * as z from "../../files/zod.ts";
import { touchedAt } from "../watch/progress.ts";
import { isLog, LARGEST_READ, type Tree } from "../watch/tree.ts";
import { digestsSchema } from "./carried_files.ts";
import type { Git } from "./git.ts";
import { isAmong, type Uncommitted } from "./uncommitted.ts";

/** How a working tree stood when a call began. */
export const callSchema = z.object({
  /** The id of the call's task, or "". */
  task: z.string(),
  began: z.number(),
  commit: z.string(),
  branch: z.string(),
  /** The uncommitted files, and what git ignored. */
  digests: digestsSchema,
  ignored: z.array(z.string()),
});

export type Call = z.output<typeof callSchema>;

interface Context {
  tree: Tree;
  now: Uncommitted;
  /** When the call was over, at the latest. */
  ended: number;
  /** The files that hooks had written, and the ignored ones that earlier calls had made. */
  generated: ReadonlyMap<string, unknown>;
  madeIgnored: string[];
}

/** The uncommitted files that a call changed. */
export function changedBy(call: Call, context: Context): string[] {
  const { tree, now, ended, generated, madeIgnored } = context;
  const before = new Map(call.digests);
  const printedTo = tree.printedTo();
  return [...now.files.keys()].filter((path) => {
    const touched = touchedAt(join(tree.dir, path));
    // A log that was there already may be this run's own output.
    if (touched > ended || (before.has(path) && (isLog(path) || printedTo.includes(path)))) {
      return false;
    }
    // A new .gitignore may bring a person's secret to light, which does not make it the call's.
    if (isAmong(path, call.ignored)) return touched > call.began || isAmong(path, madeIgnored);
    return tree.digestOf(path, LARGEST_READ) !== before.get(path) ||
      (generated.has(path) && touched > call.began);
  });
}

/**
 * Undoes the commits that a call made, and keeps their changes on disk. They are unchecked, and may
 * hold carried files. A commit from after the call `ended` is a person's, so then all stay.
 */
export async function takeBackCommits(
  git: Git,
  { commit, branch, ended }: Call & { ended: number },
): Promise<void> {
  const { stdout: seconds } = await git.try(["log", "-1", "--no-show-signature", "--format=%ct"]);
  if (Number(seconds) * 1000 > ended) return;
  await git.run(
    branch
      ? ["symbolic-ref", "HEAD", `refs/heads/${branch}`]
      : ["update-ref", "--no-deref", "HEAD", commit],
  );
  await git.run(["reset", "-q", commit]);
}
