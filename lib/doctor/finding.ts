import type { Driver } from "../engines/driver.ts";
import { EngineError, type FailureKind } from "../engines/engine.ts";
import { adviceFor, causeOf } from "../engines/explain_failure.ts";
import { AdvisedError } from "../engines/failure.ts";
import { withinDeadline } from "../engines/within_deadline.ts";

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
  driver: Omit<Driver, "ask">;
  model?: string;
  needed: boolean;
}

/** Looks at one engine or tool, without asking it a question. */
export async function examine({ name, driver, model, needed }: Subject): Promise<Finding> {
  let version: string | undefined;
  const probe = async (signal: AbortSignal): Promise<Finding["state"]> => {
    version = await driver.version?.(signal);
    await driver.preflight?.({ model, signal });
    const signedIn = driver.isSignedIn ? await driver.isSignedIn(signal) : true;
    if (signedIn === false) throw new EngineError("signed out", "it has no sign-in and no API key");
    return signedIn ? "ready" : "installed";
  };
  try {
    const state = await withinDeadline(probe, { seconds: PROBE_SECONDS });
    return { name, state, ok: true, version };
  } catch (error) {
    const state = error instanceof EngineError ? error.kind : "failed";
    const ok = state === "not installed" && !needed;
    return { name, state, ok, version, problem: causeOf(error), fix: fixFor(error, driver) };
  }
}

// The usual advice is about a failed call, and would send the person back to the doctor.
function fixFor(error: unknown, driver: Subject["driver"]): string {
  const hasOwnFix = error instanceof AdvisedError ||
    (error instanceof EngineError && ["not installed", "signed out"].includes(error.kind));
  if (hasOwnFix) return adviceFor(error, driver);
  return driver.install ? `Install it again with \`${driver.install}\`.` : "Restart it.";
}
