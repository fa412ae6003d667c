import { basename, relative, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import blankAnswers from "../../templates/answers.yaml" with { type: "text" };
import { InputError } from "../errors.ts";
import { exists } from "../files/exists.ts";
import { readText } from "../files/read_text.ts";
import { shownPath } from "../files/shown_path.ts";
import { formatYaml } from "../files/yaml.ts";
import { LOOP_SH } from "../loop_script/paths.ts";
import { isLoopScript, NOT_A_LOOP_SCRIPT } from "../loop_script/regions.ts";
import { createSession } from "../session/folder/create_session.ts";
import { fromSetting } from "../session/folder/find_session.ts";
import type { NewSessionOptions } from "../session/session_state.ts";
import { fingerprint } from "../text/fingerprint.ts";
import { firstLine } from "../text/phrases.ts";
import {
  type Answers,
  checkedAnswers,
  joinedConstraints,
  parseAnswers,
  type PartialAnswers,
} from "./answers/answers.ts";
import { type Brief, briefOf } from "./brief.ts";
import { type Form, formFor, reminderOf } from "./form.ts";
import { ANSWERS, BRIEF, SEEN, seenText } from "./interview.ts";
import { planPatch } from "./mod.ts";

/** Which script to patch, and where the answers come from. */
export interface InterviewRequest {
  /** The script, relative to the project folder. The default is `loop.sh`. */
  file?: string;
  /** The answers, or the path of a YAML file that holds them. Without them, the session waits. */
  answers?: Answers | string;
  /** Sessions, whose conclusions start the answers or add their constraints. With `draft`, files too. */
  from?: string | string[];
  /** The objective to start from. */
  objective?: string;
  /** An engine that reads the project and drafts the answers, from `objective` and `from`. */
  draft?: string;
}

/** Checks a request, and makes a session that holds its answers or a draft. Returns its folder. */
export async function createInterview(
  request: InterviewRequest,
  options: NewSessionOptions,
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
  const reminder = reminderOf(brief);
  if (reminder) options.onEvent?.({ type: "notice", message: reminder });
  if (request.answers !== undefined) {
    const given = givenAnswers(dir, request.answers);
    // Only the script can tell whether it has a check of the person's own.
    if (!given.answers.objective_checks[0]) await planPatch(path, given.answers, { force: true });
    const whole = withBrief(given, brief);
    const own = given.answers.constraints?.notes ?? [];
    const handedOn = whole.answers.constraints?.notes?.filter((note) => !own.includes(note));
    const identity = [file, given.text, brief.text, drafter];
    return saveAnswers({ ...whole, file, sessions: brief.sessions, handedOn, identity }, options);
  }

  const { text, seen, handedOn }: Form = drafter
    ? { text: blankAnswers, handedOn: brief.constraints?.notes }
    : await formFor(dir, { file, brief });
  return createSession({
    kind: "interview",
    title: drafter ? firstLine(brief.text) : brief.text || basename(file, ".sh"),
    settings: {
      ...{ file, draft: fingerprint(text), from: fromSetting(dir, brief.sessions), drafter },
      constraints: handedOn,
    },
    files: {
      [ANSWERS]: text,
      ...seenFile(seen, path),
      ...drafter && { [BRIEF]: `${brief.text}\n` },
    },
    identity: [file, undefined, brief.text, drafter],
  }, { ...options, dir });
}

/** Whole answers, and where they came from. */
export interface GivenAnswers {
  /** The script, from the project folder. */
  file: string;
  answers: Answers;
  text?: string;
  sessions?: string[];
  /** The constraint notes that came from another session. */
  handedOn?: string[];
  /** The answers that were read from the script, if these began as those. */
  seen?: PartialAnswers;
  identity?: unknown;
}

/** Makes a session for answers that need nothing more but a confirmation. Returns its folder. */
export function saveAnswers(given: GivenAnswers, options: NewSessionOptions): Promise<string> {
  const { file, answers, text = formatYaml(answers), sessions = [], handedOn, identity } = given;
  const dir = resolve(options.dir ?? ".");
  return createSession({
    ...{ kind: "interview", title: answers.objective, identity },
    files: { [ANSWERS]: text, ...seenFile(given.seen, resolve(dir, file)) },
    settings: { file, from: fromSetting(dir, sessions), constraints: handedOn?.[0] && handedOn },
  }, { ...options, dir });
}

function seenFile(seen: PartialAnswers | undefined, path: string): Record<string, string> {
  return seen && exists(path) ? { [SEEN]: seenText(seen, path) } : {};
}

/** Answers with a brief's constraints before their own. Their text is written anew only if that adds any. */
export function withBrief(given: { answers: Answers; text: string }, brief: Brief): typeof given {
  const more = joinedConstraints(brief.constraints, { notes: brief.afterthoughts });
  const own = given.answers.constraints;
  if (isDeepStrictEqual(joinedConstraints(own, more), joinedConstraints(own))) return given;
  const answers = checkedAnswers({ ...given.answers, constraints: joinedConstraints(more, own) });
  return { answers, text: formatYaml(answers) };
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
