// An engine may take part several times over. Each time is a seat, with a persona of its own. Seats
// are not independent, nor are two engines that one model answers, so a report has to know of both.
import { parseEngineName } from "../engines/engine_name.ts";
import type { CallSummary } from "./replies/call_log.ts";

/** One persona for each seat that a riff can have. */
const PERSONAS = [
  "a sceptic who will have to keep the result working, and counts what that costs",
  "the person whom it is all for, who cares nothing for how it is done",
  "an outsider from another field, who has seen this problem solved another way",
  "someone who has to show a result by tomorrow",
  "someone who looks back in five years, and explains why it failed",
  "a newcomer on their first day",
  "a rival who hopes that it goes wrong",
  "a scientist who believes only what was measured",
  "a minimalist who would sooner remove than add",
  "whoever pays for it",
  "someone who answers for its safety",
  "someone with ten times the ambition",
];

/** The persona of seat 1, 2 and so on. The person's `own` are dealt out, if there are enough. */
export function personaOf(
  { seat, seats }: { seat: number; seats: number },
  own: string[] = [],
): string {
  if (seats === 1) return own.join("; ");
  const dealt = own.filter((_, index) => index % seats === seat - 1);
  return (own.length >= seats ? dealt : [...own, PERSONAS[seat - 1]]).join("; ");
}

/**
 * The model that answered a call. Where none was reported, the engine's name stands for it. A person may
 * paste each reply from another chat, so a bare `manual` is taken to be no model in particular: "".
 */
export function modelOf({ engine, model }: CallSummary, others: CallSummary[]): string {
  if (engine === "manual") return "";
  return model ?? others.find((it) => it.engine === engine && it.model)?.model ??
    parseEngineName(engine).model ?? engine;
}

/** Whether two names are of one model, as `anthropic/claude-opus-4.5` and `claude-opus-4-5-20251101` are. */
export function isOneModel(...names: string[]): boolean {
  const bare = (name: string): string =>
    name.toLowerCase().replace(/^.*\/|-\d{4}-?\d\d-?\d\d|\[\w+\]$|:latest$/g, "").replaceAll(
      ".",
      "-",
    );
  return names.length > 1 && names.every(Boolean) && new Set(names.map(bare)).size === 1;
}

/** Each model that answered for several of these, with their names. */
export function sharedModels(models: Record<string, string>): { model: string; names: string[] }[] {
  const all = Object.entries(models);
  return all.flatMap(([name, model]) => {
    const names = all.filter(([, other]) => isOneModel(model, other)).map(([name]) => name);
    return names.length > 1 && names[0] === name ? { model, names } : [];
  });
}
