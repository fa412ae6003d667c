// Usage: killed_run.ts DIR COPIES [N]. Runs the session "s", and at each chance to be killed copies DIR
// to COPIES/1, COPIES/2 and so on. At the Nth it really is killed. The chances are half way through a
// write, before a rename or a removal, and during a call. Calls go to calls.log.
import { openSession } from "../../mod.ts";
import { models } from "../support/model.ts";

const [dir, copies, last] = Deno.args;
const write = Deno.writeTextFileSync;
let chances = 0;

function chance() {
  if (++chances === Number(last)) Deno.kill(Deno.pid, "SIGKILL");
  new Deno.Command("cp", { args: ["-Rp", dir, `${copies}/${chances}`] }).outputSync();
}

Deno.writeTextFileSync = (path, text, options) => {
  if (path.includes("probe")) return write(path, text, options);
  const half = Math.floor(text.length / 2);
  write(path, text.slice(0, half), options);
  chance();
  write(path, text.slice(half), { append: true });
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
