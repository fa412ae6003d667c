import type { Bar, Timeline } from "../../text/document.ts";
import { counted, dollars, duration } from "../../text/phrases.ts";
import type { Entry } from "../run/record.ts";
import { isGoodNews, stepName } from "./describe_events.ts";
import { totalsOf } from "./open_record.ts";

/** An entry on a call or a check, which took time and so gets a bar. */
type LoggedStep = Extract<Entry, { log: string }>;

/** The calls and checks of a record, by lane. The time between one start and the next is left out. */
export function timelineOf(record: Entry[]): Timeline {
  const placed: { step: LoggedStep; bar: Bar }[] = [];
  let [now, origin] = [0, 0];
  for (const entry of record) {
    const clock = entry.elapsed ?? (Date.parse(entry.time) / 1000 || 0);
    if (entry.type === "start") origin = clock - now;
    // `loop undo` adds lines too, on a clock of its own.
    now = Math.max(now, clock - origin);
    if ("log" in entry) placed.push({ step: entry, bar: barOf(entry, now) });
  }
  const lanes = Map.groupBy(placed, ({ step }) => "lane" in step && step.lane || 0);
  const rows = [...lanes].sort(([a], [b]) => a - b).map(([lane, own]) => {
    const { calls, cost } = totalsOf(own.map(({ step }) => step));
    return {
      name: lane ? `Lane ${lane}` : lanes.size > 1 ? "Planning and gates" : "Calls and gates",
      note: counted(calls, "call") + (cost === null ? "" : `, ${dollars(cost)}`),
      bars: own.map(({ bar }) => bar),
    };
  });
  return { seconds: Number(now.toFixed(3)), rows };
}

function barOf(step: LoggedStep, to: number): Bar {
  const name = step.type === "baseline" ? "baseline" : stepName(step);
  const isCall = step.type === "call";
  const cost = isCall && step.cost !== null ? dollars(step.cost) : "";
  const facts = [name, isCall && step.title, step.outcome, duration(step.seconds * 1000), cost];
  return {
    from: Math.max(to - step.seconds, 0),
    to,
    label: `${isCall && step.task || name} ${cost}`.trim(),
    about: facts.filter(Boolean).join(" · "),
    kind: !isGoodNews(step) ? "failed" : isCall ? "call" : "passed",
  };
}
