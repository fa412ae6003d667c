// Whose turn it is. Each list is in order of preference, and a later agent stands in for an earlier.
import type { Worker } from "../../engines/adapter.ts";
import type { Clock } from "../../process/clock.ts";
import { FIX_CHECK, isPlanning } from "../run/events.ts";

const LONGEST_PAUSE = 512;

/** The seconds to wait after so many failures in a row. */
export function pauseAfter(failuresInARow: number): number {
  return Math.min(2 ** failuresInARow, LONGEST_PAUSE);
}

/** A wait for the first agent to be back, with the words in which its service turned it away. */
export interface Wait {
  seconds: number;
  agent: string;
  said: string;
}

/** The phase to give when asking for a reviewer. It is not "review", which may be a post phase. */
export const REVIEWING = "the review";

/** An agent, or an engine that only reviews. */
export interface Callee {
  /** As the person named it. */
  name: string;
  model?: string;
}

/** One agent that may do a run's work. */
export interface Agent extends Callee {
  adapter: Worker;
  /** More flags for its program. */
  args: string[];
}

/** Whether an agent confines itself, in place of the run's sandbox. */
export function hasOwnSandbox({ adapter, args }: Agent): boolean {
  return adapter.hasOwnSandbox?.(args) ?? false;
}

/** The time that an agent is left alone, after its service has turned it away. */
interface Rest {
  /** How often that has happened in a row. */
  failuresInARow: number;
  /** By the run's clock. */
  ends: number;
  said: string;
}

/** By name, the agents that are resting. The runs of a queue share them. */
export type Rests = Map<string, Rest>;

/** The agents of a run. All of its lanes share them. */
export class Agents {
  readonly #builders: Agent[];
  readonly #planners: Agent[];
  readonly reviewers: Callee[];
  readonly #rests: Rests;
  /** The agents that were turned away since a call last went through. The others are asked first. */
  readonly #tried = new Set<Callee>();
  readonly #dismissed = new Set<Callee>();
  /** For each agent, how many calls in a row have failed at once. */
  readonly #falseStarts = new Map<Callee, number>();

  constructor(
    { builders, planners, reviewers, rests = new Map() }: {
      builders: Agent[];
      planners: Agent[];
      reviewers: Callee[];
      rests?: Rests;
    },
    private readonly clock: Clock,
  ) {
    [this.#builders, this.#planners, this.reviewers] = [builders, planners, reviewers];
    this.#rests = rests;
  }

  get all(): Agent[] {
    return [...new Set([...this.#builders, ...this.#planners])];
  }

  /** The files and folders from which any of them takes a project's rules. */
  get ruleFiles(): string[] {
    return this.all.flatMap(({ adapter }) => adapter.ruleFiles ?? []);
  }

  /** The lists as a person would type them. The planners' is empty unless it differs. */
  get names(): { agent: string; plan_agent: string; review: string } {
    const typed = (list: Callee[]): string => list.map(({ name }) => name).join(",");
    const [agent, planners] = [typed(this.#builders), typed(this.#planners)];
    return { agent, plan_agent: planners === agent ? "" : planners, review: typed(this.reviewers) };
  }

  /** An agent that can take a call of this phase with no wait. */
  free(phase: string): Callee | undefined {
    return this.#listFor(phase).find((it) => !this.#tried.has(it) && this.secondsLeft(it) === 0);
  }

  /** The agent for the next call: one that is free, or else the first to be back. */
  next(phase: typeof REVIEWING): Callee;
  next(phase: string): Agent;
  next(phase: string): Callee {
    const ends = (agent: Callee): number => this.#rests.get(agent.name)?.ends ?? 0;
    return this.free(phase) ?? this.#listFor(phase).toSorted((a, b) => ends(a) - ends(b))[0]!;
  }

  /** Undefined if an agent is free. Once the wait has been made, each may be asked again. */
  takeWait(phase: string): Wait | undefined {
    if (this.free(phase)) return undefined;
    const agent = this.next(phase);
    this.#tried.clear();
    // It is never nothing, so that agents which are slow to fail cannot take turns for ever.
    const seconds = Math.max(this.secondsLeft(agent), 1);
    return { seconds, agent: agent.name, said: this.#rests.get(agent.name)?.said ?? "" };
  }

  /** What is left of an agent's rest. */
  secondsLeft(agent: Callee): number {
    return Math.ceil(
      Math.max((this.#rests.get(agent.name)?.ends ?? 0) - this.clock.now(), 0) / 1000,
    );
  }

  /** Leaves an agent alone until its limit is reset or, if that is not known, for a while. */
  rest(agent: Callee, { said, resetsAt = 0 }: { said: string; resetsAt?: number }): void {
    const failuresInARow = (this.#rests.get(agent.name)?.failuresInARow ?? 0) + 1;
    const untilReset = Math.ceil(resetsAt - Date.now() / 1000);
    const seconds = untilReset > 0 ? untilReset : pauseAfter(failuresInARow);
    this.#rests.set(agent.name, { failuresInARow, said, ends: this.clock.now() + seconds * 1000 });
    this.#tried.add(agent);
  }

  /** A call of this agent went through. */
  recover(agent: Callee): void {
    this.#rests.delete(agent.name);
    this.#tried.clear();
  }

  /** Notes whether a call failed at once, and returns how many in a row have. */
  countFalseStarts(agent: Callee, isOne: boolean): number {
    const count = isOne ? (this.#falseStarts.get(agent) ?? 0) + 1 : 0;
    this.#falseStarts.set(agent, count);
    return count;
  }

  /** Calls an agent no more, if another is left for this phase. Returns whether that is so. */
  dismiss(agent: Callee, phase: string): boolean {
    const isSpare = this.#listFor(phase).some((it) => it !== agent && !this.#dismissed.has(it));
    if (isSpare) this.#dismissed.add(agent);
    return isSpare;
  }

  /** If all of a list were dismissed in another phase, they are tried again in this one. */
  #listFor(phase: string): Callee[] {
    const workers = isPlanning(phase) || phase === FIX_CHECK ? this.#planners : this.#builders;
    const list = phase === REVIEWING ? this.reviewers : workers;
    const left = list.filter((agent) => !this.#dismissed.has(agent));
    return left.length > 0 ? left : list;
  }
}
