// Turns the line of `loop start` into the answers that an interview would have got.
import { dirname, join, relative, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { testCommand } from "../ecosystems/test_command.ts";
import { InputError } from "../errors.ts";
import { exists, isWithin } from "../files/exists.ts";
import {
  type Answers,
  checkedAnswers,
  joinedConstraints,
  parseAnswers,
  type RunAnswers,
} from "../interview/answers/answers.ts";
import { canBranch, safeRun, withoutHandWritten } from "../interview/answers/run_answers.ts";
import type { Brief } from "../interview/brief.ts";
import { lastInterview } from "../interview/create_interview.ts";
import { planPatch } from "../interview/patch/plan_patch.ts";
import { installedAgents, registryOf } from "../loop/agent/choose_agent.ts";
import { cannotStart } from "../loop/run/ending.ts";
import type { Assignment } from "../loop/run/run_folder.ts";
import { LoopScript } from "../loop_script/loop_script.ts";
import type { Patch } from "../loop_script/patch/patch.ts";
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
export interface StartRequest extends StartChoices {
  /** It is from the current folder, and not from `dir`. */
  file: string;
  objective: string;
  assignment?: Assignment;
  /** What the sessions that it starts from came to. */
  brief?: Brief;
  tasks?: string;
  /** False if the choices are only to be shown, which needs no agent to be installed. */
  mayRun: boolean;
}

/** The symbols that hold an interview's constraints. */
const CONSTRAINTS = ["PROTECTED_PATHS", "gen_build_prompt"];

/**
 * The last interview's own rules for the agent still hold. Its other answers, and any rules that a
 * session had handed on to it, hold only for the same objective.
 */
export async function answersFor(request: StartRequest): Promise<Answers> {
  const { file, objective, brief, agent, review, proof, jobs, setup } = request;
  const { checks = [], taskChecks = [], protect = [], mayChange = [], writable = [] } = request;
  if ((jobs || setup) && !await canBranch(file)) {
    throw cannotStart(`${jobs ? "--jobs" : "--setup"} needs a git repository that has a commit.`);
  }
  const { answers: last, handedOn = [] } = earlierInterview(request);
  const same = last?.objective === objective.trim() ? last : undefined;
  const may_change = mayChange.length > 0
    ? [...new Set([...same?.run?.may_change ?? [], ...mayChange])]
    : undefined;
  const given = Object.entries({ agent, review, proof, may_change, jobs, setup }).filter(([, it]) =>
    it !== undefined
  );
  const run = { ...await usualRun(request, last?.run), ...same?.run, ...Object.fromEntries(given) };
  if (run.setup === "auto") delete run.setup;
  if (writable.length > 0) run.writable = [...new Set(writable.map(portable))];
  const kept = last?.constraints?.notes?.filter((note) =>
    (same && !brief) || !handedOn.includes(note)
  );
  return checkedAnswers({
    ...same,
    objective,
    objective_checks: same && checks.length === 0
      ? same.objective_checks
      : await checksFor(request),
    ...taskChecks.length > 0 && { task_checks: taskChecks.map((command) => ({ command })) },
    constraints: joinedConstraints(
      { ...last?.constraints, notes: kept },
      brief?.constraints,
      { protect, notes: brief?.afterthoughts },
    ),
    run,
  });
}

/** Those of a start's notes that came from a session, now or when this objective was last started. */
export function handedOnFor(request: StartRequest, answers: Answers): string[] | undefined {
  const { answers: last, handedOn = [] } = earlierInterview(request);
  const own = last?.constraints?.notes?.filter((note) => !handedOn.includes(note));
  return answers.constraints?.notes?.filter((note) => !own?.includes(note));
}

/** A path in the home starts with `~`, since the script is for other people's machines too. */
function portable(path: string): string {
  const { home } = environmentFrom();
  const full = resolve(withHome(path, home));
  return isWithin(full, home) ? join("~", relative(home, full)) : full;
}

/** A safe run, with the agent, the writable paths and the install command that were used last. */
async function usualRun(
  { file, dir = "." }: StartRequest,
  last: RunAnswers = {},
): Promise<RunAnswers> {
  const safe = await safeRun(file);
  // If none is installed, the run says how to install the default.
  const [installed] = installedAgents(await registryOf(dir, { isNeeded: false }));
  const { agent = installed, writable, setup } = last;
  return withoutHandWritten({ ...safe, agent, writable, setup }, file);
}

/** The constraints are kept by way of the last interview's session, which a clone may lack. */
export async function refuseLostConstraints(
  patch: Patch,
  { answers, request }: { answers: Answers; request: StartRequest },
): Promise<void> {
  const { file } = request;
  // What this start adds or lets go is meant to change those symbols.
  const constraints = earlierInterview(request).answers?.constraints;
  const { before, after } = isDeepStrictEqual(constraints, answers.constraints)
    ? patch
    : await planPatch(file, { ...answers, constraints });
  const codeIn = (source: string): string =>
    CONSTRAINTS.flatMap((name) => new LoopScript(source, file).definitionsOf(name))
      .map(({ from, to }) => source.slice(from, to)).join("\n");
  if (before === undefined || codeIn(before) === codeIn(after)) return;
  throw cannotStart(
    `${file} has protected paths or constraints from an interview that is not in ` +
      "sessions/, or whose answers.yaml has changed since, and they would be lost. " +
      "Bring that session back or run it, or add --force to drop them.",
  );
}

async function checksFor(
  { file, brief, checks = [] }: StartRequest,
): Promise<Answers["objective_checks"]> {
  if (checks.length === 0 && brief?.objective_checks.length) return brief.objective_checks;
  const commands = checks.length > 0
    ? checks
    : [await testCommand(dirname(resolve(file))) ?? []].flat();
  if (commands.length > 0) return commands.map((command) => ({ command }));
  throw cannotStart(
    "no test command was found here, so nothing could tell when the work is done. " +
      'Give one, as in --check "make test". For other kinds of check, run: riffloop interview',
  );
}

function earlierInterview(
  { file, dir = "." }: StartRequest,
): { answers?: Answers; handedOn?: string[] } {
  if (!exists(file)) return {};
  try {
    const { text, handedOn } = lastInterview(resolve(dir), relative(dir, file));
    return { answers: parseAnswers(text, file), handedOn };
  } catch (error) {
    // Without an earlier interview, they are the blank form.
    if (!(error instanceof InputError)) throw error;
    return {};
  }
}
