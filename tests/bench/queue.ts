// A queue of agents that only sleep, so that what is timed is how well its runs share the machine.
import { commitAll, project } from "../loop/project.ts";
import { medians, ratio } from "./measure.ts";
import { installedTools, output } from "./tools.ts";

const RUNS = 8;

const AGENT = `#!/bin/bash
if [ "$LOOP_PHASE" = plan ]; then echo '[{"title": "Write it", "passes": false}]' >output/plan.json
else
  sleep 2; echo done >work.txt; echo done >>output/progress.txt
  read -r -d "" plan <output/plan.json; echo "\${plan/false/true}" >output/plan.json
fi
`;

/** Milliseconds for a queue to end with exit 0, which takes every run to be done. */
async function timeQueue(parallel, tools) {
  const list = Array.from({ length: RUNS }, (_, n) => `- Job ${n}\n`).join("");
  using loop = project({ isOutOfReach: true, files: { "queue.md": list } });
  loop.remove("loop.sh");
  await commitAll(loop);
  loop.home.write("bin/agent", AGENT);
  const line =
    `riffloop loop queue queue.md --parallel ${parallel} --agent custom --check 'test -e work.txt' --yes`;
  const started = performance.now();
  await output(["/bin/sh", "-c", line], tools.optionsFor(loop, { LOOP_AGENT: "agent" }));
  return performance.now() - started;
}

export default async function () {
  using tools = await installedTools();
  const jobs = [4, 1].map((parallel) => () => timeQueue(parallel, tools));
  const times = await medians(jobs, { selfTimed: true, rounds: 3 });
  return [ratio("a queue of eight 2 s tasks, four at once, against one at a time", times, 0.4)];
}
