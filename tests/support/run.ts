import { join } from "node:path";
import { ROOT } from "./scratch.ts";

/** The command line that runs riffloop from this checkout. */
export const RIFFLOOP = [Deno.execPath(), "run", "-A", "--no-check", join(ROOT, "mod.ts")];

/** The demo's scripted agent, as a value for LOOP_AGENT. */
export const DEMO_AGENT = `'${Deno.execPath()}' run -A '${join(ROOT, "demo/agent.ts")}'`;

/** Starts a program. `done` resolves to its exit code and output. */
export function start([program, ...args], options = {}) {
  const child = new Deno.Command(program, {
    args,
    stdin: "null",
    stdout: "piped",
    stderr: "piped",
    ...options,
    env: { NO_COLOR: "1", ...options.env },
  }).spawn();
  const text = (bytes) => new TextDecoder().decode(bytes);
  const done = child.output().then(({ code, stdout, stderr }) => (
    { code, stdout: text(stdout), stderr: text(stderr) }
  ));
  return { child, done };
}

/** The real python3, since a version manager's shim needs more of the environment than tests give. */
export const PYTHON = (await run(["python3", "-c", "import sys; print(sys.executable)"])).stdout
  .trim();

/** Runs a program to its end. */
export function run(command, options = {}) {
  return start(command, options).done;
}
