import { isManual } from "../../engines/engine_name.ts";
import { FAILURE_KINDS, InputError } from "../../errors.ts";
import { LIMITS } from "../../files/limits.ts";
import { refuseConflictMarkers } from "../../files/text_mistakes.ts";
import * as z from "../../files/zod.ts";
import { fingerprint } from "../../text/fingerprint.ts";
import { privateFiles } from "../folder/private_context.ts";
import { REPLACED, type SessionFiles } from "../folder/session_files.ts";
import type { SessionUsage, Waiting } from "../session_state.ts";

const recordSchema = z.object({
  engine: z.string(),
  model: z.string().optional(),
  /** Fingerprints: of what the prompt was made from, and of the two files as they were written. */
  inputs: z.string(),
  prompt: z.string().optional(),
  reply: z.string().optional(),
  milliseconds: z.number().optional(),
  inputTokens: z.number().optional(),
  outputTokens: z.number().optional(),
  costUsd: z.number().optional(),
  failure: z.object({ kind: z.enum(FAILURE_KINDS), message: z.string() }).optional(),
});

/** What is known of a call besides its prompt and its reply. */
export type CallRecord = z.output<typeof recordSchema>;

/** A call that has been made, or put to a person. */
export interface CallSummary {
  call: string;
  engine: string;
  /** The model that answered, if the engine said. */
  model?: string;
  answered: boolean;
}

const RECORD = ".meta.json";
const CORRECTION = ".correction";

/** The name of the second try at a call. */
export function correctionOf(name: string): string {
  return name + CORRECTION;
}

/** A session's `calls/` folder. A call has been answered exactly when its reply file has text. */
export class CallLog {
  /** The calls' names, listed again only after a change, since a replay asks at every turn. */
  #called?: string[];

  constructor(readonly files: SessionFiles) {}

  paths(name: string): Waiting {
    if (!/^[\p{L}\p{N}][\p{L}\p{N}_.-]{0,179}$/u.test(name)) {
      throw new InputError(`Cannot name a call "${name}": use letters, digits, dots and dashes`);
    }
    return { prompt: `calls/${name}.prompt.md`, reply: `calls/${name}.reply.md` };
  }

  /** A reply's file, as a message should name it. */
  shownReply(name: string): string {
    return this.files.shown(this.paths(name).reply);
  }

  record(name: string): CallRecord | undefined {
    return this.files.readJson(`calls/${name}${RECORD}`, recordSchema);
  }

  reply(name: string): string | undefined {
    const path = this.paths(name).reply;
    if (!this.files.has(path)) return undefined;
    const reply = this.files.read(path, LIMITS.reply);
    // A model may well write about conflict markers; only an edit can have put real ones here.
    if (reply.includes("<<<<<<< ") && this.isByHand(name, reply)) {
      refuseConflictMarkers(reply, this.shownReply(name));
    }
    return reply.trim() || undefined;
  }

  /** Whether a person wrote or edited this reply. */
  isByHand(name: string, reply: string): boolean {
    return this.record(name)?.reply !== textFingerprint(reply);
  }

  /** Saves a call. The reply goes last, so a call that is cut off half-way counts as not made. */
  save(
    name: string,
    call: { prompt: string; record: CallRecord; reply?: string },
  ): { keptPrompt?: string } {
    const { prompt, record, reply } = call;
    this.#setAside(name);
    const keptPrompt = this.#keepEditedPrompt(name);
    this.files.write(this.paths(name).prompt, prompt);
    this.files.writeJson(`calls/${name}${RECORD}`, {
      ...record,
      prompt: isManual(record.engine) ? textFingerprint(prompt) : undefined,
      reply: reply && textFingerprint(reply),
    });
    if (reply) this.files.write(this.paths(name).reply, reply);
    return { keptPrompt };
  }

