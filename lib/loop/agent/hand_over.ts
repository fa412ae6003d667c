// What becomes of a call that its agent could not make: another carries on, or the run waits or ends.
import { CallError, FAILURES, reasonOf } from "../../engines/failure.ts";
import { duration } from "../../text/phrases.ts";
import { Ending } from "../run/ending.ts";
import { isCounted } from "../run/events.ts";
import type { Callee } from "./agents.ts";
import type { Reply } from "./ask_agent.ts";
import type { CallContext } from "./recorded_call.ts";

type HandOverContext = Pick<CallContext, "agents" | "allowance" | "emit" | "warn">;

interface EndedCall {
  agent: Callee;
  phase: string;
  reply: Reply;
  /** Whether it failed at once, with nothing done. */
  isFalseStart: boolean;
}

/** After this many false starts in a row, the program is taken to be broken. */
const MOST_FALSE_STARTS = 2;

/** Arranges for a call to be made again, if its agent was unable to work. Returns whether it was. */
export function handOver(run: HandOverContext, call: EndedCall): boolean {
  const { agent, phase, reply, isFalseStart } = call;
  if (!isCounted(reply.outcome)) {
    rest(run, call);
    return true;
  }
  const ending = endingFor(call);
  const isBroken = run.agents.countFalseStarts(agent, isFalseStart) >= MOST_FALSE_STARTS;
  if (!(ending || isBroken) || !run.agents.dismiss(agent, phase)) {
    if (ending) throw ending;
    run.agents.recover(agent);
    return false;
  }
  const message =
    `The run went on without ${agent.name}. Its call ended as ${reply.outcome}: ${reply.text}`;
  run.warn({ kind: "agent dismissed", message }, { atOnce: true });
  return true;
}

/** At a limit or an outage, the next agent carries on at once. The run waits only if none is free. */
function rest(
  { agents, allowance, emit }: HandOverContext,
  { agent, phase, reply }: EndedCall,
): void {
  const { error, text: said } = reply;
  agents.rest(agent, { said, resetsAt: error instanceof CallError ? error.resetsAt : undefined });
  allowance.refund();
  const next = agents.free(phase);
  if (!next) return;
  const back = duration(agents.secondsLeft(agent) * 1000);
  const message = `${next.name} carries on. ${agent.name} is ${
    reasonOf(error)
  }, and rests for ${back}.`;
  emit({ type: "notice", message });
}

/** How the run must end if this failure will not pass by itself, and no other agent is left. */
function endingFor({ agent, reply: { error, text } }: EndedCall): Ending | undefined {
  const reason = reasonOf(error);
  const { needs } = FAILURES[reason];
  if (needs === "a person") {
    const remedy = reason === "signed out" ? "Sign in" : "Add credit";
    const words = `Blocked: ${agent.name} is ${reason}. ${remedy}, then start again.`;
    return new Ending("no access", words, text);
  }
  if (needs !== "a new setting") return undefined;
  const cause = reason === "unknown model"
    ? "it has no such model. Name another in LOOP_MODEL, or as AGENT@MODEL"
    : "its command did not start";
  return new Ending("error", `Cannot run the agent: ${cause}.`, text);
}
