import type { Consent } from "../interview/interview.ts";
import type { BuiltInFlow } from "../session/built_in_flow.ts";
import type { Flow } from "../session/flow.ts";
import type { SessionOptions } from "../session/options.ts";
import type { SessionState } from "../session/session_state.ts";
import type { RunMode } from "../session/step_control.ts";

/** How to advance a session. `yes`, `force` and `cleanRecords` are for an interview. */
export interface RunOptions extends Consent {
  /** Ask failed calls again. */
  retry?: boolean;
  /** Ask stale calls again. The old replies are kept. */
  refresh?: boolean;
  /** Ends the calls in flight, which leave no record. The run rejects with the signal's reason. */
  signal?: AbortSignal;
}

/** A handle on a session's folder. It holds no state: every method starts from the files. */
export interface Session<Result = unknown> {
  /** The session's folder. */
  readonly folder: string;
  /** The project folder. */
  readonly dir: string;
  /** Where the session stands. It calls no engine and writes nothing. */
  read(): Promise<SessionState<Result>>;
  /** Makes the next call, or the next batch of calls that go together. */
  step(options?: RunOptions): Promise<SessionState<Result>>;
  /** Carries on until the session is done, has failed, or is waiting for a person. */
  run(options?: RunOptions): Promise<SessionState<Result>>;
}

/** The handle for the session in `folder`. */
export async function sessionAt<Settings, Result>(
  folder: string,
  { engines, onEvent, ...options }: SessionOptions & { flow?: Flow<Settings, Result> },
): Promise<Session<Result>> {
  const { resolve } = await import("node:path");
  const { playSession } = await import("./sessions.ts");
  const dir = resolve(options.dir ?? ".");
  const flow = options.flow as BuiltInFlow | undefined;
  const playIn =
    (runMode: RunMode) => async (run: RunOptions = {}): Promise<SessionState<Result>> => {
      const { state } = await playSession(folder, { ...run, flow, engines, onEvent, dir, runMode });
      return state as SessionState<Result>;
    };
  return { folder, dir, read: () => playIn("read")(), step: playIn("step"), run: playIn("run") };
}
