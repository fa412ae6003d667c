// Starting riffloop takes far longer than most of its commands do. So the tests share a few hosts:
// processes that have riffloop loaded, and call it for one job after another. The tests' own process
// would not do, as it has one current folder and one environment for all the files that run at once.
import { existsSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { DENO_RUN, shared } from "./run.ts";

/** Each host has a socket here, and a lock that is held while it has a job. */
const HOSTS = await shared("HOSTS", Deno.makeTempDir);

/**
 * Runs a command line, with `env` as its whole environment, and gives its exit code and output. Its
 * loops go by the clock in skipping_clock.ts. In a string, single quotes keep words together.
 */
export function riffloop(line, place) {
  const args = Array.isArray(line)
    ? line
    : line.match(/'[^']*'|\S+/g).map((word) => word.replace(/^'(.*)'$/s, "$1"));
  return inHost("command", args, place);
}

/** The reply to one call of an engine, or its failure's `kind` and `message`. */
export const ask = (call, place) => inHost("ask", call, place);

/** What `doctor` finds. */
export const diagnose = (place) => inHost("diagnose", null, place);

async function inHost(job, input, { cwd, env }) {
  for (let number = 1;; number++) {
    using lock = Deno.openSync(join(HOSTS, `${number}.lock`), { create: true, write: true });
    if (!lock.tryLockSync(true)) continue;
    const path = join(HOSTS, `${number}`);
    if (!existsSync(path)) await startHost(path);
    const reply = await text(connect(path).end(JSON.stringify({ job, input, cwd, env })));
    if (reply) return JSON.parse(reply);
    Deno.removeSync(path);
    throw new Error("The host died in this job. Only a real process may be signalled or killed.");
  }
}

/** Resolves once it is listening. It outlives the test file that starts it. */
async function startHost(path) {
  const [program, ...args] = [...DENO_RUN, join(import.meta.dirname, "host_main.ts"), path];
  const options = { args, env: { NO_COLOR: "1" }, stdin: "null", stdout: "piped" };
  const child = new Deno.Command(program, options).spawn();
  await child.stdout.getReader().read();
  child.unref();
}
