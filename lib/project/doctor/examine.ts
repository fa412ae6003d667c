import type { Adapter } from "../../engines/adapter.ts";
import { adviceFor, CallError, causeOf } from "../../engines/failure.ts";
import { EngineError, type FailureKind } from "../../errors.ts";
import { withinDeadline } from "../../process/deadline.ts";

const PROBE_SECONDS = 20;

/** The state of one engine or tool. */
export interface Finding {
  name: string;
  /** `installed` is for one whose sign-in only a paid call could check. */
  state: "ready" | "installed" | "too old" | FailureKind;
  /** False when it needs fixing. Something optional that is not installed does not. */
  ok: boolean;
  version?: string;
  /** The oldest version that is known to work. */
  minimum?: string;
  problem?: string;
  fix?: string;
}

/** Something to look at. */
export interface Dependency {
  name: string;
  adapter: Omit<Adapter, "ask">;
  model?: string;
  /** What is asked of it: to be there and work, to work if it is there, or nothing. */
  must: "work" | "work if installed" | "nothing";
}

/** Looks at one engine or tool, without asking it a question. */
export async function examine({ name, adapter, model, must }: Dependency): Promise<Finding> {
  const { oldestVersion: minimum, install } = adapter;
  let version: string | undefined;
  const probe = async (
    signal: AbortSignal,
  ): Promise<Pick<Finding, "state" | "problem" | "fix">> => {
    version = await adapter.version?.(signal);
    if (version && minimum && version.localeCompare(minimum, "en", { numeric: true }) < 0) {
      const problem = `it is older than ${minimum}, the oldest that is known to work`;
      return { state: "too old", problem, fix: `Update it with \`${install}\`.` };
    }
    await adapter.preflight?.({ model, signal });
    const signedIn = adapter.isSignedIn ? await adapter.isSignedIn(signal) : true;
    if (signedIn === false) throw new EngineError("signed out", "it has no sign-in and no API key");
    return { state: signedIn ? "ready" : "installed" };
  };
  const { state, problem, fix } = await withinDeadline(probe, { seconds: PROBE_SECONDS }).catch((
    error,
  ) => ({
    state: error instanceof EngineError ? error.kind : "failed" as const,
    problem: causeOf(error),
    fix: fixFor(error, adapter),
  }));
  const ok = !problem || must === "nothing" || (must !== "work" && state === "not installed");
  return { name, state, ok, version, minimum, problem, fix };
}

// The usual advice is about a failed call, and would send the person back to the doctor.
function fixFor(error: unknown, adapter: Dependency["adapter"]): string {
  const hasOwnFix = (error instanceof CallError && error.advice) ||
    (error instanceof EngineError && ["not installed", "signed out"].includes(error.kind));
  if (hasOwnFix) return adviceFor(error, adapter);
  return adapter.install ? `Install it again with \`${adapter.install}\`.` : "Restart it.";
}
