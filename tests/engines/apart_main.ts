import { diagnose } from "../../lib/project/doctor/diagnose.ts";
import { openClient } from "../../lib/engines/client.ts";

const job = await new Response(Deno.stdin.readable).json();
const { env, doctor, name, prompt = "Say something.", ...call } = job;

// Deno needed the real environment to find its packages. Nothing from here on sees it.
for (const name in Deno.env.toObject()) Deno.env.delete(name);
for (const name in env) Deno.env.set(name, env[name]);

async function ask() {
  const client = openClient(".");
  await client.preflight(name, call);
  return await client.ask(name, { prompt, ...call });
}

const outcome = await (doctor ? diagnose(".") : ask())
  .catch(({ kind, message, output }) => ({ kind, message, output }));
console.log(JSON.stringify(outcome));
