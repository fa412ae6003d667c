import { basename, dirname, join } from "node:path";
import { namesIn } from "../../files/exists.ts";
import { ignoredIn, type Repository } from "../../files/git.ts";
import { OUTPUT } from "../../loop_script/paths.ts";
import { decidesTests, isInTests, mayHoldTests } from "../audit/ecosystems.ts";
import { isLog, type Tree } from "../watch/tree.ts";

/** The files of a project that a baseline covers. */
export interface ProjectFiles {
  paths: string[];
  /** Those among them that git ignores, which may hold secrets. */
  ignored: Set<string>;
}

/**
 * Every file but logs and what git ignores. Tests and their set-up are listed even so, and so is
 * output/, where the work may go. Outside git, hidden folders count as ignored.
 */
export async function projectFiles(tree: Tree, repository?: Repository): Promise<ProjectFiles> {
  const ignored = repository ? await ignoredIn(tree.dir) : new Set<string>();
  const printedTo = tree.printedTo();
  const skip = (path: string, isFolder: boolean): boolean => {
    if (isLog(path) || printedTo.includes(path)) return true;
    const isIgnored = ignored.has(path) || (path.includes("/") && ignored.has(dirname(path))) ||
      (isFolder && !repository && basename(path).startsWith("."));
    if (!isIgnored) return false;
    ignored.add(path);
    return !(isFolder ? mayHoldTests(path) : decidesTests(path));
  };
  ignored.delete(OUTPUT);
  const inside = tree.filesUnder(".", { skip, follow: (link) => isInTests(`${link}/`) });
  const above = setUpAbove(tree.dir, repository?.prefix ?? "");
  return { paths: [...inside, ...above], ignored: ignored.union(new Set(above)) };
}

/** In a repository's subfolder, a runner also reads its set-up from the folders above. */
function setUpAbove(dir: string, prefix: string): string[] {
  return prefix.split("/").slice(1).map((_, index) => "../".repeat(index + 1))
    .flatMap((up) => namesIn(join(dir, up)).map((name) => up + name))
    .filter(decidesTests);
}
