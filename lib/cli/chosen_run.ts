import { InputError } from "../errors.ts";
import type { RunChoice } from "../loop/workspace/find_run.ts";
import type { Typed } from "./command.ts";

/** The run that `--run` or `--branch` picks. */
export function chosenRun({ value }: Typed): RunChoice {
  const [run, branch] = [value("run"), value("branch")];
  if (run && branch) throw new InputError("Cannot pick a run: give --run or --branch, not both.");
  return { run, branch };
}
