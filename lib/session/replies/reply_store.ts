import { isManual } from "../../engines/engine_name.ts";
import { InputError } from "../../errors.ts";
import { fingerprint } from "../../text/fingerprint.ts";
import type { BuiltInQuestion } from "../built_in_flow.ts";
import type { CallFailure } from "../flow.ts";
import type { Prompt } from "../prompt.ts";
import type { RunMode, StepControl } from "../step_control.ts";
import { type CallLog, type CallRecord, correctionOf } from "./call_log.ts";
import { Caller, type CallerOptions } from "./caller.ts";

/** Which calls may be made. */
export interface AskingOptions extends CallerOptions {
  runMode: RunMode;
  /** Ask failed calls again. */
  retry?: boolean;
  /** Ask stale calls again. */
  refresh?: boolean;
}

/** What the log holds for a call: its text, or else its failure. */
export interface SavedReply extends Pick<CallFailure, "call" | "engine"> {
  text?: string;
  failure?: Pick<CallFailure, "kind" | "message">;
}

interface Asking extends Omit<BuiltInQuestion<unknown>, "prompt"> {
  prompt: Prompt;
  /** What to tell the person when this is asked. */
  because?: string;
  /** A saved reply that fails this counts as a failed call, which a retry asks again. */
  isUsable?(text: string): Promise<boolean>;
}

interface OnDisk {
  text?: string;
  record?: CallRecord;
  outdated: boolean;
}

/** Whether a call was made with other inputs than this prompt has. */
export function isOutdated(record: CallRecord | undefined, { inputs }: Prompt): boolean {
  return record !== undefined && record.inputs !== fingerprint(inputs);
}

/** Returns a call's saved reply, or makes the call if none is saved. */
export class ReplyStore {
  readonly stale: string[] = [];
  /** The calls that failed to replace a reply, which therefore still stands. */
  readonly unreplaced: CallFailure[] = [];
  /** How many calls this play has made. */
  made = 0;
  readonly caller: Caller;
  readonly #names = new Set<string>();

  constructor(
    private readonly log: CallLog,
    private readonly control: StepControl,
    private readonly options: AskingOptions,
  ) {
    this.caller = new Caller(log, options);
  }

  async get(name: string, question: Asking): Promise<SavedReply> {
    if (this.#names.has(name.toLowerCase())) {
      throw new InputError(`Cannot ask "${name}" twice: give each call a name of its own`);
    }
    this.#names.add(name.toLowerCase());

    let saved = this.#look(name, question.prompt);
    if (await this.#needsAsking(name, { ...saved, ...question })) {
      await (isManual(question.engine)
        ? this.#askPerson(name, question)
        : this.#call(name, question));
      saved = this.#look(name, question.prompt);
    }
    const { text, record, outdated } = saved;
    if (text !== undefined && outdated) this.stale.push(name);
    return {
      call: name,
      engine: record?.engine ?? question.engine,
      text,
      failure: record?.failure,
    };
  }

  /** Throws if a person's edit made a reply unreadable. No model could tell what they meant. */
  refuseIfByHand({ call, text }: SavedReply, problem: string): void {
    const { log } = this;
    if (!log.isByHand(call, text!) || log.reply(correctionOf(call)) !== undefined) return;
    throw new InputError(
      `Cannot use ${log.shownReply(call)} as it was edited. ${problem} ` +
        "Fix it, or delete it to have the call made again.",
    );
  }

  #look(name: string, prompt: Prompt): OnDisk {
    const [text, record] = [this.log.reply(name), this.log.record(name)];
    return { text, record, outdated: isOutdated(record, prompt) };
  }

  async #needsAsking(name: string, call: OnDisk & Asking): Promise<boolean> {
    const { text, record, outdated, engine, past, isUsable } = call;
    const { refresh = false, retry = false } = this.options;
    // Replies that are built on one that could not be refreshed would only go stale again.
    if (text !== undefined && refresh && outdated) return this.unreplaced.length === 0;
    if (text === undefined && !record?.failure) return true;

    const isRetried = retry && (text === undefined || await isUsable?.(text) === false);
    if (!past) {
      // A failure stands only for the engine and the inputs that failed.
      return isRetried || (text === undefined && (outdated || record!.engine !== engine));
    }
    if (isRetried && !refresh) {
      this.#say(
        `${name} is not retried, as later turns came after it. To redo those too, add --refresh.`,
      );
    }
    return isRetried && refresh;
  }

  async #call(
    name: string,
    { engine, prompt, schema, repo, relay, because }: Asking,
  ): Promise<void> {
    const unreplaced = await this.control.call(async () => {
      if (because) this.#say(because);
      const call = { name, engine, schema, repo, relay, inputs: fingerprint(prompt.inputs) };
      return await this.caller.make({ ...call, prompt: await prompt.render(this.options.dir) });
    });
    if (unreplaced) this.unreplaced.push(unreplaced);
    this.made++;
  }

  async #askPerson(name: string, { engine, prompt, because }: Asking): Promise<void> {
    const { log, control } = this;
    const inputs = fingerprint(prompt.inputs);
    if (["read", "redraw"].includes(this.options.runMode)) {
      return await control.pause(log.record(name)?.inputs === inputs ? log.paths(name) : undefined);
    }
    const before = log.reply(name);
    const text = await prompt.render(this.options.dir);
    // The person may have saved the reply while the prompt was being made.
    if (log.reply(name) !== before) return;

    if (because) this.#say(`${because} Fix that reply, or answer the correction.`);
    const { keptPrompt: kept } = log.save(name, { prompt: text, record: { engine, inputs } });
    if (kept) this.#say(`A reply goes in a file of its own. Your edit of the prompt is in ${kept}`);
    const { prompt: whole, held } = this.caller.reveal(text);
    if (held.length > 0) {
      this.#say(`The prompt with its private files is ${log.keepPrivately(whole)}`);
    }
    await control.pause(log.paths(name));
  }

  #say(message: string): void {
    this.options.onEvent?.({ type: "notice", message });
  }
}