  /** Saves an engine's output that held no reply, since a person may find one in it. Returns its path. */
  keepOutput(name: string, output: string): string {
    const path = `calls/${name}.${fingerprint(output)}.output.txt`;
    this.files.write(path, output);
    return path;
  }

  /** Saves a prompt that has private files in it, where git does not see it. Returns it as shown. */
  keepPrivately(prompt: string): string {
    const files = Object.entries(privateFiles(prompt, `${fingerprint(prompt)}.prompt.md`));
    for (const [path, text] of files) this.files.write(path, text);
    return this.files.shown(files.at(-1)![0]);
  }

  /** Copies a prompt that a person has typed in, as their reply may be there. Returns the copy. */
  #keepEditedPrompt(name: string): string | undefined {
    const { prompt: path } = this.paths(name);
    const written = this.record(name)?.prompt;
    if (!written || !this.files.has(path)) return undefined;
    const text = this.files.read(path, LIMITS.report);
    if (textFingerprint(text) === written) return undefined;
    const kept = `${REPLACED}/${name}.${textFingerprint(text)}.prompt.md`;
    this.files.write(kept, text);
    return kept;
  }

  calls(prefix: string): CallSummary[] {
    this.#called ??= [...new Set([...this.#names("", RECORD), ...this.#names("", ".reply.md")])];
    return this.#called.filter((call) => call.startsWith(prefix) && !call.endsWith(CORRECTION))
      .map((call) => {
        const { engine = "manual", model } = this.record(call) ?? {};
        return { call, engine, model, answered: this.reply(call) !== undefined };
      });
  }

  /** The prompts that were put to a person and have no reply yet. */
  unanswered(): Waiting[] {
    return this.#names("", ".prompt.md")
      .filter((name) => this.reply(name) === undefined && !this.record(name)?.failure)
      .map((name) => this.paths(name));
  }

  /** Throws if the folder cannot be written, so that no reply is paid for and then dropped. */
  ensureWritable(): void {
    this.files.ensureWritable("calls");
  }

  usage(): SessionUsage {
    const records = [...this.#names("", ".reply.md"), ...this.#names("replaced/", ".reply.md")]
      .map((name) => this.record(name));
    const total = (key: "inputTokens" | "outputTokens" | "costUsd" | "milliseconds"): number =>
      records.reduce((sum, record) => sum + (record?.[key] ?? 0), 0);
    const priced = records.some((record) => record?.costUsd !== undefined);
    return {
      calls: records.length,
      inputTokens: total("inputTokens"),
      outputTokens: total("outputTokens"),
      costUsd: priced ? Number(total("costUsd").toFixed(6)) : null,
      milliseconds: total("milliseconds"),
    };
  }

  #names(folder: string, ending: string): string[] {
    return this.files.namesIn(`calls/${folder}`).filter((file) => file.endsWith(ending))
      .map((file) => folder + file.slice(0, -ending.length));
  }

  /** Makes it as if a call was never made, but for its cost. What a person or a model wrote is kept. */
  discard(name: string): void {
    this.#setAside(name);
    for (const call of [correctionOf(name), name]) {
      this.#keepEditedPrompt(call);
      const files = [...Object.values(this.paths(call)), `calls/${call}${RECORD}`];
      files.forEach((file) => this.files.remove(file));
    }
  }

  /** Moves a call's reply and its correction, with their records, into `calls/replaced/`. */
  #setAside(name: string): void {
    this.#called = undefined;
    this.#moveReply(correctionOf(name));
    this.#moveReply(name);
  }

  #moveReply(name: string): void {
    const reply = this.reply(name);
    if (reply === undefined) return;
    const record = this.record(name);
    const kept = `${REPLACED}/${name}.${fingerprint([reply, record])}`;
    if (record) this.files.writeJson(kept + RECORD, record);
    this.files.write(`${kept}.reply.md`, reply);
    this.files.remove(this.paths(name).reply);
  }
}

function textFingerprint(text: string): string {
  return fingerprint(text.replace(/\r\n?/g, "\n").trim());
}
