// How long the first call has to wait, when the clean checkout needs an install as well as the workspace.
import { commitAll, project } from "../loop/project.ts";
import { run } from "../support/run.ts";
import { medians, ratio } from "./measure.ts";
import { installedTools } from "./tools.ts";

/** Milliseconds until the first call, which ends the run. */
async function timeFirstCall(env, tools) {
  using loop = project({
    top: "setup_worktree() { sleep 5; }",
    objective: "false",
    agent: `on_plan() { touch "$HOME/called"; echo '<promise>BLOCKED</promise>'; }`,
  });
  await commitAll(loop);
  const options = tools.optionsFor(loop);
  const started = Date.now();
  await run(["/bin/bash", "-c", `${env} bash loop.sh custom`], {
    ...options,
    env: { ...options.env, LOOP_AGENT: "agent" },
  });
  return Deno.statSync(loop.home.path("called")).mtime - started;
}

export default async function () {
  using tools = await installedTools();
  const times = await medians([
    () => timeFirstCall("LOOP_BRANCH=night", tools),
    () => timeFirstCall("sleep 5;", tools),
  ], { selfTimed: true, rounds: 3 });
  return [ratio("the first call on a branch, with a 5 s install, against one install", times, 1.2)];
}
