// An instant agent, so that all of the time is the loop's own. riffloop runs as it is installed.
import { dirname } from "node:path";
import { commitAll, needs, project } from "../loop/project.ts";
import { run } from "../support/run.ts";
import { ROOT, scratch } from "../support/scratch.ts";
import { medians, ratio } from "./measure.ts";

const RALPHY = "ralphy-cli@4.7.2";

// Both tools call this as `claude`. It starts no other program for a task, and only loop.sh sets LOOP_PHASE.
const CLAUDE = `#!/bin/bash
if [ "$LOOP_PHASE" = plan ]; then cp "$HOME/plan.json" output/plan.json
else
  read -r n <"$HOME/count"; n=$((n + 1)); echo $n >"$HOME/count"; echo done >$n.txt
  if [ -n "$LOOP_PHASE" ]; then
    read -r -d "" plan <output/plan.json; echo "\${plan/false/true}" >output/plan.json
    echo $n >>output/progress.txt
  fi
fi
echo '{"type":"result","is_error":false,"result":"Done.","usage":{"input_tokens":1,"output_tokens":1}}'
`;

async function output(command, options) {
  const { code, stdout, stderr } = await run(command, options);
  if (code !== 0) throw new Error(`Cannot run ${command.join(" ")}: ${stderr}`);
  return stdout.trim();
}

/** Milliseconds for `command` to finish `count` tasks in a new git repository. */
async function timeTasks(command, { count, path, cache }) {
  const numbers = Array.from({ length: count }, (_, index) => index + 1);
  const tasks = numbers.map((n) =>
    JSON.stringify({ id: `T-${n}`, title: `Write ${n}`, targetFile: `${n}.txt`, passes: false })
  );
  const files = {
    "PRD.md": numbers.map((n) => `- [ ] Write ${n}\n`).join(""),
    ".gitignore": "output/\n",
  };
  using loop = project({ objective: needs(`${count}.txt`), files });
  await commitAll(loop);
  loop.home.write("bin/claude", CLAUDE);
  loop.home.write("count", "0");
  loop.home.write("plan.json", `{"tasks": [\n${tasks.join(",\n")}\n]}\n`);
  const env = {
    DENO_DIR: cache,
    HOME: loop.home.dir,
    PATH: `${loop.home.path("bin")}:${path}:/usr/bin:/bin`,
  };
  const started = performance.now();
  await output(command, { cwd: loop.dir, clearEnv: true, env });
  const elapsed = performance.now() - started;
  if (loop.home.read("count") !== `${count}\n`) {
    throw new Error(`Cannot time ${command[0]}: it did not do the ${count} tasks`);
  }
  return elapsed;
}

export default async function () {
  using root = scratch();
  await output([Deno.execPath(), "task", "install"], {
    cwd: ROOT,
    env: { DENO_INSTALL_ROOT: root.dir },
  });
  const ralphy = await output(
    ["npm", "exec", "--yes", "--ignore-scripts", `--package=${RALPHY}`, "-c", "command -v ralphy"],
  );
  const path = `${root.path("bin")}:${dirname(await output(["node", "-p", "process.execPath"]))}`;
  // Deno keeps compiled code there, as it does in a real home after the first run.
  const cache = root.path("cache");
  const loop = (count) => () =>
    timeTasks(["/bin/bash", "loop.sh", "claude", "0"], { count, path, cache });
  const ten = await medians([
    loop(10),
    () => timeTasks([ralphy, "--fast", "--no-commit"], { count: 10, path, cache }),
  ], { selfTimed: true });
  const many = await medians([loop(500), loop(50)], { selfTimed: true, rounds: 5 });
  return [
    ratio(`loop.sh, ten tasks and both gates, against ${RALPHY} with no gates`, ten, 2),
    ratio("loop.sh, 500 tasks against 50", many, 12),
  ];
}
