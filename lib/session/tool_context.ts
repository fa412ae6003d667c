import * as z from "../files/zod.ts";
import { byText } from "../text/by_text.ts";
import type { Block } from "../text/document.ts";
import { fingerprint } from "../text/fingerprint.ts";
import type { Failure } from "./flow.ts";
import type { SessionFiles } from "./folder/session_files.ts";
import { promptOf } from "./prompt.ts";
import type { CallLog } from "./replies/call_log.ts";
import { readReply, type Reply } from "./replies/read_reply.ts";
import { type AskingOptions, isOutdated, type ReplyStore } from "./replies/reply_store.ts";
import type { StepControl } from "./step_control.ts";
import { type Editable, SessionFailure, type ToolContext, type View } from "./tool.ts";

/** How to play a flow. */
export interface PlayOptions extends AskingOptions {
  /** Receives each turn that a tool announces. */
  onTurn?(blocks: Block[]): void;
  /** How to draw the document that the play returns. */
  view?: View;
}

/** What a flow has to show for itself, besides its result. It fills up as the flow plays. */
export interface Notes {
  failures: Failure[];
  warnings: string[];
  draw(view: View): Block[];
}

interface Parts<Settings> {
  name: string;
  format: number;
  settings: Settings;
  files: SessionFiles;
  log: CallLog;
  control: StepControl;
  replies: ReplyStore;
}

/** The context for one play of a flow. */
export function toolContext<Settings>(
  { log, control, replies, ...session }: Parts<Settings>,
  options: PlayOptions,
): { context: ToolContext<Settings>; notes: Notes } {
  const { files } = session;
  const notes: Notes = { failures: [], warnings: [], draw: () => [] };
  let announced = 0;

  const context: ToolContext<Settings> = {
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

/** For each editable file, fingerprints of the reply it was made from and of what was written. */
const ORIGINS = "calls/origins.json";
const originsSchema = z.record(
  z.string(),
  z.object({ reply: z.string(), written: z.array(z.string()) }),
);

/**
 * Keeps a reply's value in a JSON file, which is the source from then on. A file that a person
 * edited or wrote is used as it stands, and no call is made. One that is untouched is written
 * again only when it is deleted or its reply changes.
 */
async function editableReply<Value>(
  files: SessionFiles,
  options: Editable<Value> & {
    engine: string;
    fetch(): Promise<Reply<Value>>;
    onEdited(wasWritten: boolean): void;
  },
): Promise<Reply<Value>> {
  const { file, schema, engine } = options;
  const origins = (): z.output<typeof originsSchema> | undefined =>
    files.readOnce(ORIGINS, originsSchema);
  const look = (): { value?: Value; madeFrom?: string } => {
    const value = files.readJson(file, schema);
    const origin = origins()?.[file];
    const untouched = value !== undefined && origin?.written.includes(fingerprint(value));
    return { value, madeFrom: untouched ? origin?.reply : undefined };
  };
  const note = (origin: { reply: string; written: string[] }): void => {
    const all = Object.entries({ ...origins(), [file]: origin });
    files.writeJson(ORIGINS, Object.fromEntries(all.sort(([a], [b]) => byText(a, b))));
  };

  const before = look();
  if (before.value !== undefined && !before.madeFrom) {
    options.onEdited(origins()?.[file] !== undefined);
    return { ok: true, value: before.value, engine };
  }
  const reply = await options.fetch();
  // Looked at again, because a person may have edited the file while the call was out.
  const { value, madeFrom } = look();
  const from = fingerprint(reply.text ?? "");
  if (value !== undefined && (!madeFrom || (reply.ok && madeFrom === from))) {
    return { ok: true, value, engine: reply.ok ? reply.engine : engine };
  }
  if (!reply.ok) return reply;

  // Both the old and the new content count as untouched until the write is known to be done.
  const fresh = schema.parse(reply.value);
  const written = [fingerprint(fresh)];
  if (value !== undefined) note({ reply: madeFrom!, written: [fingerprint(value), ...written] });
  else note({ reply: from, written });
  files.writeJson(file, fresh);
  note({ reply: from, written });
  return { ...reply, value: fresh };
}
