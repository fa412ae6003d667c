import { byText } from "../../text/by_text.ts";
import type { Idea } from "../round/round_files.ts";
import { MODES } from "../terms.ts";
import { type Cluster, LABELS } from "./result.ts";

const FIRST_ENGINES = ["codex", "agy", "claude"];

/** The order of engines in a tag: codex, agy, claude, then the rest by name. */
export function byEngine(a: string, b: string): number {
  const rank = (name: string): number =>
    FIRST_ENGINES.includes(name) ? FIRST_ENGINES.indexOf(name) : FIRST_ENGINES.length;
  return rank(a) - rank(b) || byText(a, b);
}

/** Orders clusters as they are shown. Within a label, those that hold a `ranked` idea lead. */
export function inDisplayOrder(ranked: string[] = []): (a: Cluster, b: Cluster) => number {
  const label = ({ label }: Cluster): number => LABELS.findIndex((other) => other === label);
  const rank = ({ ideas }: Cluster): number => {
    const place = ranked.findIndex((it) => ideas.some(({ id }) => idKey(id) === idKey(it)));
    return place === -1 ? ranked.length : place;
  };
  return (a, b) =>
    label(a) - label(b) || rank(a) - rank(b) || MODES.indexOf(a.mode) - MODES.indexOf(b.mode) ||
    byIdea(a.ideas[0]!, b.ideas[0]!);
}

/** An id may be typed in any letter case. */
export function idKey(id: string): string {
  return id.toLowerCase();
}

/** Orders ideas by engine, then by id, with `-99` before `-100`. */
export function byIdea(a: Idea, b: Idea): number {
  const sortable = ({ id }: Idea): string =>
    id.replace(/\d+/g, (digits) => digits.padStart(6, "0"));
  return byEngine(a.engine, b.engine) || byText(sortable(a), sortable(b)) || byText(a.id, b.id);
}
