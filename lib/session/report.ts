import { basename } from "node:path";
import { InputError } from "../errors.ts";
import {
  type Block,
  type Inline,
  type Line,
  paragraph,
  separated,
  urlOf,
} from "../text/document.ts";
import { counted, dollars, duration, shortCommit } from "../text/phrases.ts";
import { command, runLine } from "./command_line.ts";
import type { CallFailure } from "./flow.ts";
import type { Moment } from "./moment.ts";
import { sharedModels } from "./seats.ts";
import type { SessionState, SessionUsage } from "./session_state.ts";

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
export function describeFailure({ call, message }: CallFailure): Block[] {
  return [paragraph("The call ", { code: call }, " failed:"), { quote: message }];
}

/** Links to the sessions that this one was started `--from`, given as paths from this one's folder. */
export function cameFrom(from: string[] = []): Block[] {
  return from.length > 0 ? [paragraph("From ", ...linksTo(from), ".")] : [];
}

function linksTo(sessions: string[]): Inline[] {
  return separated(
    sessions.map((path) => ({ link: basename(path), to: `${urlOf(path)}/report.md` })),
  );
}

/** What a decision rests on. */
interface Provenance {
  moment?: Moment;
  /** Each engine or seat, with the model that answered for it. */
  models: Record<string, string>;
  judge?: string;
  context: string[];
  repo: boolean;
  from?: string[];
}

/** When a session's models were asked, which they were, and what they had to go on. */
export function describeProvenance(
  { moment, models, judge, context, repo, from = [] }: Provenance,
): Block[] {
  const engines = Object.entries(models)
    .map(([name, model]) =>
      [name, ""].includes(model.replace(":", "-")) ? name : `${name} (${model})`
    );
  const files = context.map((name): Inline => ({ code: name, to: `context/${urlOf(name)}` }));
  const given = [...repo ? ["the project, to read"] : [], ...files];
  const facts: Record<string, Line | undefined> = {
    Date: moment?.date,
    Commit: moment?.commit && { code: shortCommit(moment.commit) },
    Engines: engines.join(", "),
    Judge: judge,
    "They were given": given.length > 0 ? separated(given) : "nothing but your words",
    From: from.length > 0 ? linksTo(from) : undefined,
  };
  const known = Object.entries(facts).flatMap(([name, value]) => value ? [{ name, value }] : []);
  return [
    { table: [known.map(({ name }) => name), known.map(({ value }) => value)], look: "facts" },
    { list: describeSharedModels(models) },
  ];
}

/** A warning for each model that answered for several engines or seats. */
export function describeSharedModels(models: Record<string, string>): Line[] {
  return sharedModels(models).map(({ model, names }) =>
    `One model, ${model}, answered for ${names.join(" and ")}, so they are not independent.`
  );
}

/** Refuses a view of a round that has not been played. */
export function checkRound(round: number, played: number): void {
  if (round <= played) return;
  throw new InputError(`Cannot show round ${round}: the session has ${counted(played, "round")}`);
}

function describeUsage(usage: SessionUsage): string {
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
