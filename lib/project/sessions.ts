import { basename, join, relative, resolve } from "node:path";
import { InputError } from "../errors.ts";
import { validate } from "../files/validate.ts";
import type { Consent } from "../interview/interview.ts";
import type { BuiltInFlow } from "../session/built_in_flow.ts";
import type { Flow } from "../session/flow.ts";
import { createSession } from "../session/folder/create_session.ts";
import { sessionNames } from "../session/folder/find_session.ts";
import { readReportMd } from "../session/folder/report_md.ts";
import { SessionFiles } from "../session/folder/session_files.ts";
import { readSessionMd } from "../session/folder/session_md.ts";
import { changedAt, firstTextIn, topicOf } from "../session/folder/session_topic.ts";
import { play, type Played, type PlayOptions, savedSession } from "../session/play.ts";
import { CallLog } from "../session/replies/call_log.ts";
import {
  fromProject,
  type NewSessionOptions,
  type SessionStatus,
} from "../session/session_state.ts";
import { didYouMean } from "../text/did_you_mean.ts";
import { oneLine } from "../text/phrases.ts";
import { splitDiverged } from "./split_diverged.ts";

/** This list never grows: a script may already have a flow with the kind of a new built-in one. */
const RESERVED = ["rally", "riff", "interview"];

/** Makes a session for a script's own flow, and returns its folder. */
export function createOwnSession<Settings>(
  { kind, settings: schema }: Flow<Settings>,
  { settings, dir = ".", ...options }: NewSessionOptions & { settings: Settings },
): Promise<string> {
  if (!/^[a-z][a-z0-9-]{0,39}$/.test(kind) || RESERVED.includes(kind)) {
    throw new InputError(
      `Cannot start a flow of kind "${kind}": use lower-case letters, digits and dashes, ` +
        `and none of ${RESERVED.join(", ")}`,
    );
  }
  if (schema) validate(settings, { schema, action: `start ${kind}` });
  const title = firstTextIn(settings);
  return createSession({ kind, custom: true, title, settings }, { ...options, dir: resolve(dir) });
}

/** One line of `riffloop list`. A session that cannot be read is `broken`, and has an `error`. */
export interface SessionSummary {
  session: string;
  kind: string | null;
  status: SessionStatus | "broken";
  calls: number;
  costUsd: number | null;
  /** Its topic, theme or objective, or "". */
  topic: string;
  /** When its files last changed, in ISO 8601. */
  changed: string;
  error?: string;
}

/** The project's sessions by name: all, or those that hold `text`. It changes nothing. */
export async function listSessions(dir: string, text = ""): Promise<SessionSummary[]> {
  const summaries: SessionSummary[] = [];
  for (const name of sessionNames(dir)) {
    const session = join("sessions", name);
    const folder = join(dir, session);
    const { report, ...standing } = await standingOf(folder, dir);
    const topic = topicOf(folder);
    if (![name, topic, report].some((it) => searchable(it).includes(searchable(text)))) continue;
    summaries.push({ session, ...standing, topic, changed: changedAt(folder).toISOString() });
  }
  return summaries;
}

async function standingOf(
  folder: string,
  dir: string,
): Promise<Omit<SessionSummary, "session" | "topic" | "changed"> & { report: string }> {
  try {
    const { state } = await playSession(folder, { dir, runMode: "read" });
    const { kind, status, report, usage: { calls, costUsd } } = state;
    return { kind, status, calls, costUsd, report };
  } catch (cause) {
    const error = (cause as Error).message;
    return { kind: null, status: "broken", calls: 0, costUsd: null, error, report: "" };
  }
}

/** Text without its letter case, its line ends, a report's last comment or Markdown's escapes. */
function searchable(text: string): string {
  return oneLine(text.replace(/^<!-- riffloop: .*|^> ?|\\/gm, "")).normalize().toLowerCase();
}

/** riffloop's own flows. Each is loaded only when a session of its kind is met. */
export const BUILT_IN_FLOWS: Record<string, (consent: Consent) => Promise<BuiltInFlow>> = {
  rally: async () => (await import("../rally/rally_flow.ts")).rallyFlow,
  riff: async () => (await import("../riff/riff_flow.ts")).riffFlow,
  interview: async (consent) =>
    (await import("../interview/interview_flow.ts")).interviewFlow(consent),
};

/** Plays the session in `folder` with the flow for its kind: a script's own, or a built-in one. */
export async function playSession(
  folder: string,
  options: PlayOptions & Consent & { flow?: BuiltInFlow },
): Promise<Played> {
  const fork = options.runMode !== "read" && await splitDiverged(folder, options);
  // Its report names the session in each command that it suggests.
  if (fork) await playSession(fork, { ...options, runMode: "redraw" });
  const { kind, custom } = readSessionMd(folder);
  const flow = options.flow ??
    (!custom && Object.hasOwn(BUILT_IN_FLOWS, kind) && await BUILT_IN_FLOWS[kind]!(options));
  if (flow) return await play(savedSession(folder, flow), options);

  const files = new SessionFiles(folder, false);
  if (!custom) {
    const kinds = Object.keys(BUILT_IN_FLOWS);
    throw new InputError(
      `Cannot read ${files.shown("session.md")}: kind must be one of ${kinds.join(", ")}, ` +
        `not "${kind}".${didYouMean(kind, kinds)}`,
    );
  }
  if (options.runMode === "read") return asLastRun(files, { kind, folder, ...options });
  throw new InputError(
    `Cannot run ${basename(folder)}: its kind, "${kind}", is not built in. ` +
      "Run it with the script that defines that flow.",
  );
}

/** A session whose flow is in some script, as that script last left it. */
function asLastRun(
  files: SessionFiles,
  { kind, folder, dir }: { kind: string; folder: string; dir: string },
): Played {
  const log = new CallLog(files);
  const { report, markdown, status: last } = readReportMd(files);
  const session = relative(dir, folder);
  const waiting = (last === "waiting" ? log.unanswered() : [])
    .map((paths) => fromProject(paths, session));
  const status = last === "waiting" && waiting.length === 0 ? "running" : last;
  const nothing = { stale: [], failures: [], warnings: [] };
  return {
    state: { session, kind, status, waiting, ...nothing, usage: log.usage(), report },
    document: [{ markdown }],
  };
}
