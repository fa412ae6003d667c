import type { BuiltInContext } from "../session/built_in_flow.ts";
import type { CallSummary } from "../session/replies/call_log.ts";
import { modelOf } from "../session/seats.ts";
import { byEngine } from "./merge/order.ts";
import { type Participant, participantsOf, type RiffSettings } from "./settings.ts";

/** A turn in which every engine is asked. Each call's name is `prefix` and the engine's. */
interface TurnState {
  prefix: string;
  past: boolean;
  /** Whether the turn has been played to its end. */
  isFinished: boolean;
  /** Engines that took part, though no call may show it. */
  known?: string[];
}

/**
 * Who is in a turn. An engine that has replied keeps its place, and its name, whatever session.md
 * now says. One that is new there joins only a turn that is still open.
 */
export function participantsIn(
  context: BuiltInContext<RiffSettings>,
  { prefix, past, isFinished, known = [] }: TurnState,
): Participant[] {
  const called = context.calls(prefix).map((it) => ({ ...it, name: it.call.slice(prefix.length) }));
  const { engines, personas } = context.settings;
  const seats = participantsOf(engines, personas);
  const isSame = (a: Omit<Participant, "persona">, b: typeof a): boolean =>
    a.name === b.name && a.engine === b.engine;
  const renamed = new Set(called.filter((call) => !seats.some((seat) => isSame(seat, call))));
  const wanted = seats.map((seat) => {
    if (called.some((call) => isSame(seat, call))) return seat;
    const saved = renamed.values().find(({ engine }) => engine === seat.engine);
    return saved && renamed.delete(saved) ? { ...seat, name: saved.name } : seat;
  });
  const isWanted = (name: string): boolean =>
    wanted.some((participant) => participant.name === name);
  const replacing = called.some(({ name, answered }) => !answered && !isWanted(name));
  const open = !isFinished || (!past && (context.retrying || replacing));

  const alreadyIn = [...known, ...called.map(({ name }) => name)];
  const named = wanted.filter(({ name }) => open || alreadyIn.includes(name));
  const departed = called.filter(({ name, answered }) => answered && !isWanted(name));
  const persona = personas.join("; ");
  return [...named, ...departed.map(({ name, engine }) => ({ name, engine, persona }))];
}

/** The model behind each answered call that starts with `prefix`, by the rest of its name. */
export function modelsIn(calls: CallSummary[], prefix: string): Record<string, string> {
  const answered = calls.filter(({ call, answered }) => answered && call.startsWith(prefix))
    .map((it) => [it.call.slice(prefix.length), modelOf(it, calls)] as const);
  return Object.fromEntries(answered.sort(([a], [b]) => byEngine(a, b)));
}
