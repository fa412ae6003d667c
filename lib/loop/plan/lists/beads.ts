// beads keeps an issue on each line, and gives each dependency a type.
import { isMapping, tidyKeys } from "../../../files/fields.ts";

const BLOCKS = /^(blocks|conditional-blocks|waits-for)$/i;
const PARENT = /^parent-child$/i;
/** Parents are followed no further than this, which also ends a circle of them. */
const MOST_ANCESTORS = 10;

/** JSON Lines as a JSON array in which every line keeps its number. beads' memories are no issues. */
export function linesAsArray(text: string): string {
  const lines = text.split("\n").map((line) =>
    line.trim() && !/[{,] ?"_type": ?"memory"/.test(line) ? `${line},` : ""
  );
  return `[${lines.join("\n").trimEnd().slice(0, -1)}]`;
}

/**
 * Turns typed dependencies into ids. An issue waits for the issues in the file that block it or a
 * parent of it, for a parent that is deferred, and for its own children. Other items stay as they are.
 */
export function withPlainDependencies(items: unknown[]): unknown[] {
  const issues = items.map((it) => Object(tidyKeys(it, ["id", "status", "dependencies"])));
  const links = issues.flatMap(({ id, dependencies }) =>
    [dependencies].flat().map((it) => Object(tidyKeys(it, ["depends_on_id", "type"])))
      .map(({ depends_on_id: to, type = "blocks" }) => ({ from: id, to, type: `${type}`.trim() }))
  ).filter(({ to }) => to);
  if (links.length === 0) return items;

  const statuses = new Map(issues.map(({ id, status }) => [id, status]));
  const ofType = (pattern: RegExp) =>
    links.filter(({ to, type }) => statuses.has(to) && pattern.test(type));
  const blockers = Map.groupBy(ofType(BLOCKS), ({ from }) => from);
  const children = Map.groupBy(ofType(PARENT), ({ to }) => to);
  const parents = new Map(ofType(PARENT).map(({ from, to }) => [from, to]));
  return issues.map((issue, index) => {
    if (!isMapping(items[index])) return items[index];
    const line = [issue.id];
    while (parents.has(line.at(-1)) && line.length <= MOST_ANCESTORS) {
      line.push(parents.get(line.at(-1)));
    }
    const awaited = [
      ...line.flatMap((id) => blockers.get(id) ?? []).map(({ to }) => to),
      ...line.slice(1).filter((id) => statuses.get(id) === "deferred"),
      ...children.get(issue.id)?.map(({ from }) => from) ?? [],
    ];
    return { ...issue, dependencies: [...new Set(awaited)] };
  });
}
