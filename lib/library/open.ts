import type { SessionSummary } from "../project/list_sessions.ts";
import type { Move } from "../riff/moves.ts";
import type { Flow } from "../session/flow.ts";
import type { SessionOptions } from "../session/options.ts";
import { type Session, sessionAt } from "./session.ts";

/**
 * Opens a session by its path, its name, or a unique part of its name. To advance a session of
 * your own kind, give its `flow`.
 *
 * @example
 * ```ts
 * import { openSession, startInterview } from "@riffloop/riffloop";
 * import { equal } from "node:assert/strict";
 *
 * const dir = Deno.makeTempDirSync();
 * await startInterview({}, { dir, name: "release-notes" });
 * const session = await openSession("release", { dir });
 * equal((await session.read()).status, "waiting");
 * ```
 */
export async function openSession<Result = unknown, Settings = unknown>(
  reference: string,
  options: SessionOptions & { flow?: Flow<Settings, Result> } = {},
): Promise<Session<Result>> {
  const { findSession } = await import("../session/find_session.ts");
  return await sessionAt(findSession(options.dir ?? ".", reference), options);
}

/**
 * The kind, status and cost of every session in a project.
 *
 * @example
 * ```ts
 * import { listSessions, startInterview } from "@riffloop/riffloop";
 * import { equal } from "node:assert/strict";
 *
 * const dir = Deno.makeTempDirSync();
 * await startInterview({}, { dir });
 * equal((await listSessions({ dir }))[0]?.kind, "interview");
 * ```
 */
export async function listSessions(options: { dir?: string } = {}): Promise<SessionSummary[]> {
  const { listSessions } = await import("../project/list_sessions.ts");
  return await listSessions(options.dir ?? ".");
}

/**
 * Adds a move to a riff's dialogue. The session's next run plays the turn that it calls for.
 *
 * @example
 * ```ts
 * import { addRiffMove, startRiff } from "@riffloop/riffloop";
 * import { match } from "node:assert/strict";
 *
 * const text = '{"ideas": [{"idea_text": "Is the build slow, or only silent?"}]}';
 * const riff = await startRiff(
 *   { theme: "Slow builds", engines: ["mine"], judge: "none" },
 *   { dir: Deno.makeTempDirSync(), engines: { mine: { ask: () => Promise.resolve({ text }) } } },
 * );
 * await riff.run();
 * await addRiffMove(riff, { pick: ["mine-expand-01"] });
 * match((await riff.run()).report, /You picked/);
 * ```
 */
export async function addRiffMove({ folder, dir }: Session, move: Move): Promise<void> {
  const { makeMove } = await import("../riff/make_move.ts");
  await makeMove(folder, { move, dir });
}
