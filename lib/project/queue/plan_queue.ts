// Works out a queue's runs, and how they will be set up, before any of them starts.
import { dirname, join, resolve } from "node:path";
import { InputError } from "../../errors.ts";
import { canBranch } from "../../interview/answers/run_answers.ts";
import { readObjectives } from "../../loop/plan/lists/read_list.ts";
import type { LoopEvent } from "../../loop/run/events.ts";
import type { Assignment } from "../../loop/run/run_folder.ts";
import { hasFinished } from "../../loop/view/open_record.ts";
import { findPlace, type KnownRun, type Place, runsAround } from "../../loop/workspace/find_run.ts";
import { checkedNumber } from "../../loop_script/hooks/settings.ts";
import { LOOP_SH } from "../../loop_script/paths.ts";
import { GitHub } from "../github/github.ts";
import { issuesLabelled } from "../github/issues.ts";
import { type Confirm, Trust } from "../github/trust.ts";
import type { StartChoices, StartRequest } from "../start_answers.ts";
import { planStart, type Start } from "../start_loop.ts";

/** What to queue, and how. Give one of `objectives`, `list` and `label`. */
export interface QueueOptions extends StartChoices {
  objectives?: string[];
  /** A Markdown file in which each top-level item is an objective. */
  list?: string;
  /** The label of the open issues to work on. */
  label?: string;
  /** How many runs to have under way at once. The default is 1. */
  parallel?: number;
  /** Whether each run starts from the one before. */
  stack?: boolean;
  /** Whether to open a pull request for each finished run. */
  pr?: boolean;
  /** Ends the runs that are under way, and starts no more. */
  signal?: AbortSignal;
  /** Receives each event of each run, with the place of its objective in the queue. */
  onEvent?(event: LoopEvent, index: number): void;
}

/** A queue that is ready to start. */
export interface Queue {
  assignments: Assignment[];
  /** The runs that the project has already. */
  runs: KnownRun[];
  /** What was left out, and why. */
  notes: string[];
  /** The checkout, and what each run's start asks for there. */
  place: Place;
  request: Omit<StartRequest, "objective">;
  /** The choices for the first, which hold for all. Undefined if the queue is empty. */
  first?: Start;
  github?: GitHub;
}

/** Reads the objectives, and refuses whatever would stop every run. It changes nothing. */
export async function planQueue(
  options: QueueOptions,
  { mayRun = true, confirm }: { mayRun?: boolean; confirm?: Confirm } = {},
): Promise<Queue> {
  const { dir = ".", objectives, list, label, parallel = 1, stack, pr, env, signal } = options;
  const file = join(dir, options.file ?? LOOP_SH);
  if ([objectives, list, label].filter((it) => it !== undefined).length !== 1) {
    throw refusal("give either a file that lists the objectives, or --label LABEL.");
  }
  checkedNumber(String(parallel), { name: "--parallel", kind: "a whole number above 0" });
  if (stack && parallel > 1) {
    throw refusal("with --stack each run waits for the one before, so leave out --parallel.");
  }
  if (!await canBranch(file)) {
    throw refusal("each run needs a branch, and so a git repository that has a commit.");
  }

  const place = await findPlace(dirname(resolve(file)));
  const github = label || pr ? await GitHub.open({ dir: place.dir, env, signal }) : undefined;
  const runs = await runsAround(place);
  // What is stacked on a finished run needs that one's branch until it is merged.
  const keepsTicked = (text: string): unknown => {
    const run = stack && runFor({ text }, runs);
    return run && !run.closed && hasFinished(run);
  };
  const { assignments, notes } = label
    ? await assignmentsOn(github!, { label, confirm, runs })
    : assignmentsIn(
      list
        ? readObjectives(resolve(dir, list), { keepsTicked })
        : { objectives: objectives!, notes: [] },
    );
  const settings = { ...options.settings, LOOP_BRANCH: "auto" };
  const request = { ...options, file, settings, name: undefined, mayRun };
  const first = assignments[0] && await planStart({ ...request, objective: assignments[0].text });
  return { assignments, runs, notes, place, request, first, github };
}

/** The run that has been started for an assignment, if one has. An issue may have been edited since. */
export function runFor({ text, issue }: Assignment, runs: KnownRun[]): KnownRun | undefined {
  return runs.find(({ assignment: own, branch, replacedBy }) =>
    branch && !replacedBy && (issue ? own?.issue?.url === issue.url : own?.text === text)
  );
}

function assignmentsIn(
  { objectives, notes }: { objectives: string[]; notes: string[] },
): Pick<Queue, "assignments" | "notes"> {
  return { assignments: [...new Set(objectives)].map((text) => ({ text })), notes };
}

async function assignmentsOn(
  github: GitHub,
  { label, runs, confirm }: { label: string; runs: KnownRun[]; confirm?: Confirm },
): Promise<Pick<Queue, "assignments" | "notes">> {
  const trust = new Trust(github, confirm);
  const assignments: Assignment[] = [];
  const issues = await issuesLabelled(github, label);
  if (issues.length === 0) {
    return { assignments, notes: [`No open issue has the label "${label}".`] };
  }
  for (const issue of issues) {
    // A run keeps the words that it began with, and those have been trusted once.
    const begun = runFor(issue, runs);
    if (begun) assignments.push(begun.assignment!);
    else if (await trust.takes(issue)) assignments.push({ text: issue.text, issue: issue.issue });
  }
  return { assignments, notes: trust.notes };
}

function refusal(cause: string): Error {
  return new InputError(`Cannot start the queue: ${cause}`);
}
