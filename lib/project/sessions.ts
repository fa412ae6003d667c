import { basename, join, relative, resolve } from "node:path";
import { InputError } from "../errors.ts";
import { validate } from "../files/validate.ts";
import type { Consent } from "../interview/interview.ts";
import type { Flow } from "../session/flow.ts";
import { createSession } from "../session/folder/create_session.ts";
import { sessionNames } from "../session/folder/find_session.ts";
import { SessionFiles } from "../session/folder/session_files.ts";
import { readSessionMd } from "../session/folder/session_md.ts";
import type { StartOptions } from "../session/options.ts";
import { play, type Played, savedSession } from "../session/play.ts";
import { CallLog } from "../session/replies/call_log.ts";
import { readReport } from "../session/report.ts";
import { fromProject, type SessionStatus } from "../session/session_state.ts";
import type { Tool } from "../session/tool.ts";
import type { PlayOptions } from "../session/tool_context.ts";
import { didYouMean } from "../text/did_you_mean.ts";

/** Makes a session for a script's own flow, and returns its folder. */
export function createOwnSession<Settings>(
  { kind, settings: schema }: Flow<Settings>,
  { settings, dir = ".", name }: StartOptions & { settings: Settings },
): string {
  if (!/^[a-z][a-z0-9-]{0,39}$/.test(kind) || Object.hasOwn(TOOLS, kind)) {
    throw new InputError(
      `Cannot start a flow of kind "${kind}": use lower-case letters, digits and dashes, ` +
        `and none of ${Object.keys(TOOLS).join(", ")}`,
    );
  }
  if (schema) validate(settings, { schema, action: `start ${kind}` });
  const title = Object.values(settings ?? {}).find((value) => typeof value === "string") ?? "";
  return createSession(resolve(dir), { kind, custom: true, title: String(title), name, settings });
}

/** One line of `riffloop list`. A session that cannot be read is `broken`, and has an `error`. */
export interface SessionSummary {
  session: string;
  kind: string | null;
  status: SessionStatus | "broken";
  calls: number;
  costUsd: number | null;
  error?: string;
}

/** Every session of the project in `dir`, by name. It changes nothing and calls no engine. */
export async function listSessions(dir: string): Promise<SessionSummary[]> {
  const summaries: SessionSummary[] = [];
  for (const name of sessionNames(dir)) {
    const session = join("sessions", name);
    try {
      const { state } = await playSession(join(dir, session), { dir, runMode: "read" });
      const { kind, status, usage: { calls, costUsd } } = state;
      summaries.push({ session, kind, status, calls, costUsd });
    } catch (cause) {
      const error = (cause as Error).message;
      summaries.push({ session, kind: null, status: "broken", calls: 0, costUsd: null, error });
    }
  }
  return summaries;
}

/** riffloop's own flows. Each is loaded only when a session of its kind is met. */
export const TOOLS: Record<string, (consent: Consent) => Promise<Tool>> = {
  rally: async () => (await import("../rally/rally_flow.ts")).rallyFlow,
  riff: async () => (await import("../riff/riff_flow.ts")).riffFlow,
  interview: async (consent) =>
    (await import("../interview/interview_flow.ts")).interviewFlow(consent),
};

/** Plays the session in `folder` with the flow for its kind: a script's own, or a built-in one. */
export async function playSession(
  folder: string,
  options: PlayOptions & Consent & { flow?: Tool },
): Promise<Played> {
  const { kind, custom } = readSessionMd(folder);
  const flow = options.flow ?? (Object.hasOwn(TOOLS, kind) && await TOOLS[kind]!(options));
  if (flow) return await play(savedSession(folder, flow), options);

  const files = new SessionFiles(folder, false);
  if (!custom) {
    const kinds = Object.keys(TOOLS);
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
  const { report, markdown, status: last } = readReport(files);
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
