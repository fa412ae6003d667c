// Usage: killed_run.ts MODULE, which is riffloop's.
// Runs ./loop.sh's engine, and kills it outright at the first event, or the first rename of a file,
// that no earlier run has got past.
import { fingerprint } from "../../lib/text/fingerprint.ts";

const { runLoop } = await import(Deno.args[0]);

function dieOnce(...moment) {
  try {
    Deno.mkdirSync(`${Deno.env.get("HOME")}/passed-${fingerprint(moment)}`);
  } catch {
    return;
  }
  Deno.kill(Deno.pid, "SIGKILL");
}

const { renameSync } = Deno;
Deno.renameSync = (from, to) => {
  renameSync(from, to);
  // The number of a log, and the time of a start, are new at each try.
  const text = Deno.lstatSync(to).isFile && Deno.readTextFileSync(to).replace(/\d{4}-|\d{13}/g, "");
  dieOnce(to, text);
};

let cycle;
const { exit } = await runLoop({
  agent: "custom",
  onEvent(event) {
    cycle = event.cycle ?? cycle;
    dieOnce(cycle, event.type, event.phase);
  },
});
Deno.exit(exit);
