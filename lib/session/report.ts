import { basename } from "node:path";
import { InputError } from "../errors.ts";
import { type Block, paragraph } from "../text/document.ts";
import { counted, dollars, duration } from "../text/phrases.ts";
import { command, runLine } from "./command_line.ts";
import type { Failure } from "./flow.ts";
import type { SessionState, Usage } from "./session_state.ts";

/** What every report ends with: warnings, stale replies, and what the calls used. */
export function reportFooter(state: Omit<SessionState, "report">): Block[] {
  const totals = state.usage.calls > 0 ? [paragraph({ quiet: describeUsage(state.usage) })] : [];
  return [{ list: state.warnings }, ...describeStale(state), ...totals];
}

/** The replies that are stale, if any are, and how to have them asked again. */
export function describeStale({ stale, session }: Omit<SessionState, "report">): Block[] {
  if (stale.length === 0) return [];
  const them = stale.length > 1 ? "these replies" : "this reply";
  return [
    paragraph({ strong: "Stale:" }, ` ${stale.join(", ")}. What led to ${them} has since changed.`),
    command(runLine(session, "--refresh")),
  ];
}

/** A failed call: which one, and its cause. */
export function describeFailure({ call, message }: Failure): Block[] {
  return [paragraph("The call ", { code: call }, " failed:"), { quote: message }];
}

/** A link to the session that this one was started `--from`, given as a path from this one's folder. */
export function cameFrom(from?: string): Block[] {
  if (!from) return [];
  return [paragraph("From ", { link: basename(from), to: `${from}/report.md` }, ".")];
}

/** Refuses a view of a round that has not been played. */
export function checkRound(round: number, played: number): void {
  if (round <= played) return;
  throw new InputError(`Cannot show round ${round}: the session has ${counted(played, "round")}`);
}

function describeUsage(usage: Usage): string {
  const { calls, inputTokens, outputTokens, costUsd, milliseconds } = usage;
  const tokens = `${counted(inputTokens, "token")} in, ${outputTokens.toLocaleString("en-US")} out`;
  return [
    counted(calls, "call"),
    inputTokens + outputTokens > 0 && tokens,
    costUsd !== null && `${dollars(costUsd)} reported`,
    milliseconds > 0 &&
    `${milliseconds < 1000 ? "under 1 s" : duration(milliseconds)} of engine time`,
  ].filter(Boolean).join(" · ");
}
