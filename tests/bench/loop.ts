// An instant agent, so that all of the time is the loop's own. riffloop runs as it is installed.
import { commitAll, needs, project } from "../loop/project.ts";
import { medians, peakMemory, ratio } from "./measure.ts";
import { installedTools, output, RALPHY } from "./tools.ts";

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

/** Milliseconds for `command` to finish `count` tasks in a new git repository. `before` more are finished. */
async function timeTasks(command, { count, before = 0, tools, env }) {
  const numbers = Array.from({ length: count }, (_, index) => index + 1);
  const tasks = numbers.map((n) =>
    JSON.stringify({ id: `T-${n}`, title: `Write ${n}`, targetFile: `${n}.txt`, passes: false })
  );
  const description = "Write the file, and check that it is there. ".repeat(3);
  for (let n = 0; n < before; n++) {
    tasks.unshift(
      JSON.stringify({ id: `B-${n}`, title: "Done", description, passes: true }, null, 2),
    );
  }
  const files = {
    "PRD.md": numbers.map((n) => `- [ ] Write ${n}\n`).join(""),
    ".gitignore": "output/\n",
  };
  using loop = project({ objective: needs(`${count}.txt`), files, isOutOfReach: true });
  await commitAll(loop);
  loop.home.write("bin/claude", CLAUDE);
  loop.home.write("count", "0");
  loop.home.write("plan.json", `{"tasks": [\n${tasks.join(",\n")}\n]}\n`);
  const started = performance.now();
  await output(command, tools.optionsFor(loop, env));
  const elapsed = performance.now() - started;
  if (loop.home.read("count") !== `${count}\n`) {
    throw new Error(`Cannot time ${command[0]}: it did not do the ${count} tasks`);
  }
  return elapsed;
}

/** A run whose check prints what `noise` does and fails, until the loop stalls. */
async function noisyRun(work, { noise, tools }) {
  using loop = project({ files: { "noise.sh": `${noise}; exit 1` } });
  loop.remove("loop.sh");
  const { env, ...options } = tools.optionsFor(loop);
  const command = [
    "riffloop",
    "loop",
    "start",
    "Be quiet",
    "--check=sh noise.sh",
    "--agent=custom",
    "--yes",
  ];
  return await peakMemory(work, {
    ...options,
    command,
    env: { ...env, LOOP_AGENT: "agent" },
    exit: 5,
    limit: 300,
  });
}

export default async function () {
  using tools = await installedTools();
  const loop = (count, before, LOOP_SANDBOX = "1") => () =>
    timeTasks(["/bin/bash", "loop.sh", "claude", "0"], {
      count,
      before,
      tools,
      env: { LOOP_SANDBOX },
    });
  const [ten, unconfined, ralphy] = await medians([
    loop(10),
    loop(10, 0, "0"),
    () => timeTasks([tools.ralphy, "--fast", "--no-commit"], { count: 10, tools }),
  ], { selfTimed: true });
  const many = await medians([loop(500), loop(50)], { selfTimed: true, rounds: 5 });
  const long = await medians([loop(5, 1995), loop(5, 195)], { selfTimed: true, rounds: 7 });
  return [
    ratio(`loop.sh, ten tasks and both gates, against ${RALPHY} with no gates`, [ten, ralphy], 2),
    ratio("the same ten tasks, confined against not", [ten, unconfined], 1.15),
    ratio("loop.sh, 500 tasks against 50", many, 12),
    ratio("loop.sh, five calls in a plan of 2,000 tasks against one of 200", long, 3),
    await noisyRun("a run whose gate prints 1 GB", {
      noise: "yes 'a line of a log' | head -c 1000000000",
      tools,
    }),
    await noisyRun("a run whose gate prints one line of 90 MB", {
      noise: "head -c 90000000 /dev/zero | tr '\\0' x",
      tools,
    }),
  ];
}
