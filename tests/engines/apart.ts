// Runs riffloop's code in a process of its own, so that a test can give it a cleared environment.
import { join } from "node:path";
import { RIFFLOOP, start } from "../support/run.ts";
import { ROOT } from "../support/scratch.ts";

/** Starts a script that prints, as JSON, what `job` returned or threw. See apart_main.ts. */
export async function startApart(job, { cwd, env }) {
  const script = [...RIFFLOOP.slice(0, -1), join(ROOT, "tests/engines/apart_main.ts")];
  const started = start(script, { cwd, stdin: "piped" });
  await new Blob([JSON.stringify({ ...job, env })]).stream().pipeTo(started.child.stdin);
  return started;
}

/** The reply to one call, or its failure's `kind` and `message`. */
export async function askApart(job, options) {
  const { stdout, stderr } = await (await startApart(job, options)).done;
  if (!stdout) throw new Error(stderr);
  return JSON.parse(stdout);
}
