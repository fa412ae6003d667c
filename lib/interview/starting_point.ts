// What an interview or a start begins from. That is the script as it stands, so it needs no session.
import { join, resolve } from "node:path";
import { runsWholeSuite } from "../ecosystems/test_command.ts";
import { unlessInvalid } from "../errors.ts";
import { exists } from "../files/exists.ts";
import { readJson } from "../files/json.ts";
import { readText } from "../files/read_text.ts";
import { sessionNames } from "../session/folder/find_session.ts";
import { readSessionMd } from "../session/folder/session_md.ts";
import {
  joinedConstraints,
  parseAnswers,
  type PartialAnswers,
  type RunAnswers,
} from "./answers/answers.ts";
import { RUN_SYMBOLS } from "./answers/run_answers.ts";
import { ANSWERS, APPLIED, appliedSchema, interviewSettings } from "./interview.ts";
import { hasObjective, isAsAnswered, type ReadBack, readBackFile } from "./patch/read_back.ts";

/** The settings that are about the project, and not about one objective. */
const LASTING = ["agent", "review", "restore", "writable", "setup"];

/** A script as it stands, and what the last interview's session adds to that, if it is here. */
export interface StartingPoint extends ReadBack {
  /** The constraint notes that came from another session. They are dropped when the objective changes. */
  handedOn: string[];
  /** The settings that were answered with "no", which leaves no line in a script. */
  declined: RunAnswers;
  /** The last answers.yaml, comments and all, if the script still says just the same. */
  text?: string;
}

/** Reads `file`, which is a path from the project folder. */
export function startingPoint(dir: string, file: string): StartingPoint {
  const read = readBackFile(resolve(dir, file));
  const last = read.answers.objective ? lastInterview(dir, file) : undefined;
  const answers = last && unlessInvalid(() => parseAnswers(last.text, ANSWERS));
  const isCurrent = answers && isAsAnswered(read, answers) && read.own.length === 0;
  const declined = Object.entries(answers?.run ?? {}).filter(([key, it]) =>
    it === false && key !== "proof"
  );
  return {
    ...read,
    declined: Object.fromEntries(declined),
    handedOn: last?.handedOn ?? [],
    text: isCurrent ? last.text : undefined,
  };
}

/**
 * Those of a script's generated answers that hold for `objective`. What a person wrote there by hand
 * is not among them, and so stays as it is. If the objective comes from a session, so do its notes.
 */
export function carriedOver(
  from: StartingPoint,
  { objective, hasSession }: { objective: string; hasSession: boolean },
): PartialAnswers {
  const { generated, edited, handedOn } = from;
  const isSame = hasObjective(from, objective);
  const notes = generated.constraints?.notes
    ?.filter((note) => (isSame && !hasSession) || !handedOn.includes(note));
  const constraints = joinedConstraints({ ...generated.constraints, notes });
  if (isSame) return { ...generated, constraints };
  const run = Object.entries(generated.run ?? {}).filter(([key, value]) =>
    LASTING.includes(key) || value === "auto" ||
    (key !== "may_change" && edited.includes(RUN_SYMBOLS[key as keyof RunAnswers]))
  );
  const tests = generated.objective_checks?.filter(({ command = "" }) => runsWholeSuite(command));
  const hasOwnTests = from.ownChecks.some(({ symbol, code }) =>
    symbol === "verify_objective" && runsWholeSuite(code.split("||")[0]!.trim())
  );
  return {
    objective_checks: tests?.[0] || hasOwnTests ? tests ?? [] : undefined,
    constraints,
    run: run[0] && Object.fromEntries(run),
  };
}

/** The interview that last patched `file`, with its answers.yaml as it is now. */
function lastInterview(
  dir: string,
  file: string,
): { text: string; handedOn?: string[] } | undefined {
  let last: { at: string; text: string; handedOn?: string[] } | undefined;
  for (const folder of sessionNames(dir).map((name) => join(dir, "sessions", name))) {
    if (!exists(join(folder, APPLIED))) continue;
    // A broken session is for `list` to report. It must not stand in the way of a new one.
    unlessInvalid(() => {
      const at = readJson(join(folder, APPLIED), appliedSchema).at(-1)?.at ?? "";
      if (last && at < last.at) return;
      const settings = readSessionMd(folder).settingsFor({ settings: interviewSettings });
      if (settings.file !== file) return;
      last = { at, text: readText(join(folder, ANSWERS)), handedOn: settings.constraints };
    });
  }
  return last;
}
