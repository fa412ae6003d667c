import { join } from "node:path";
import { BUNDLE_FLAGS } from "../../lib/loop_script/launcher/pointers.ts";
import { ROOT } from "./scratch.ts";

const BUNDLE = Deno.env.get("RIFFLOOP_TEST_BUNDLE");

/** The start of a command line that runs a TypeScript file. */
export const DENO_RUN = [Deno.execPath(), "run", "-A", "--no-check"];

/** The command line that runs this checkout's riffloop: as a bundle, if tests/run.ts has made one. */
export const RIFFLOOP = BUNDLE
  ? [Deno.execPath(), ...BUNDLE_FLAGS, BUNDLE]
  : [...DENO_RUN, join(ROOT, "mod.ts")];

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

/** Runs a program to its end. */
export function run(command, options = {}) {
  return start(command, options).done;
}

/** A text that all test files share, by way of the environment. The first to ask makes it. */
export async function shared(name, make) {
  const variable = `RIFFLOOP_TEST_${name}`;
  if (!Deno.env.has(variable)) Deno.env.set(variable, await make());
  return Deno.env.get(variable);
}

/** What a slow command prints, without running it again for each test file. */
export function printedOnce(name, command) {
  return shared(name, async () => (await run(command)).stdout.trim());
}

/** The system's python3, if it has one. A version manager's shim is slow, and needs its own HOME. */
export const PYTHON = await printedOnce("PYTHON", [
  "sh",
  "-c",
  "PATH=/usr/bin:$PATH python3 -c 'import sys; print(sys.executable)'",
]);
