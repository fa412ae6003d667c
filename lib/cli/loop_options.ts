// What the flags that several loop commands share stand for.
import { InputError } from "../errors.ts";
import type { RunChoice } from "../loop/workspace/find_run.ts";
import { checkedNumber } from "../loop_script/hooks/settings.ts";
import type { StartChoices } from "../project/start_answers.ts";
import type { Typed } from "./command.ts";

const SECONDS_IN: Record<string, number> = { h: 3600, m: 60, s: 1 };
const TIME_PART = /(\d{1,6}(?:\.\d+)?) *(?:(h)|(m)(?:in)?|(s)) */gi;

/** The choices on how a run is set up. */
export function choicesIn(typed: Typed): StartChoices {
  const { value, values, has } = typed;
  const [file, name, agent, review, setup] = ["file", "name", "agent", "review", "setup"].map(
    value,
  );
  return {
    ...{ file, name, agent, review, setup, settings: settingsIn(typed), force: has("force") },
    ...{ checks: values("check"), taskChecks: values("task-check"), protect: values("protect") },
    ...{ mayChange: values("may-change"), writable: values("writable") },
    proof: has("no-proof") ? false : undefined,
    jobs: countIn(typed, "jobs"),
  };
}

/** The settings that flags give. They hold for one start. */
export function settingsIn({ has, value }: Typed): Record<string, string> {
  const [time, budget] = [value("max-time"), value("budget")?.replace(/^\$/, "")];
  return {
    ...has("plan-only") && { LOOP_PLAN_ONLY: "1" },
    ...time && { LOOP_MAX_TIME: String(secondsIn(time)) },
    ...budget !== undefined &&
      { LOOP_BUDGET_USD: String(checkedNumber(budget, { name: "--budget", kind: "a number" })) },
  };
}

/** The value of a flag that says how many at once. */
export function countIn({ value }: Typed, flag: string): number | undefined {
  const text = value(flag);
  return text
    ? checkedNumber(text, { name: `--${flag}`, kind: "a whole number above 0" })
    : undefined;
}

function secondsIn(typed: string): number {
  const text = /^[\d.]+$/.test(typed) ? `${typed}s` : typed;
  if (text.replace(TIME_PART, "")) {
    throw new InputError(
      `Cannot start: --max-time must be a time such as 8h, 1h30m or 90s, not "${typed}".`,
    );
  }
  return [...text.matchAll(TIME_PART)]
    .reduce(
      (sum, [, count, h, m, s]) => sum + Number(count) * SECONDS_IN[(h ?? m ?? s)!.toLowerCase()]!,
      0,
    );
}

/** The run that `--run` or `--branch` picks. */
export function chosenRun({ value }: Typed): RunChoice {
  const [run, branch] = [value("run"), value("branch")];
  if (run && branch) throw new InputError("Cannot pick a run: give --run or --branch, not both.");
  return { run, branch };
}
