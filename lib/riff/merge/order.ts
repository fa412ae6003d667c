import { byText } from "../../text/by_text.ts";
import type { Idea } from "../round/round_files.ts";

const FIRST_ENGINES = ["codex", "agy", "claude"];

/** The order of engines in a tag: codex, agy, claude, then the rest by name. */
export function byEngine(a: string, b: string): number {
  const rank = (name: string): number =>
    FIRST_ENGINES.includes(name) ? FIRST_ENGINES.indexOf(name) : FIRST_ENGINES.length;
  return rank(a) - rank(b) || byText(a, b);
}

/** Orders ideas by engine, then by id, with `-99` before `-100`. */
export function byIdea(a: Idea, b: Idea): number {
  const sortable = ({ id }: Idea): string =>
    id.replace(/\d+/g, (digits) => digits.padStart(6, "0"));
  return byEngine(a.engine, b.engine) || byText(sortable(a), sortable(b)) || byText(a.id, b.id);
}
