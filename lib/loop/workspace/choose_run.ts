// Which run a start is for. A branch that riffloop has named holds the work on one objective only.
import { fingerprint } from "../../text/fingerprint.ts";
import { clipped, oneLine } from "../../text/phrases.ts";
import { cannotStart } from "../run/ending.ts";
import type { RunInfo } from "../run/run_folder.ts";
import { nameFor, OWN_BRANCHES, RUN_NAME } from "../run/runs.ts";
import { type KnownRun, named, type Place, runsAround } from "./find_run.ts";

/** What a start asks for. */
interface RunWanted {
  goal: NonNullable<RunInfo["goal"]>;
  /** Two issues may have the same words. */
  assignment?: RunInfo["assignment"];
  /** `LOOP_BRANCH`, which may be "auto", or "" for the checkout. */
  branch: string;
  /** A run that must exist, or the name of one that need not. */
  run?: string;
  name?: string;
  /** Set if the script is the run's own, so that it cannot be for another objective. */
  isOwnScript?: boolean;
}

/** The branch that a start in `here` is to work on, or "", and any run that it is to carry on with. */
export async function chooseRun(
  here: Place,
  { goal, assignment, branch, run, name, isOwnScript }: RunWanted,
): Promise<{ branch: string; known?: KnownRun }> {
  if (name !== undefined && (!RUN_NAME.test(name) || name === "HEAD")) {
    throw cannotStart(
      `"${name}" cannot name a run. Use up to 60 letters, digits, - and _, as in fix-dates.`,
    );
  }
  if (run === "HEAD") return { branch: "" };
  const isAuto = branch.toLowerCase() === "auto";
  const prefix = here.repository?.prefix;
  const issue = assignment?.issue?.url;
  const usual = `${OWN_BRANCHES}${nameFor(goal.objective)}-` +
    fingerprint([prefix, goal.script, goal.objective, ...issue ? [issue] : []]).slice(0, 4);
  // The usual name is enough, as an objective that comes from a file may read differently on its branch.
  const isForGoal = (it: KnownRun): boolean =>
    it.branch?.name === usual ||
    (it.goal?.script === goal.script && it.goal.objective === goal.objective &&
      (!issue || !it.branch || it.assignment?.issue?.url === issue));
  const all = await runsAround(here);
  const isWanted = (it: KnownRun): unknown => {
    if (name) return it.name === name;
    if (!isAuto && !branch.startsWith(OWN_BRANCHES)) {
      // A blank run at the head of a workspace means that the person has started over.
      const isLeft = !all.find(({ id }) => id === it.id)!.goal;
      return (it.branch?.name ?? "") === branch && isForGoal(it) && !isLeft;
    }
    if (it.replacedBy || !it.branch?.name.startsWith(OWN_BRANCHES)) return false;
    return isAuto ? it.branch.prefix === prefix && isForGoal(it) : it.branch.name === branch;
  };
  const known = run ? named({ run }, all) : all.find((it) => !it.closed && isWanted(it));
  if (!known) return { branch: branch && name ? OWN_BRANCHES + name : isAuto ? usual : branch };
  if (known.closed) throw cannotStart(`the run ${known.name} has been ${known.closed}.`);
  if (isOwnScript || !known.goal || isForGoal(known)) {
    return { branch: known.branch?.name ?? "", known };
  }
  throw cannotStart(
    `the run ${known.name} is for another objective: ${
      clipped(oneLine(known.goal.objective), 100)
    }\n` +
      `Give this one another name or branch. To carry on with that one: riffloop loop resume ${known.name}`,
  );
}
