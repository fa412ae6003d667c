// Agents that only sleep, so that what is timed is how well four lanes are kept busy.
import { commitAll, project } from "../loop/project.ts";
import { run } from "../support/run.ts";
import { medians, ratio } from "./measure.ts";
import { installedTools } from "./tools.ts";

// Both tools call this as `claude`. Task n's title says how long it takes. ralphy's agent commits.
const CLAUDE = `#!/bin/bash
if [ "$LOOP_PHASE" = plan ]; then cp "$HOME/plan.json" output/plan.json
else
  [[ "$* $(cat)" =~ Write\\ ([0-9]+)\\ in\\ ([0-9])s ]] || exit 1
  n=\${BASH_REMATCH[1]}
  sleep \${BASH_REMATCH[2]}; echo done >$n.txt
  if [ -n "$LOOP_PHASE" ]; then
    read -r -d "" plan <output/plan.json; echo "\${plan/false/true}" >output/plan.json
    echo $n >>output/progress.txt
  else git add $n.txt && git commit -qm "Write $n"
  fi
fi
echo '{"type":"result","is_error":false,"result":"Done.","usage":{"input_tokens":1,"output_tokens":1}}'
`;

/** Milliseconds for `command` to do tasks of these lengths, and leave them all committed on `ref`. */
async function timeTasks(command, { seconds, ref, tools }) {
  const titles = seconds.map((length, n) => `Write ${n} in ${length}s`);
  const yaml = titles.map((title) =>
    `  - { title: ${title}, completed: false, parallel_group: 1 }\n`
  );
  using loop = project({
    isOutOfReach: true,
    top: "LOOP_JOBS=4 LOOP_BRANCH=night",
    objective: `[ "$(ls | grep -c txt)" = ${seconds.length} ]`,
    files: { "tasks.yaml": `tasks:\n${yaml.join("")}`, ".gitignore": "output/\n" },
  });
  await commitAll(loop);
  loop.home.write("bin/claude", CLAUDE);
  const tasks = titles.map((title, n) => ({ id: `T-${n}`, title, after: [], passes: false }));
  loop.home.write("plan.json", JSON.stringify({ tasks }));
  const started = performance.now();
  const { stdout, stderr } = await run(command, tools.optionsFor(loop));
  const elapsed = performance.now() - started;
  const committed = await loop.shell(`git ls-tree --name-only ${ref} | grep -c '^[0-9].txt'`);
  if (Number(committed.stdout) === seconds.length) return elapsed;
  throw new Error(`Cannot time ${command[0]}: it did not commit every task\n${stdout}${stderr}`);
}

export default async function () {
  using tools = await installedTools();
  const even = Array(8).fill(2);
  const loop = (seconds) => () =>
    timeTasks(["/bin/bash", "loop.sh"], { seconds, ref: "night", tools });
  const ralphy = [tools.ralphy, "--yaml", "tasks.yaml", "--parallel", "--max-parallel", "4"];
  const [ours, theirs, uneven] = await medians([
    loop(even),
    () => timeTasks(ralphy, { seconds: even, ref: "HEAD", tools }),
    loop([6, ...Array(9).fill(2)]),
  ], { selfTimed: true, rounds: 5 });
  return [
    ratio("four jobs, eight 2 s tasks, against ralphy --parallel", [ours, theirs], 1.1),
    ratio("four jobs, one 6 s task and nine 2 s tasks, against 6 s", [uneven, 6000], 1.25),
  ];
}
