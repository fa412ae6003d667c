import { join } from "node:path";
import { sessionNames } from "../session/find_session.ts";
import type { SessionStatus } from "../session/session_state.ts";
import { playSession } from "./play_session.ts";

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
      const { state } = await playSession(join(dir, session), { dir, reach: "read" });
      const { kind, status, usage: { calls, costUsd } } = state;
      summaries.push({ session, kind, status, calls, costUsd });
    } catch (cause) {
      const error = (cause as Error).message;
      summaries.push({ session, kind: null, status: "broken", calls: 0, costUsd: null, error });
    }
  }
  return summaries;
}
