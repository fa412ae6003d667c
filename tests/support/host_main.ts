// Usage: host_main.ts SOCKET. The process behind host.ts. It ends when the tests do.
import { Buffer } from "node:buffer";
import { once } from "node:events";
import { createServer } from "node:net";
import { main } from "../../lib/cli/main.ts";
import { holdStandby } from "../../lib/process/reaper.ts";
import { skippingClock } from "./skipping_clock.ts";

const JOBS = {
  async command(args) {
    const [stdout, stderr] = [Deno.stdout, Deno.stderr].map(capture);
    const code = await main(args, { clock: skippingClock(Deno.env.get("ELAPSED")) });
    return { code, stdout: stdout(), stderr: stderr() };
  },

  async ask({ name, prompt = "Say something.", ...call }) {
    const { openClient } = await import("../../lib/engines/client.ts");
    try {
      const client = openClient(".", { clock: skippingClock(Deno.env.get("ELAPSED")) });
      await client.preflight(name, call);
      return await client.ask(name, { prompt, ...call });
    } catch ({ kind, message, output }) {
      return { kind, message, output };
    }
  },

  diagnose: async () => (await import("../../lib/project/doctor/diagnose.ts")).diagnose("."),
};

/** Keeps what is written to a stream from now on. Returns a function that gives it as text. */
function capture(stream) {
  const chunks = [];
  stream.isTerminal = () => false;
  stream.writeSync = (bytes) => (chunks.push(bytes.slice()), bytes.length);
  return () => Buffer.concat(chunks).toString();
}

async function serve(connection) {
  let request = "";
  await once(connection.setEncoding("utf8").on("data", (part) => request += part), "end");
  const { job, input, cwd, env } = JSON.parse(request);
  for (const name in Deno.env.toObject()) Deno.env.delete(name);
  for (const name in env) Deno.env.set(name, env[name]);
  Deno.chdir(cwd);
  const result = await JOBS[job](input);
  // The test is about to remove the folder.
  Deno.chdir("/");
  connection.end(JSON.stringify(result));
}

const tests = Deno.ppid;
setInterval(() => Deno.ppid === tests || Deno.exit(), 200);
// One reaper for all jobs. It ends whatever is still running when this process exits.
holdStandby();
createServer({ allowHalfOpen: true }, serve).listen(Deno.args[0], () => console.log("Listening"));
