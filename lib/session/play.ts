import { basename, relative } from "node:path";
import { InputError } from "../errors.ts";
import { type ReplayRules, replayRulesOf } from "../migrate/older_session.ts";
import { byText } from "../text/by_text.ts";
import type { Block } from "../text/document.ts";
import {
  type BuiltInContext,
  type BuiltInFlow,
  SessionFailure,
  type View,
} from "./built_in_flow.ts";
import type { CallFailure } from "./flow.ts";
import { lockSession } from "./folder/lock.ts";
import { reportText, saveReport } from "./folder/report_md.ts";
import { SessionFiles } from "./folder/session_files.ts";
import { readSessionMd } from "./folder/session_md.ts";
import type { Moment } from "./moment.ts";
import { promptOf } from "./prompt.ts";
import { CallLog } from "./replies/call_log.ts";
import { editableReply, readReply } from "./replies/read_reply.ts";
import { type AskingOptions, isOutdated, ReplyStore } from "./replies/reply_store.ts";
import { reportFooter } from "./report.ts";
import { fromProject, type SessionState } from "./session_state.ts";
import { StepControl } from "./step_control.ts";

/** How to play a flow. */
export interface PlayOptions extends AskingOptions {
  /** Receives each turn that a flow announces. */
  onTurn?(blocks: Block[]): void;
  /** How to draw the document that the play returns. */
  view?: View;
}

/** A session's state, with its report as a document. */
export interface Played<Result = unknown> {
  state: SessionState<Result>;
  document: Block[];
}

/** A flow, the folder for its files, and a way to get its settings once the folder is locked. */
interface Playable<Settings = unknown, Result = unknown> {
  folder: string;
  flow: BuiltInFlow<Settings, Result>;
  open(): { settings: Settings; rules: ReplayRules; begun?: Moment };
}

/** Plays a flow from the top, as far as `runMode` allows, and updates a session's report.md. */
export async function play<Settings, Result>(
  { folder, flow, open }: Playable<Settings, Result>,
  options: PlayOptions,
): Promise<Played<Result>> {
  const reading = options.runMode === "read";
  using _lock = reading ? undefined : await lockSession(folder, options);
  const files = new SessionFiles(folder, !reading);
  const log = new CallLog(files);
  const control = new StepControl(options.runMode);
  const replies = new ReplyStore(log, control, options);
  const parts = { name: basename(folder), ...open(), files, log, control, replies };
  const { context, notes } = flowContext(parts, options);

  const playing = control.follow(flow.play(context)).finally(() => replies.caller.checkSaved());
  const ending = await endOf(playing);
  const [unreplaced] = replies.unreplaced;
  if (unreplaced && ending?.status === "done") {
    ending.status = "failed";
    ending.error = `The old reply to ${unreplaced.call} still stands. ${unreplaced.message}`;
  }
  const session = relative(options.dir, folder);
  const waiting = control.waiting
    .map((paths) => fromProject(paths, session))
    .sort((a, b) => byText(a.reply, b.reply));
  const facts = {
    session,
    kind: flow.kind,
    status: ending?.status ?? (waiting.length > 0 ? "waiting" as const : "running" as const),
    waiting: ending ? [] : waiting,
    stale: replies.stale.toSorted(),
    failures: [...notes.failures, ...replies.unreplaced].sort((a, b) => byText(a.call, b.call)),
    warnings: notes.warnings,
    usage: log.usage(),
    ...ending,
  };
  const document = [...notes.draw({}), ...reportFooter(facts)];
  const report = reportText(document, facts.status);
  if (!reading && files.has("session.md")) saveReport(context, report);
  const viewed = options.view && [...notes.draw(options.view), ...reportFooter(facts)];
  return { state: { ...facts, report }, document: viewed ?? document };
}

type FlowEnding<Result> = Pick<SessionState<Result>, "status" | "result" | "error">;

async function endOf<Result>(
  playing: Promise<{ result: Result } | undefined>,
): Promise<FlowEnding<Result> | undefined> {
  try {
    const finished = await playing;
    return finished && { status: "done", result: finished.result };
  } catch (error) {
    if (!(error instanceof SessionFailure)) throw error;
    return { status: "failed", error: error.message, result: error.soFar as Result };
  }
}

/** The session in `folder`, ready to be played by `flow`, which must be of its kind. */
export function savedSession<Settings, Result>(
  folder: string,
  flow: BuiltInFlow<Settings, Result>,
): Playable<Settings, Result> {
  return {
    folder,
    flow,
    open() {
      const { kind, format, begun, settingsFor } = readSessionMd(folder);
      if (kind === flow.kind) {
        return { settings: settingsFor(flow), rules: replayRulesOf(format), begun };
      }
      throw new InputError(
        `Cannot use ${basename(folder)} here: its kind is ${kind}, and this needs ${flow.kind}`,
      );
    },
  };
}

/** The failures, warnings and report that a flow gathers as it plays. */
interface FlowNotes {
  failures: CallFailure[];
  warnings: string[];
  draw(view: View): Block[];
}

interface SessionParts<Settings> {
  name: string;
  rules: ReplayRules;
  settings: Settings;
  files: SessionFiles;
  log: CallLog;
  control: StepControl;
  replies: ReplyStore;
}

/** The context for one play of a flow. */
function flowContext<Settings>(
  { log, control, replies, ...session }: SessionParts<Settings>,
  options: PlayOptions,
): { context: BuiltInContext<Settings>; notes: FlowNotes } {
  const { files } = session;
  const notes: FlowNotes = { failures: [], warnings: [], draw: () => [] };
  let announced = 0;

  const context: BuiltInContext<Settings> = {
    ...session,
    dir: options.dir,
    reading: options.runMode === "read",
    retrying: Boolean(options.retry),
    async attempt(name, { keep, ...question }) {
      const { engine, prompt } = question;
      const fetch = () => readReply(replies, { name, question });
      const onEdited = (wasWritten: boolean): void => {
        const record = log.record(name);
        const isFromAnotherCall = wasWritten && !record;
        if (!isFromAnotherCall && !isOutdated(record, promptOf(prompt))) return;
        context.warn(
          `${keep!.file} has your edits, so it stands, though what led to it has since changed. ` +
            "To replace it, delete it and run with --refresh.",
        );
      };
      const reply =
        await (keep ? editableReply(files, { ...keep, engine, fetch, onEdited }) : fetch());
      if (reply.ok) return { ok: true, value: reply.value, engine: reply.engine };
      notes.failures.push(reply.failure);
      return { ok: false, failure: reply.failure };
    },
    async ask(name, question) {
      const outcome = await context.attempt(name, question);
      if (outcome.ok) return outcome.value;
      throw new SessionFailure(`Cannot get the reply ${name}: ${outcome.failure.message}`);
    },
    calls: (prefix) => log.calls(prefix),
    show: (draw) => void (notes.draw = draw),
    report: (markdown) => context.show(() => [{ markdown }]),
    announce(blocks) {
      if (replies.made > announced) options.onTurn?.(blocks);
      announced = replies.made;
    },
    say: (message) => options.onEvent?.({ type: "notice", message }),
    warn: (message) => void notes.warnings.push(message),
    pause: (waiting) => control.pause(waiting),
  };
  return { context, notes };
}
