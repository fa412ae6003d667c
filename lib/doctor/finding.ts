import type { Adapter } from "../engines/adapter.ts";
import { EngineError, type FailureKind } from "../engines/engine.ts";
import { adviceFor, causeOf } from "../engines/explain_failure.ts";
import { CallError } from "../engines/failure.ts";
import { withinDeadline } from "../engines/process/deadline.ts";

const PROBE_SECONDS = 20;

/** The state of one engine or tool. */
export interface Finding {
  name: string;
  /** `installed` is for one whose sign-in only a paid call could check. */
  state: "ready" | "installed" | FailureKind;
  /** False when it needs fixing. Something optional that is not installed does not. */
  ok: boolean;
  version?: string;
  problem?: string;
  fix?: string;
}

/** Something to look at. It is `needed` if riffloop or the project's settings rely on it. */
export interface Subject {
  name: string;
  adapter: Omit<Adapter, "ask">;
  model?: string;
  needed: boolean;
}

/** Looks at one engine or tool, without asking it a question. */
export async function examine({ name, adapter, model, needed }: Subject): Promise<Finding> {
  let version: string | undefined;
  const probe = async (signal: AbortSignal): Promise<Finding["state"]> => {
    version = await adapter.version?.(signal);
    await adapter.preflight?.({ model, signal });
    const signedIn = adapter.isSignedIn ? await adapter.isSignedIn(signal) : true;
    if (signedIn === false) throw new EngineError("signed out", "it has no sign-in and no API key");
    return signedIn ? "ready" : "installed";
  };
  try {
    const state = await withinDeadline(probe, { seconds: PROBE_SECONDS });
    return { name, state, ok: true, version };
  } catch (error) {
    const state = error instanceof EngineError ? error.kind : "failed";
    const ok = state === "not installed" && !needed;
    return { name, state, ok, version, problem: causeOf(error), fix: fixFor(error, adapter) };
  }
}

// The usual advice is about a failed call, and would send the person back to the doctor.
function fixFor(error: unknown, adapter: Subject["adapter"]): string {
  const hasOwnFix = (error instanceof CallError && error.advice) ||
    (error instanceof EngineError && ["not installed", "signed out"].includes(error.kind));
  if (hasOwnFix) return adviceFor(error, adapter);
  return adapter.install ? `Install it again with \`${adapter.install}\`.` : "Restart it.";
}
