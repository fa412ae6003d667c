// Ten tasks and an instant agent, so that all of the time is the harness's own.
import { dirname } from "node:path";
import { needs, project } from "../loop/project.ts";
import { run } from "../support/run.ts";
import { medians, ratio } from "./measure.ts";

const RALPHY = "ralphy-cli@4.7.2";
const NUMBERS = Array.from({ length: 10 }, (_, index) => index + 1);

const PLAN = JSON.stringify({
  tasks: NUMBERS.map((n) => ({
    id: `T-${n}`,
    title: `Write ${n}`,
    description: "Write it",
    targetFile: `${n}.txt`,
    passes: false,
    notes: "",
  })),
});

// Both tools call this as `claude`. It starts no other program, and only loop.sh sets LOOP_PHASE.
const CLAUDE = `#!/bin/bash
n=1; while [ -e $n.txt ]; do n=$((n + 1)); done
case $LOOP_PHASE in
  plan) echo '${PLAN}' >output/plan.json ;;
  build) plan=$(<output/plan.json); echo "\${plan/false/true}" >output/plan.json
    echo $n >>output/progress.txt; echo done >$n.txt ;;
  *) echo done >$n.txt ;;
esac
echo '{"type":"result","is_error":false,"result":"Done.","usage":{"input_tokens":1,"output_tokens":1}}'
`;

async function output(command) {
  const { code, stdout, stderr } = await run(command);
  if (code !== 0) throw new Error(`Cannot run ${command.join(" ")}: ${stderr}`);
  return stdout.trim();
}

/** Milliseconds for `command` to finish the ten tasks in a new project. */
async function timeTenTasks(command, nodeFolder) {
  const prd = NUMBERS.map((n) => `- [ ] Write ${n}\n`).join("");
  using loop = project({ objective: needs("10.txt"), files: { "PRD.md": prd } });
  loop.home.write("bin/claude", CLAUDE);
  const env = { HOME: loop.home.dir, PATH: `${loop.home.path("bin")}:${nodeFolder}:/usr/bin:/bin` };
  const started = performance.now();
  const { code, stdout, stderr } = await run(command, { cwd: loop.dir, clearEnv: true, env });
  const elapsed = performance.now() - started;
  if (code !== 0 || !loop.has("10.txt") || loop.has("11.txt")) {
    throw new Error(`Cannot time ${command[0]}: it did not do the ten tasks\n${stdout}${stderr}`);
  }
  return elapsed;
}

export default async function () {
  const ralphy = await output(
    ["npm", "exec", "--yes", "--ignore-scripts", `--package=${RALPHY}`, "-c", "command -v ralphy"],
  );
  const nodeFolder = dirname(await output(["node", "-p", "process.execPath"]));
  const times = await medians([
    () => timeTenTasks(["/bin/bash", "loop.sh", "claude"], nodeFolder),
    () => timeTenTasks([ralphy, "--fast", "--no-commit"], nodeFolder),
  ], { selfTimed: true });
  return [ratio(`loop.sh, ten tasks and both gates, against ${RALPHY} with no gates`, times, 3)];
}
