import type { Block } from "../text/document.ts";
import type { CallLog } from "./call_log.ts";
import { editableReply } from "./editable_reply.ts";
import type { Failure } from "./flow.ts";
import type { Pace } from "./pace.ts";
import { promptOf } from "./prompt.ts";
import { readReply } from "./read_reply.ts";
import type { SessionFiles } from "./session_files.ts";
import { type AskingOptions, isOutdated, type Texts } from "./texts.ts";
import { SessionFailure, type ToolContext } from "./tool.ts";

/** How to play a flow. */
export interface PlayOptions extends AskingOptions {
  /** Receives each turn that a tool announces. */
  onTurn?(blocks: Block[]): void;
}

/** What a flow has to show for itself, besides its result. It fills up as the flow plays. */
export interface Notes {
  failures: Failure[];
  warnings: string[];
  draw(): Block[];
}

interface Parts<Settings> {
  name: string;
  settings: Settings;
  files: SessionFiles;
  log: CallLog;
  pace: Pace;
  texts: Texts;
}

/** The context for one play of a flow. */
export function toolContext<Settings>(
  { name, settings, files, log, pace, texts }: Parts<Settings>,
  options: PlayOptions,
): { context: ToolContext<Settings>; notes: Notes } {
  const notes: Notes = { failures: [], warnings: [], draw: () => [] };
  let announced = 0;

  const context: ToolContext<Settings> = {
    settings,
    name,
    dir: options.dir,
    files,
    reading: options.reach === "read",
    retrying: Boolean(options.retry),
    async attempt(name, { keep, ...question }) {
      const { engine, prompt } = question;
      const fetch = () => readReply(texts, { name, question });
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
      if (texts.made > announced) options.onTurn?.(blocks);
      announced = texts.made;
    },
    say: (message) => options.onEvent?.({ type: "notice", message }),
    warn: (message) => void notes.warnings.push(message),
    pause: (waiting) => pace.pause(waiting),
  };
  return { context, notes };
}
