import type { BuiltInContext } from "../session/built_in_flow.ts";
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
  const wanted = participantsOf(context.settings.engines).map((participant) => {
    const saved = called.find(({ engine }) => engine === participant.engine);
    return { ...participant, name: saved?.name ?? participant.name };
  });
  const isWanted = (name: string): boolean =>
    wanted.some((participant) => participant.name === name);
  const replacing = called.some(({ name, answered }) => !answered && !isWanted(name));
  const open = !isFinished || (!past && (context.retrying || replacing));

  const alreadyIn = [...known, ...called.map(({ name }) => name)];
  const named = wanted.filter(({ name }) => open || alreadyIn.includes(name));
  const departed = called.filter(({ name, answered }) => answered && !isWanted(name));
  return [...named, ...departed.map(({ name, engine }) => ({ name, engine }))];
}
