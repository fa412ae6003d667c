// The public functions for sessions and runs. Each loads its tool only when it is called.
import type { InterviewRequest } from "../interview/create_interview.ts";
import type { Interview } from "../interview/interview.ts";
import type { LoopResult } from "../loop/run/events.ts";
import type { RallyRequest } from "../rally/create_rally.ts";
import type { Rally } from "../rally/rally.ts";
import type { RiffRequest } from "../riff/create_riff.ts";
import type { Move } from "../riff/dialogue/moves.ts";
import type { Riff } from "../riff/riff.ts";
import type { Flow } from "../session/flow.ts";
import type { NewSessionOptions, SessionOptions } from "../session/session_state.ts";
import type { QueueOptions } from "./queue/plan_queue.ts";
import type { QueueResult } from "./queue/run_queue.ts";
import type { RunSummary } from "./runs/list_runs.ts";
import type { ResumeOptions } from "./runs/resume_run.ts";
import { type Session, sessionAt } from "./session_handle.ts";
import type { SessionSummary } from "./sessions.ts";

/**
 * Creates a rally, in which two engines question each other. No call is made until it is run.
 *
 * @example
 * ```ts
 * import { startRally } from "@riffloop/riffloop";
 * import { equal } from "node:assert/strict";
 *
 * const request = { topic: "Retries", host: "manual", backend: "manual" };
 * const rally = await startRally(request, { dir: Deno.makeTempDirSync() });
 * equal((await rally.run()).status, "waiting");
 * ```
 */
export async function startRally(
  request: RallyRequest,
  options: NewSessionOptions = {},
): Promise<Session<Rally>> {
  const { createRally } = await import("../rally/create_rally.ts");
  return await sessionAt(await createRally(request, options), options);
}

/**
 * Creates a riff, in which several engines brainstorm at once. No call is made until it is run.
 *
 * @example
 * ```ts
 * import { type Engine, startRiff } from "@riffloop/riffloop";
 * import { match } from "node:assert/strict";
 *
 * const text = '{"ideas": [{"idea_text": "Is the build slow, or only silent?"}]}';
 * const mine: Engine = { ask: () => Promise.resolve({ text }) };
 * const riff = await startRiff(
 *   { theme: "Slow builds", engines: ["mine"], judge: "none" },
 *   { dir: Deno.makeTempDirSync(), engines: { mine } },
 * );
 * match((await riff.run()).report, /mine-expand-01/);
 * ```
 */
export async function startRiff(
  request: RiffRequest,
  options: NewSessionOptions = {},
): Promise<Session<Riff>> {
  const { createRiff } = await import("../riff/create_riff.ts");
  return await sessionAt(await createRiff(request, options), options);
}

/**
 * Creates an interview. Running it with `yes` writes its answers into loop.sh.
 *
 * @example
 * ```ts
 * import { startInterview } from "@riffloop/riffloop";
 * import { equal } from "node:assert/strict";
 *
 * const answers = { objective: "The tests pass", objective_checks: [{ command: "npm test" }] };
 * const interview = await startInterview({ answers }, { dir: Deno.makeTempDirSync() });
 * equal((await interview.run({ yes: true })).status, "done");
 * ```
 */
export async function startInterview(
  request: InterviewRequest = {},
  options: NewSessionOptions = {},
): Promise<Session<Interview>> {
  const { createInterview } = await import("../interview/create_interview.ts");
  return await sessionAt(await createInterview(request, options), options);
}

/**
 * Creates a session for a flow of your own. `settings` are saved in session.md, so they must be
 * plain data.
 *
 * @example
 * ```ts
 * import { type Flow, startFlow } from "@riffloop/riffloop";
 * import { match } from "node:assert/strict";
 *
 * const naming: Flow<{ thing: string }, string> = {
 *   kind: "naming",
 *   play: ({ ask, settings }) => ask("name", { engine: "manual", prompt: `Name ${settings.thing}` }),
 * };
 * const dir = Deno.makeTempDirSync();
 * const session = await startFlow(naming, { settings: { thing: "a cat" }, dir });
 * match((await session.run()).waiting[0]!.reply, /calls\/name.reply.md$/);
 * ```
 */
export async function startFlow<Settings, Result>(
  flow: Flow<Settings, Result>,
  options: NewSessionOptions & { settings: Settings },
): Promise<Session<Result>> {
  const { createOwnSession } = await import("./sessions.ts");
  return await sessionAt(await createOwnSession(flow, options), { ...options, flow });
}

/**
 * Opens a session by its path or its name. Unless you ask for `exact`, a unique part of its name, a
 * word of its topic or `last` will do. To advance a session of your own kind, give its `flow`.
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
  options: SessionOptions & { flow?: Flow<Settings, Result>; exact?: boolean } = {},
): Promise<Session<Result>> {
  const { findSession } = await import("../session/folder/find_session.ts");
  return await sessionAt(findSession(options.dir ?? ".", reference, options), options);
}

/**
 * The kind, topic, status and cost of every session in a project.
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
  const { listSessions } = await import("./sessions.ts");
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
  const { makeMove } = await import("../riff/dialogue/edit_dialogue.ts");
  await makeMove(folder, { move, dir });
}

/**
 * The name, state, objective, branch and cost of a project's runs, from the one that started last.
 *
 * @example
 * ```ts
 * import { listRuns } from "@riffloop/riffloop";
 * import { deepEqual } from "node:assert/strict";
 *
 * deepEqual(await listRuns({ dir: Deno.makeTempDirSync() }), []);
 * ```
 */
export async function listRuns(options: { dir?: string } = {}): Promise<RunSummary[]> {
  return await (await import("./runs/list_runs.ts")).listRuns(options.dir ?? ".");
}

/**
 * Carries on with a run, with its own copy of the script, whatever loop.sh says now. It ends and
 * throws as `runLoop` does.
 *
 * @example
 * ```ts
 * import { applyPatch, planPatch, resumeLoop, runLoop } from "@riffloop/riffloop";
 * import { equal } from "node:assert/strict";
 *
 * const dir = Deno.makeTempDirSync();
 * const file = `${dir}/loop.sh`;
 * await applyPatch(await planPatch(file, { objective: "Ship", objective_checks: [{ file: "a" }] }));
 * const env = { LOOP_AGENT: "echo '<promise>BLOCKED</promise>'" };
 * await runLoop({ file, name: "first", agent: "custom", env });
 * equal((await resumeLoop({ dir, run: "first", env })).run, "first");
 * ```
 */
export async function resumeLoop(options: ResumeOptions = {}): Promise<LoopResult> {
  const { resumption } = await import("./runs/resume_run.ts");
  return await (await import("../loop/run_loop.ts")).runLoop(await resumption(options));
}

/**
 * Has one run for each of several objectives, as `loop queue --yes` does, and says how each stands.
 * Called again, it carries on, and repeats nothing. It throws only if no run can begin.
 *
 * @example
 * ```ts
 * import { queueLoops } from "@riffloop/riffloop";
 * import { rejects } from "node:assert/strict";
 *
 * const objectives = ["Read time zones", "Refuse the 30th of February"];
 * const dir = Deno.makeTempDirSync();
 * await rejects(queueLoops({ dir, objectives, checks: ["npm test"] }), /git repository/);
 * ```
 */
export async function queueLoops(options: QueueOptions): Promise<QueueResult> {
  const queue = await (await import("./queue/plan_queue.ts")).planQueue(options);
  return await (await import("./queue/run_queue.ts")).runQueue(queue, options);
}
