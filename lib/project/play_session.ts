import { basename, relative } from "node:path";
import { InputError } from "../errors.ts";
import type { Consent } from "../interview/interview.ts";
import { CallLog } from "../session/call_log.ts";
import { play, type Played } from "../session/play.ts";
import { readReport } from "../session/report_file.ts";
import { savedSession } from "../session/saved_session.ts";
import { SessionFiles } from "../session/session_files.ts";
import { readSessionMd } from "../session/session_md.ts";
import { fromProject } from "../session/session_state.ts";
import type { Tool } from "../session/tool.ts";
import type { PlayOptions } from "../session/tool_context.ts";
import { didYouMean } from "../text/did_you_mean.ts";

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
  if (options.reach === "read") return asLastRun(files, { kind, folder, ...options });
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
