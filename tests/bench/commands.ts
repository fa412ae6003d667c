// Whole commands, start-up included. Loading modules is most of their own time, and on a slower machine
// it can put a riff that is run from source just over 1.2 times a bare 2 s engine.
import { cpSync } from "node:fs";
import { RIFFLOOP, run } from "../support/run.ts";
import { ROOT, scratch } from "../support/scratch.ts";
import { medians, peakMemory, ratio } from "./measure.ts";

const SLOW = `cat >/dev/null; sleep 2; echo '[{"idea_text": "An idea"}]'`;
const EXAMPLES = ["example-rally", "example-riff", "example-interview"];

const job = (command, cwd, env) => async () => {
  const { code, stdout, stderr } = await run(command, { cwd, env });
  if (code !== 0) throw new Error(`Cannot time ${command.join(" ")}: ${stderr}`);
  return stdout;
};

async function help() {
  using folder = scratch({ "empty.ts": "" });
  const empty = [Deno.execPath(), "run", "-A", "empty.ts"];
  const jobs = [[...RIFFLOOP, "--help"], empty].map((command) => job(command, folder.dir));
  return [ratio("--help, against an empty Deno script", await medians(jobs, { rounds: 61 }), 2)];
}

async function fanOut() {
  const engines = Object.fromEntries(
    [..."abc"].map((name) => [name, { command: ["sh", "-c", SLOW] }]),
  );
  using folder = scratch({ "riffloop.yaml": JSON.stringify({ engines }) });
  await job([Deno.execPath(), "task", "install"], ROOT, { DENO_INSTALL_ROOT: folder.dir })();
  const riff = (
    program,
    names,
  ) => [...program, ..."riff --theme x --judge none --engines".split(" "), names];
  const installed = [folder.path("bin/riffloop")];
  const commands = [riff(RIFFLOOP, "a,b,c"), riff(RIFFLOOP, "a"), riff(installed, "a,b,c"), [
    "sh",
    "-c",
    SLOW,
  ]];
  const times = await medians(commands.map((command) => job(command, folder.dir)), { rounds: 7 });
  return [
    ratio("a riff over three 2 s engines, against a riff over one", times.slice(0, 2), 1.2),
    ratio("the same riff, installed, against one such engine run bare", times.slice(2), 1.2),
  ];
}

function projectOf(count) {
  const folder = scratch();
  for (let n = 0; n < count; n++) {
    cpSync(`${ROOT}/sessions/${EXAMPLES[n % 3]}`, folder.path(`sessions/s${n}`), {
      recursive: true,
    });
  }
  return folder;
}

async function list() {
  using many = projectOf(1000);
  using few = projectOf(100);
  const command = [...RIFFLOOP, "list"];
  const times = await medians([job(command, many.dir), job(command, few.dir)], { rounds: 5 });
  return [
    ratio("list over 1,000 sessions, against 100", times, 10),
    await peakMemory("list over 1,000 sessions", { command, cwd: many.dir, limit: 200 }),
  ];
}

export default async function () {
  return [...await help(), ...await fanOut(), ...await list()];
}
