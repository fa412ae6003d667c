import type { Consent } from "../interview/interview.ts";
import type { BuiltInFlow } from "../session/built_in_flow.ts";
import type { Flow } from "../session/flow.ts";
import type { NewSessionOptions, SessionState } from "../session/session_state.ts";
import type { RunMode } from "../session/step_control.ts";

/** How to advance a session. `yes`, `force` and `cleanRecords` are for an interview. */
export interface RunOptions extends Consent {
  /** Ask failed calls again. It is the default the first time that you advance a failed session got by `reuse`. */
  retry?: boolean;
  /** Ask stale calls again. The old replies are kept. */
  refresh?: boolean;
  /** Ends the calls in flight, which leave no record. The run rejects with the signal's reason. */
  signal?: AbortSignal;
}

/** A handle on a session's folder. Every method starts from the files. */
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
  { engines, onEvent, reuse, ...options }: NewSessionOptions & { flow?: Flow<Settings, Result> },
): Promise<Session<Result>> {
  const { resolve } = await import("node:path");
  const { playSession } = await import("./sessions.ts");
  const dir = resolve(options.dir ?? ".");
  const flow = options.flow as BuiltInFlow | undefined;
  const play = async (runMode: RunMode, run: RunOptions = {}): Promise<SessionState<Result>> => {
    const { state } = await playSession(folder, { ...run, flow, engines, onEvent, dir, runMode });
    return state as SessionState<Result>;
  };
  // A script that reuses a failed session means to get past the failure, so it retries at first.
  let isFirst = reuse;
  const advance = async (runMode: RunMode, run: RunOptions = {}): Promise<SessionState<Result>> => {
    const retry = run.retry ?? (isFirst && (await play("read")).status === "failed");
    isFirst = false;
    return await play(runMode, { ...run, retry });
  };
  return {
    ...{ folder, dir, read: () => play("read") },
    step: (run) => advance("step", run),
    run: (run) => advance("run", run),
  };
}
