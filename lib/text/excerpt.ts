import { clipped } from "./phrases.ts";
import { printable } from "./printable.ts";

const CUT = "[… clipped …]";
const FAILING =
  /^\s*(not ok\b|\d+\) )|^\S+\.go:\d+:\d+: |\b(fail(s|ed|ing|ures?)?|panic(ked)?|traceback)\b|error\b|exception\b|[✗✖✘×●]/i;
/** A test's name may have "error" or "fail" in it, so these lines are told apart first. */
const PASSING =
  /^\s*(ok\b|#|[✓✔√]|\(?pass\b|=== [A-Z]+ |--- (pass|skip))|\b(ok|passed)( +\[ *\d+%\]| \(\d+m?s\))?$/i;
/** What is shown of each failure: its line, and those that follow it. */
const FAILURE_LINES = 8;

/** Printable text of about `limit` characters at most. Of a longer one, both ends are kept. */
export function bothEnds(text: string, limit: number): string {
  const whole = text.trim();
  const half = Math.floor(limit / 2);
  const kept = whole.length > limit
    ? `${whole.slice(0, half)}\n${CUT}\n${whole.slice(-half)}`
    : whole;
  return printable(kept).toWellFormed();
}

/** Whether the middle of a text has been cut out. */
export function isClipped(text: string): boolean {
  return text.includes(CUT);
}

/** About `limit` characters of a log: both its ends, and the first failures from the part between. */
export function excerpt(log: string, limit: number): string {
  const whole = log.trim();
  if (whole.length <= limit) return bothEnds(whole, limit);
  const quarter = Math.floor(limit / 4);
  // The middle starts and ends on whole lines, so that a failure is never cut in two.
  const middle = whole.slice(whole.lastIndexOf("\n", quarter) + 1, -quarter);
  const failures = failuresIn(middle, 2 * quarter);
  if (!failures) return bothEnds(whole, limit);
  const parts = [whole.slice(0, quarter), failures, whole.slice(-quarter)];
  return printable(parts.join(`\n${CUT}\n`)).toWellFormed();
}

/** The lines of a log that tell of a failure, up to about `limit` characters. */
export function failuresIn(log: string, limit: number): string {
  let [kept, toKeep, heading] = ["", 0, ""];
  for (const [raw] of log.matchAll(/.+/g)) {
    const line = printable(clipped(raw, 300));
    // In TAP, a test's name stands above its results.
    if (line.startsWith("# ")) heading = `${line}\n`;
    if (PASSING.test(line)) toKeep = 0;
    else if (FAILING.test(line)) toKeep = FAILURE_LINES;
    if (toKeep-- <= 0) continue;
    const text = `${line.startsWith("not ok") ? heading : ""}${line}\n`;
    if (kept.length + text.length > limit) break;
    kept += text;
  }
  return kept.trimEnd();
}
