/** The arguments of the git command whose entries `parseStatus` reads. It writes nothing. */
export const STATUS: string[] = [
  ...["--no-optional-locks", "status", "--porcelain=v2", "--branch", "--no-ahead-behind"],
  ...["--no-renames", "--untracked-files=all", "--ignored=matching", "-z"],
];

/** How a working tree stands. Paths are from its top, and a folder's ends in a slash. */
export interface GitStatus {
  /** Empty before the first commit. */
  commit: string;
  /** Empty if HEAD is detached. */
  branch: string;
  /** Each file that differs from HEAD, and whether it is untracked. */
  files: Map<string, boolean>;
  ignored: string[];
}

export function parseStatus(entries: string[]): GitStatus {
  const header = (name: string): string =>
    entries.find((entry) => entry.startsWith(`# branch.${name} `))?.split(" ")[2] ?? "";
  const files = entries.flatMap((entry): [string, boolean][] => {
    const path = /^(?:\? |1 (?:\S+ ){7}|u (?:\S+ ){9})(.*)/s.exec(entry)?.[1];
    return path ? [[path, entry.startsWith("?")]] : [];
  });
  return {
    commit: header("oid").replace("(initial)", ""),
    branch: header("head").replace("(detached)", ""),
    files: new Map(files),
    ignored: entries.filter((entry) => entry.startsWith("! ")).map((entry) => entry.slice(2)),
  };
}

/** Whether a path is one of a status's entries, or is inside one. */
export function isAmong(path: string, entries: string[]): boolean {
  return entries.some((entry) => entry.endsWith("/") ? path.startsWith(entry) : path === entry);
}
