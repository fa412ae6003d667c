import { basename, join, relative, resolve } from "node:path";
import blankAnswers from "../../templates/answers.yaml" with { type: "text" };
import { InputError } from "../errors.ts";
import { exists } from "../files/exists.ts";
import { readJson } from "../files/json.ts";
import { readText } from "../files/read_text.ts";
import { shownPath } from "../files/shown_path.ts";
import { formatYaml } from "../files/yaml.ts";
import { LOOP_SH } from "../loop_script/paths.ts";
import { isLoopScript, NOT_A_LOOP_SCRIPT } from "../loop_script/regions.ts";
import { createSession } from "../session/folder/create_session.ts";
import { pathFromSibling, sessionNames } from "../session/folder/find_session.ts";
import { readSessionMd } from "../session/folder/session_md.ts";
import type { StartOptions } from "../session/options.ts";
import { bothEnds } from "../text/excerpt.ts";
import { fingerprint } from "../text/fingerprint.ts";
import { type Answers, checkedAnswers, parseAnswers } from "./answers/answers.ts";
import { type Brief, briefOf } from "./brief.ts";
import { ANSWERS, APPLIED, appliedSchema, BRIEF } from "./interview.ts";
import { interviewFlow } from "./interview_flow.ts";

const LONGEST_REMINDER = 100_000;

/** Which script to patch, and where the answers come from. */
export interface InterviewRequest {
  /** The script, relative to the project folder. The default is `loop.sh`. */
  file?: string;
  /** The answers, or the path of a YAML file that holds them. Without them, the session waits. */
  answers?: Answers | string;
  /** A riff, whose conclusion or last pick starts the answers. With `draft`, any session or file. */
  from?: string;
  /** The objective to start from. */
  objective?: string;
  /** An engine that reads the project and drafts the answers, from `objective` and `from`. */
  draft?: string;
}

/** Checks a request, and makes a session that holds its answers or a draft. Returns its folder. */
export async function createInterview(
  request: InterviewRequest,
  options: StartOptions,
): Promise<string> {
  const dir = resolve(options.dir ?? ".");
  const file = relative(dir, resolve(dir, request.file ?? LOOP_SH));
  const path = resolve(dir, file);
  if (exists(path) && !isLoopScript(readText(path))) {
    throw new InputError(`Cannot use ${shownPath(path)}: ${NOT_A_LOOP_SCRIPT}`);
  }
  const { draft: drafter } = request;
  if (request.answers !== undefined && (drafter ?? request.objective) !== undefined) {
    throw new InputError(
      "Cannot start: --answers has the answers already. Leave it out, or --draft and --objective.",
    );
  }
  if (drafter !== undefined) {
    (await import("../engines/client.ts")).openClient(dir, options).check(drafter);
  }
  const brief = await briefOf(dir, request);
  const given = request.answers === undefined ? undefined : givenAnswers(dir, request.answers);

  const reminder = given ? "" : reminderOf(brief);
  if (reminder) options.onEvent?.({ type: "notice", message: reminder });
  const form = drafter ? blankAnswers : brief.text && formFrom(brief);
  const text = given?.text ?? (form || lastAnswers(dir, file));
  return createSession({
    kind: "interview",
    title: given?.answers.objective ??
      (drafter ? brief.text.split("\n", 1)[0]! : brief.text || basename(file, ".sh")),
    settings: {
      file,
      draft: given ? undefined : fingerprint(text),
      from: brief.session && pathFromSibling(dir, brief.session),
      drafter,
      constraints: drafter && brief.constraints?.length ? brief.constraints : undefined,
    },
    files: { [ANSWERS]: text, ...drafter && { [BRIEF]: `${brief.text}\n` } },
    identity: [file, given?.text, brief.text, drafter],
  }, { ...options, dir });
}

/** The blank form, with the brief's objective and constraints in it, under the person's remarks. */
function formFrom(brief: Brief): string {
  const { text: objective, constraints: notes = [] } = brief;
  const reminder = reminderOf(brief);
  const form = blankAnswers.replace(/^objective:.*\n/m, () => formatYaml({ objective }))
    .replace(/^constraints:\n/m, (key) => notes[0] ? formatYaml({ constraints: { notes } }) : key);
  return reminder ? `${reminder.replace(/^/gm, "# ")}\n\n${form}` : form;
}

/** What the person said in a riff, so that they can see whether the answers hold all of it. */
function reminderOf({ remarks = [], overtaken }: Brief): string {
  const said = remarks.map((remark) => `- ${remark.replaceAll("\n", "\n  ")}`).join("\n");
  return [
    overtaken && "The riff went on after its conclusion, which therefore may be out of date.",
    said &&
    `What you said in the riff. Check that the answers hold all that still matters:\n${
      bothEnds(said, LONGEST_REMINDER)
    }`,
  ].filter(Boolean).join("\n");
}

/** Checked answers, and their text. A file's text is kept as it is, for the sake of its comments. */
export function givenAnswers(
  dir: string,
  source: Answers | string,
): { answers: Answers; text: string } {
  if (typeof source !== "string") {
    const answers = checkedAnswers(source);
    return { answers, text: formatYaml(answers) };
  }
  const path = resolve(dir, source);
  const text = readText(path);
  return { answers: parseAnswers(text, shownPath(path)), text };
}

/** The answers.yaml of the interview that last patched `file`, as it is now. Or else the blank form. */
export function lastAnswers(dir: string, file: string): string {
  let last = { at: "", text: blankAnswers };
  for (const folder of sessionNames(dir).map((name) => join(dir, "sessions", name))) {
    if (!exists(join(folder, APPLIED))) continue;
    try {
      const at = readJson(join(folder, APPLIED), appliedSchema).at(-1)?.at ?? "";
      if (at < last.at || readSessionMd(folder).settingsFor(interviewFlow()).file !== file) {
        continue;
      }
      last = { at, text: readText(join(folder, ANSWERS)) };
    } catch (error) {
      // A broken session is for `list` to report. It must not stand in the way of a new one.
      if (!(error instanceof InputError)) throw error;
    }
  }
  return last.text;
}
