import { readTaskList } from "../../loop/plan/task_list.ts";
import { loopFolder } from "../../loop/workspace/find_run.ts";
import { checkedNumber } from "../../loop_script/hooks/settings.ts";
import { LOOP_SH, PLAN } from "../../loop_script/paths.ts";
import { importTasks } from "../../project/runs/import_tasks.ts";
import { applyStart, planStart } from "../../project/start_loop.ts";
import { paragraph } from "../../text/document.ts";
import type { Invocation, Output } from "../command.ts";
import { describeList, describeStart } from "../describe_start.ts";
import { mentionProject } from "../session/locate.ts";
import { askYes } from "../terminal/ask.ts";
import { print } from "../terminal/print.ts";
import { draw } from "../terminal/screen.ts";
import { runOnScreen } from "./loop_run.ts";

/** `riffloop loop start` */
export async function start(invocation: Invocation): Promise<Output> {
  const { value, values } = invocation;
  const [file = LOOP_SH, name, agent, jobs] = ["file", "name", "agent", "jobs"].map(value);
  const chosen = await planStart({
    ...{ file, name, agent, tasks: value("tasks"), review: value("review"), setup: value("setup") },
    ...{ checks: values("check"), taskChecks: values("task-check"), protect: values("protect") },
    mayChange: values("may-change"),
    writable: values("writable"),
    proof: invocation.has("no-proof") ? false : undefined,
    objective: invocation.args.join(" "),
    jobs: jobs
      ? checkedNumber(jobs, { name: "--jobs", kind: "a whole number above 0" })
      : undefined,
    force: invocation.has("force"),
    mayRun: invocation.interactive || invocation.has("yes"),
  });
  mentionProject(invocation);
  const stream = invocation.has("json") ? Deno.stderr : Deno.stdout;
  draw(stream, describeStart(chosen));
  print(stream, "\n");
  if (!invocation.has("yes") && !(invocation.interactive && await askYes("Start?"))) {
    const way = invocation.interactive ? "" : " To go ahead, add --yes.";
    return {
      json: { started: false, answers: chosen.answers },
      blocks: [paragraph(`Nothing has been changed.${way}`)],
      exitCode: 3,
    };
  }
  await applyStart(chosen);
  return await runOnScreen(invocation, { file, name, agent });
}

/** `riffloop loop import` */
export async function importList({ args }: Invocation): Promise<Output> {
  const list = readTaskList(args[0]!);
  const kept = await importTasks(loopFolder("."), list);
  const { file, tasks, notes } = list;
  return {
    json: { file, plan: PLAN, tasks, replaced: kept ?? null, notes },
    blocks: [
      paragraph(`Imported ${describeList(list)}.`),
      { list: [...notes, ...kept ? [`The plan that was there is now ${kept}`] : []] },
      paragraph(
        `The next run starts on them, with no planning call. Until then they are in ${PLAN}.`,
      ),
    ],
  };
}
