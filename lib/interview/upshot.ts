// What a session came to, in the terms of the work that may follow from it.
import { basename } from "node:path";
import { InputError } from "../errors.ts";
import { personTextIn } from "../riff/briefing/dialogue_summary.ts";
import { doubtsOn } from "../riff/describe_conclusion.ts";
import { lastPick, type RiffTurn } from "../riff/riff.ts";
import { finishedRally, finishedReport, finishedRiff } from "../riff/seed.ts";
import { SessionFiles } from "../session/folder/session_files.ts";
import { readSessionMd } from "../session/folder/session_md.ts";
import { oneLine, shellWord } from "../text/phrases.ts";
import { printable } from "../text/printable.ts";
import { type Answers, parseAnswers } from "./answers/answers.ts";
import { ANSWERS } from "./interview.ts";

/** What a session came to. */
export interface Upshot extends Partial<Pick<Answers, "constraints" | "objective_checks">> {
  /** Its objective, or else the nearest thing to one. It is "" if there is nothing. */
  text: string;
  /** Whether that was decided on, in a conclusion or an interview. */
  isDecided?: boolean;
  steps?: string[];
  /** All that the person said in a riff, and the part of it that the conclusion has not taken in. */
  remarks?: string[];
  afterthoughts?: string[];
  /** Causes to think again before acting on it. */
  doubts?: string[];
  /** The names of its context files, if not all that it holds are in use. */
  files?: string[];
}

/** What the session in `folder` came to. */
export async function upshotOf(folder: string, dir: string): Promise<Upshot> {
  const { kind } = readSessionMd(folder);
  if (kind === "riff") return await ofRiff(folder, dir);
  if (kind === "rally") {
    const { summary: { takeaway }, topic } = await finishedRally(folder, dir);
    return { text: printable(takeaway ?? topic) };
  }
  if (kind !== "interview") return { text: printable(finishedReport(folder)) };
  const files = new SessionFiles(folder, false);
  const { objective, constraints, objective_checks } = parseAnswers(
    files.read(ANSWERS),
    files.shown(ANSWERS),
  );
  return { text: objective, isDecided: true, constraints, objective_checks };
}

/** A riff's conclusion, or else its last pick. */
async function ofRiff(folder: string, dir: string): Promise<Upshot> {
  const { conclusion, turns, context: files } = await finishedRiff(folder, dir);
  const later = turns.slice(conclusion?.turn);
  const picks = lastPick({ turns: later }).map((it) => printable(oneLine(it.idea_text)));
  if (!conclusion) return { text: picks.join("\n"), remarks: saidIn(turns), files };

  const { objective, recommendation, constraints, next_steps, overtaken } = conclusion;
  const decision = objective ? [`What was decided: ${recommendation}`] : [];
  const laterPicks = picks.map((pick) => `Picked after the conclusion: ${pick}`);
  return {
    ...{ text: printable(objective ?? recommendation), isDecided: true, files },
    constraints: { notes: [...decision, ...constraints].map(printable) },
    steps: next_steps.map(printable),
    remarks: [...saidIn(turns), ...laterPicks],
    afterthoughts: [
      ...saidIn(later).map((it) => `Said after the conclusion: ${it}`),
      ...laterPicks,
    ],
    doubts: [
      ...overtaken
        ? ["The riff went on after its conclusion, which therefore may be out of date."]
        : [],
      ...doubtsOn(conclusion),
    ],
  };
}

function saidIn(turns: RiffTurn[]): string[] {
  return turns.flatMap((turn) => personTextIn(turn)?.text ?? []).map(printable);
}

/** The error for a session that has not come to enough, with the way on. */
export function undecided(folder: string): InputError {
  const name = shellWord(basename(folder));
  const ways = readSessionMd(folder).kind === "riff"
    ? [
      `riffloop riff conclude ${name}`,
      `riffloop riff pick ${name} ID && riffloop interview --from ${name}`,
    ]
    : [`riffloop riff --from ${name}`, `riffloop interview --from ${name}`];
  return new InputError(
    `Cannot start from ${basename(folder)}: it has no conclusion. Do one of these:\n  ${
      ways.join("\n  ")
    }`,
  );
}
