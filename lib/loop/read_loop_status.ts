import { join } from "node:path";
import { readText } from "../files/read_text.ts";
import { z } from "../files/zod.ts";
import { runningLoop } from "../loop_script/lock.ts";
import { readRunRecord, type RecordEntry } from "./run_record.ts";

/** What some calls used. Tokens and cost are null when the agent reports none. */
export interface Usage {
  calls: number;
  seconds: number;
  tokens: number | null;
  cost: number | null;
}

/** Where a loop stands. It covers the latest run, together with the runs that it resumed. */
export interface LoopStatus {
  /** `killed` is a run that is gone and never recorded its end. */
  state: "not started" | "running" | "ended" | "killed";
  pid: number | null;
  agent: string | null;
  end: { exit: number; reason: string; detail: string } | null;
  /** The current plan. It is empty between cycles, and while the plan cannot be read. */
  tasks: { id: string; title: string; passes: boolean }[];
  /** The last gate that ran in each cycle, and its reason if it failed. */
  gates: { cycle: number; gate: string; outcome: string; reason: string }[];
  /** One entry for each task, and for each other phase, of each cycle. */
  work: ({ cycle: number; phase: string; task: string | null; title: string | null } & Usage)[];
  total: Usage;
}

type Call = Extract<RecordEntry, { type: "call" }>;

const planSchema = z.object({
  tasks: z.array(z.object({ id: z.string(), title: z.string(), passes: z.boolean() })),
});

/** Reads the state of the loop in `dir` from its files. It runs nothing and changes nothing. */
export function readLoopStatus(dir: string): LoopStatus {
  const pid = runningLoop(dir) ?? null;
  const entries = readRunRecord(dir);
  const last = entries.at(-1);
  const end = !pid && last?.type === "end" ? last : null;
  const calls = entries.filter((entry) => entry.type === "call");
  const gates = entries.filter((entry) => entry.type === "gate");
  const lastGates = new Map(gates.map((gate) => [gate.cycle, gate]));
  const work = Map.groupBy(calls, ({ cycle, phase, task }) => `${cycle} ${phase} ${task}`);
  return {
    state: pid ? "running" : end ? "ended" : last ? "killed" : "not started",
    pid,
    agent: entries.findLast((entry) => entry.type === "start")?.agent ?? null,
    end: end && { exit: end.exit, reason: end.reason, detail: end.detail },
    tasks: readTasks(dir),
    gates: [...lastGates.values()]
      .map(({ cycle, phase, outcome, reason }) => ({ cycle, gate: phase, outcome, reason })),
    work: [...work.values()].map((group) => {
      const { cycle, phase, task, title } = group[0]!;
      return { cycle, phase, task, title, ...usageOf(group) };
    }),
    total: usageOf(calls),
  };
}

/** A missing or broken plan is an ordinary state of a run, and the gate's reason explains it. */
function readTasks(dir: string): LoopStatus["tasks"] {
  try {
    return planSchema.parse(JSON.parse(readText(join(dir, "output", "plan.json")))).tasks;
  } catch {
    return [];
  }
}

function usageOf(calls: Call[]): Usage {
  return {
    calls: calls.filter(({ outcome }) => !["rate limited", "overloaded"].includes(outcome)).length,
    seconds: sum(calls.map((call) => call.seconds)) ?? 0,
    tokens: sum(calls.map(({ tokens }) => tokens && tokens.input + tokens.output)),
    cost: sum(calls.map((call) => call.cost)),
  };
}

function sum(values: (number | null)[]): number | null {
  const known = values.filter((value) => value !== null);
  return known.length ? Number(known.reduce((a, b) => a + b).toFixed(6)) : null;
}
