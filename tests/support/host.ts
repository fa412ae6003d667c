// Starting riffloop takes far longer than most of its commands do. So a test file keeps a host: a
// process that has riffloop loaded, and calls it for one job after another. The test's own process
// would not do, as its current folder and environment are shared with other test files.
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { join } from "node:path";
import { DENO_RUN } from "./run.ts";

const idle = [];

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
  const host = idle.pop() ?? startHost();
  const result = await host.do({ job, input, cwd, env });
  idle.push(host);
  return result;
}

/** The host ends when this process does, as its input then closes. */
function startHost() {
  const [program, ...args] = [...DENO_RUN, join(import.meta.dirname, "host_main.ts")];
  const options = { args, env: { NO_COLOR: "1" }, stdin: "piped", stdout: "piped" };
  const child = new Deno.Command(program, options).spawn();
  const requests = child.stdin.getWriter();
  const replies = createInterface(Readable.fromWeb(child.stdout))[Symbol.asyncIterator]();
  return {
    async do(request) {
      await requests.write(new TextEncoder().encode(`${JSON.stringify(request)}\n`));
      const { value } = await replies.next();
      if (value) return JSON.parse(value);
      throw new Error(`The host ended in mid-job, with exit code ${(await child.status).code}.`);
    },
  };
}
