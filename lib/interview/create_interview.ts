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
import { runLine } from "../session/command_line.ts";
import { createSession } from "../session/folder/create_session.ts";
import { findSession, pathFromSibling, sessionNames } from "../session/folder/find_session.ts";
import { readSessionMd } from "../session/folder/session_md.ts";
import type { StartOptions } from "../session/options.ts";
import { play, savedSession } from "../session/play.ts";
import { fingerprint } from "../text/fingerprint.ts";
import { oneLine, shellWord } from "../text/phrases.ts";
import { type Answers, checkedAnswers, parseAnswers } from "./answers/answers.ts";
import { ANSWERS, APPLIED, appliedSchema } from "./interview.ts";
import { interviewFlow } from "./interview_flow.ts";

/** Which script to patch, and where the answers come from. */
export interface InterviewRequest {
  /** The script, relative to the project folder. The default is `loop.sh`. */
  file?: string;
  /** The answers, or the path of a YAML file that holds them. Without them, the session waits. */
  answers?: Answers | string;
  /** A riff, whose picked idea becomes the draft objective. */
  from?: string;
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
  const riff = request.from === undefined ? undefined : findSession(dir, request.from);
  const idea = riff && await pickedIdea(dir, riff);
  const given = request.answers === undefined ? undefined : givenAnswers(dir, request.answers);

  const objective = (text: string): string => formatYaml({ objective: text }).trimEnd();
  const text = given?.text ??
    (idea ? blankAnswers.replace(/^objective:.*/m, () => objective(idea)) : lastAnswers(dir, file));
  return createSession(dir, {
    kind: "interview",
    title: given?.answers.objective ?? idea ?? basename(file, ".sh"),
    name: options.name,
    settings: {
      file,
      draft: given ? undefined : fingerprint(text),
      from: riff && pathFromSibling(dir, riff),
    },
    files: { [ANSWERS]: text },
  });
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

async function pickedIdea(dir: string, folder: string): Promise<string> {
  const { riffFlow } = await import("../riff/riff_flow.ts");
  const { lastPick } = await import("../riff/riff.ts");
  const { state } = await play(savedSession(folder, riffFlow), { dir, runMode: "read" });
  const picked = state.result ? lastPick(state.result) : [];
  if (picked.length > 0) return picked.map(({ idea_text }) => oneLine(idea_text)).join("\n");
  const name = basename(folder);
  throw new InputError(
    `Cannot start from ${name}: ` +
      (state.result
        ? `no idea was picked. Pick one with: riffloop riff pick ${shellWord(name)} ID`
        : `its last turn is not finished. Finish it with: ${runLine(name)}`),
  );
}

/** The answers that were last written into `file`, or the blank form. */
function lastAnswers(dir: string, file: string): string {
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
