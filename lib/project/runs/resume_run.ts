import { join } from "node:path";
import { InputError } from "../../errors.ts";
import { isFolder } from "../../files/exists.ts";
import type { LoopOptions, StartOptions } from "../../loop/prepare_run.ts";
import { readRecord } from "../../loop/run/record.ts";
import { pickRun } from "./pick_run.ts";

/** Which run to carry on with, and how. By default it is the latest, with the agent that it last had. */
export interface ResumeOptions extends Omit<LoopOptions, "file" | "branch" | "name"> {
  /** The project's folder. The default is the current one. */
  dir?: string;
}

/** The options with which `runLoop` carries on with a run, as that was last started. */
export async function resumption(
  { dir = ".", ...options }: ResumeOptions & Pick<StartOptions, "settings">,
): Promise<StartOptions> {
  const found = await pickRun(dir, { run: options.run, action: "resume" });
  const { name, run, branch, checkout } = found;
  const start = readRecord(run).findLast((event) => event.type === "start");
  if (!start) {
    throw new InputError(
      `Cannot resume: the run ${name} never began. Start it again as you did then.`,
    );
  }
  const folder = branch ? join(checkout!.top, branch.prefix) : found.dir;
  if (!isFolder(folder)) {
    throw new InputError(
      `Cannot resume: the run ${name} is for ${folder}, which is gone. Put that folder back, or ` +
        `take its commits with: riffloop loop merge ${name} --force`,
    );
  }
  // These may have come from that start's environment, and the same checks must still decide "Done".
  const settings = Object.entries({
    LOOP_JOBS: start.jobs > 1 ? String(start.jobs) : "",
    LOOP_AUDIT: start.audit,
    LOOP_REVIEW: start.review_setting ?? start.review,
    LOOP_PROOF: start.proof ? "" : "0",
    LOOP_PLAN_AGENT: start.plan_agent,
  }).filter(([setting, value]) => value && !Deno.env.has(setting));
  return {
    ...options,
    file: join(folder, start.script),
    source: start.script_copy && run.read(start.script_copy) || undefined,
    run: name,
    agent: options.agent ?? start.agent,
    env: { ...Object.fromEntries(settings), ...options.env },
  };
}
