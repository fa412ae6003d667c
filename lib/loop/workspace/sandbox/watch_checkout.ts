// Where nothing keeps an agent out of the person's checkout, they are at least told what changed there.
import { join } from "node:path";
import { linkStatOf, stampOf } from "../../../files/stat.ts";
import type { Git } from "../../../git/git.ts";
import { fromFolder } from "../../../git/repository.ts";
import type { GitStatus } from "../../../git/status.ts";
import { isLog, isOwn } from "../files/file_tree.ts";

/** Gives a function that lists the files of a checkout which change from now on, but for those in ignored folders. */
export async function watchCheckout(checkout: Git): Promise<() => Promise<string[]>> {
  const { repository } = checkout;
  const stampAt = (path: string): string | undefined => {
    const stat = linkStatOf(join(repository.top, path));
    return stat && stampOf(stat);
  };
  const before = await checkout.status();
  const stamps = new Map(uncommittedIn(before).map((path) => [path, stampAt(path)]));
  return async () => {
    const after = await checkout.status();
    const committed = before.commit && after.commit && before.commit !== after.commit
      ? await checkout.filesBetween(before.commit, after.commit)
      : [];
    return [...new Set([...stamps.keys(), ...uncommittedIn(after), ...committed])]
      .filter((path) => !stamps.has(path) || stamps.get(path) !== stampAt(path))
      .filter((path) => !isOwn(fromFolder(repository, path)) && !isLog(path)).sort();
  };
}

function uncommittedIn({ files, ignored }: GitStatus): string[] {
  return [...files.keys(), ...ignored].filter((path) => !path.endsWith("/"));
}
