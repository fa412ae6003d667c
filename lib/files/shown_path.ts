import { relative, resolve } from "node:path";

/** A path as a message should give it: relative to the current folder when it is inside it. */
export function shownPath(path: string): string {
  const near = relative(Deno.cwd(), path);
  return near.startsWith("..") ? resolve(path) : near || ".";
}
