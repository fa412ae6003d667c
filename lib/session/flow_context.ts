import type { ReplayRules } from "../migrate/older_session.ts";
import type { Block } from "../text/document.ts";
import { type BuiltInContext, SessionFailure, type View } from "./built_in_flow.ts";
import type { CallFailure } from "./flow.ts";
import type { SessionFiles } from "./folder/session_files.ts";
import { promptOf } from "./prompt.ts";
import type { CallLog } from "./replies/call_log.ts";
import { editableReply } from "./replies/editable_reply.ts";
import { readReply } from "./replies/read_reply.ts";
import { type AskingOptions, isOutdated, type ReplyStore } from "./replies/reply_store.ts";
import type { StepControl } from "./step_control.ts";

/** How to play a flow. */
export interface PlayOptions extends AskingOptions {
  /** Receives each turn that a flow announces. */
  onTurn?(blocks: Block[]): void;
  /** How to draw the document that the play returns. */
  view?: View;
}

/** What a flow has to show for itself, besides its result. It fills up as the flow plays. */
export interface FlowNotes {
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
export function flowContext<Settings>(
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
