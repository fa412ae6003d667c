// Usage: killed_run.ts DIR N. Runs the session "s", and kills this process at its Nth chance: half
// way through a write, before a rename or a removal, or during a call. Calls go to calls.log.
import { openSession } from "../../mod.ts";
import { models } from "../support/model.ts";

const [dir, limit] = Deno.args;
const write = Deno.writeTextFileSync;
let chances = 0;

function chance(lastAct = () => {}) {
  if (++chances !== Number(limit)) return;
  lastAct();
  Deno.kill(Deno.pid, "SIGKILL");
}

Deno.writeTextFileSync = (path, text, options) => {
  if (path.includes("probe")) return write(path, text, options);
  chance(() => write(path, text.slice(0, text.length / 2), options));
  write(path, text, options);
};
for (const name of ["renameSync", "removeSync"]) {
  const original = Deno[name];
  Deno[name] = (...args) => {
    // Killed before the rename that ends a write, it would leave what a kill in the write leaves.
    if (args[0].startsWith(dir) && !args[0].endsWith("-tmp")) chance();
    original(...args);
  };
}

const { engines } = models({ a: () => chance(), b: () => chance() });
const onEvent = ({ type, call }) =>
  write(`${dir}/calls.log`, `${type} ${call}\n`, { append: true });
await (await openSession("s", { dir, engines, onEvent })).run({ yes: true, refresh: true });
