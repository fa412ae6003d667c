// Turns the line of `loop start` into the answers that an interview would have got.
import { dirname, join, relative, resolve } from "node:path";
import { testCommand } from "../ecosystems/test_command.ts";
import { isWithin } from "../files/exists.ts";
import {
  type Answers,
  checkedAnswers,
  joinedConstraints,
  type RunAnswers,
} from "../interview/answers/answers.ts";
import { canBranch, safeRun, withoutEdited } from "../interview/answers/run_answers.ts";
import type { Brief } from "../interview/brief.ts";
import type { GivenAnswers } from "../interview/create_interview.ts";
import type { Consent } from "../interview/interview.ts";
import { hasObjective } from "../interview/patch/read_back.ts";
import { carriedOver, startingPoint } from "../interview/starting_point.ts";
import { installedAgents, registryOf } from "../loop/agent/choose_agent.ts";
import { cannotStart } from "../loop/run/ending.ts";
import type { Assignment } from "../loop/run/run_folder.ts";
import { environmentFrom, withHome } from "../process/environment.ts";

/** How a run is to be set up. Most are the flag of `loop start` that has the same name. */
export interface StartChoices {
  /** The project's folder. The default is the current one. */
  dir?: string;
  /** The script. The default is `loop.sh`. */
  file?: string;
  /** Commands that must exit 0. The default is the project's test command. */
  checks?: string[];
  taskChecks?: string[];
  protect?: string[];
  mayChange?: string[];
  writable?: string[];
  /** False if the checks only have to keep passing. */
  proof?: boolean;
  /** The word "auto" goes back to the install that the project's files imply. */
  setup?: string;
  name?: string;
  agent?: string;
  review?: string;
  jobs?: number;
  force?: boolean;
  /** Settings such as `LOOP_BUDGET_USD`, which hold whatever the script assigns. */
  settings?: Record<string, string>;
  /** More environment variables. */
  env?: Record<string, string>;
}

/** What one start asks for. */
export interface StartRequest extends StartChoices, Pick<Consent, "settled"> {
  /** The script's path, from the current folder and not from `dir`. */
  file: string;
  objective: string;
  assignment?: Assignment;
  /** What the sessions that it starts from came to. */
  brief?: Brief;
  tasks?: string;
  /** False if the choices are only to be shown, which needs no agent to be installed. */
  mayRun: boolean;
}

/** The answers for a start, which begin from what the script says now. */
export async function answersFor(request: StartRequest): Promise<GivenAnswers> {
  const { file, dir = ".", objective, brief, agent, review, proof, jobs, setup } = request;
  const { checks = [], taskChecks = [], protect = [], mayChange = [], writable = [] } = request;
  if ((jobs || setup) && !await canBranch(file)) {
    throw cannotStart(`${jobs ? "--jobs" : "--setup"} needs a git repository that has a commit.`);
  }
  const from = startingPoint(resolve(dir), relative(dir, file));
  const carried = carriedOver(from, { objective, hasSession: brief !== undefined });
  const isSame = hasObjective(from, objective);
  const may_change = mayChange.length > 0
    ? [...new Set([...carried.run?.may_change ?? [], ...mayChange])]
    : undefined;
  const given = Object.entries({ agent, review, proof, may_change, jobs, setup })
    .filter(([, it]) => it !== undefined);
  // If no agent is installed, the run says how to install the default.
  const [installed] = installedAgents(await registryOf(dir, { isNeeded: false }));
  const run: RunAnswers = {
    ...withoutEdited({ agent: installed }, from.edited),
    ...{
      ...carried.run,
      ...await safeRun(file, from.edited),
      ...isSame && { ...from.declined, ...carried.run },
    },
    ...Object.fromEntries(given),
  };
  if (run.setup === "auto") delete run.setup;
  if (writable.length > 0) run.writable = [...new Set(writable.map(portable))];
  const hasGate = from.answers.objective_checks ?? from.hasOwnGate;
  const answers = checkedAnswers({
    ...carried,
    objective,
    objective_checks: isSame && hasGate && checks.length === 0
      ? carried.objective_checks ?? []
      : await checksFor(request, carried.objective_checks),
    ...taskChecks.length > 0 && { task_checks: taskChecks.map((command) => ({ command })) },
    constraints: joinedConstraints(
      carried.constraints,
      brief?.constraints,
      { protect, notes: brief?.afterthoughts },
    ),
    run,
  });
  const own = from.generated.constraints?.notes?.filter((note) => !from.handedOn.includes(note));
  const handedOn = answers.constraints?.notes?.filter((note) => !own?.includes(note));
  return { file, answers, handedOn, seen: from.generated, sessions: brief?.sessions };
}

/** A path in the home starts with `~`, since the script is for other people's machines too. */
function portable(path: string): string {
  const { home } = environmentFrom();
  const full = resolve(withHome(path, home));
  return isWithin(full, home) ? join("~", relative(home, full)) : full;
}

async function checksFor(
  { file, brief, checks = [] }: StartRequest,
  carried?: Answers["objective_checks"],
): Promise<Answers["objective_checks"]> {
  if (checks.length === 0 && brief?.objective_checks.length) return brief.objective_checks;
  if (checks.length === 0 && carried) return carried;
  const commands = checks.length > 0
    ? checks
    : [await testCommand(dirname(resolve(file))) ?? []].flat();
  if (commands.length > 0) return commands.map((command) => ({ command }));
  throw cannotStart(
    "no test command was found here, so nothing could tell when the work is done. " +
      'Give one, as in --check "make test". For other kinds of check, run: riffloop interview',
  );
}
