import correctionText from "../../../templates/prompts/correction.md" with { type: "text" };
import { isManual } from "../../engines/engine_name.ts";
import * as z from "../../files/zod.ts";
import { byText } from "../../text/by_text.ts";
import { fingerprint } from "../../text/fingerprint.ts";
import { clipped, oneLine } from "../../text/phrases.ts";
import { printable } from "../../text/printable.ts";
import type { BuiltInQuestion, Editable } from "../built_in_flow.ts";
import type { Outcome } from "../flow.ts";
import type { SessionFiles } from "../folder/session_files.ts";
import { type Prompt, promptOf, template } from "../prompt.ts";
import { correctionOf } from "./call_log.ts";
import type { ReplyStore, SavedReply } from "./reply_store.ts";

const correctionPrompt = template("correction", correctionText);
const QUOTED_BAD_REPLY = 20_000;

/** An outcome that still has the text it was read from, if there was one. */
type OutcomeWithText<Value> = Outcome<Value> & { text?: string };

/** The value read from a reply, after one correction if the first could not be read. */
export async function readReply<Value>(
  replies: ReplyStore,
  { name, question }: { name: string; question: BuiltInQuestion<Value> },
): Promise<OutcomeWithText<Value>> {
  const { read = (text: string) => text as Value } = question;
  const prompt = promptOf(question.prompt);
  const saved = await replies.get(name, { ...question, prompt });
  const first = await readWith(read, saved);
  if (first.ok || first.text === undefined) return first;

  const problem = first.failure.message;
  if (!isManual(question.engine)) replies.refuseIfByHand(saved, problem);
  const call = correctionOf(name);
  const second = await readWith(
    read,
    await replies.get(call, {
      ...question,
      prompt: correcting(prompt, { badReply: first.text, problem }),
      because: `The reply to ${name} could not be used. ${problem}`,
      isUsable: async (text) => (await readWith(read, { ...saved, text })).ok,
    }),
  );
  if (second.ok || second.text === undefined) return second;
  const message = `The reply was unusable, even after a correction. ${second.failure.message} ` +
    `You can fix it in the session's calls/${call}.reply.md.`;
  return { ok: false, failure: { ...second.failure, message } };
}

async function readWith<Value>(
  read: (text: string) => Value | Promise<Value>,
  saved: SavedReply,
): Promise<OutcomeWithText<Value>> {
  const { call, engine, text, failure = { kind: "empty", message: "The reply is blank." } } = saved;
  if (text === undefined) return { ok: false, failure: { call, engine, ...failure } };
  try {
    return { ok: true, value: await read(afterThinking(printable(text).trim())), engine, text };
  } catch (error) {
    const cause = oneLine(error instanceof Error ? error.message : String(error));
    const message = /[.?!]$/.test(cause) ? cause : `${cause}.`;
    return { ok: false, failure: { call, engine, kind: "malformed", message }, text };
  }
}

function correcting(prompt: Prompt, slip: { badReply: string; problem: string }): Prompt {
  return {
    inputs: [prompt.inputs, slip.badReply],
    async render(dir) {
      const request = await prompt.render(dir);
      const reply = clipped(slip.badReply, QUOTED_BAD_REPLY);
      return await correctionPrompt({ request, reply, problem: slip.problem }).render(dir);
    },
  };
}

const END = "</think>";

/** A reply without its opening `<think>` block, in which a reasoning model may draft a whole answer. */
function afterThinking(reply: string): string {
  const end = reply.indexOf(END);
  if (end === -1) return reply;
  const before = reply.slice(0, end);
  // Some chat templates put the opening tag in the prompt, so the reply has only the closing one.
  const isUnopened = /(^|\n)$/.test(before) && !/```|<think>/.test(before);
  return reply.startsWith("<think>") || isUnopened ? reply.slice(end + END.length).trim() : reply;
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
export async function editableReply<Value>(
  files: SessionFiles,
  options: Editable<Value> & {
    engine: string;
    fetch(): Promise<OutcomeWithText<Value>>;
    onEdited(wasWritten: boolean): void;
  },
): Promise<OutcomeWithText<Value>> {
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
