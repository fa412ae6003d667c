import type { EngineClient } from "../../engines/client.ts";
import type { Engine } from "../../engines/engine.ts";
import { CallError } from "../../engines/failure.ts";
import { EngineError, RiffloopError } from "../../errors.ts";
import { type SecretFinder, secretFinderFor } from "../../secrets/find_secrets.ts";
import type { BuiltInQuestion } from "../built_in_flow.ts";
import { reveal, type Revealed } from "../folder/private_context.ts";
import type { CallFailure } from "../flow.ts";
import type { SessionEvent } from "../session_state.ts";
import type { CallLog, CallRecord } from "./call_log.ts";
import { maskReply } from "./mask_reply.ts";

/** What making calls depends on. */
export interface CallerOptions {
  /** The project folder. */
  dir: string;
  engines?: Record<string, Engine>;
  signal?: AbortSignal;
  onEvent?(event: SessionEvent): void;
}

/** One call, ready to be made. */
interface PreparedCall extends Pick<BuiltInQuestion, "engine" | "schema" | "repo" | "relay"> {
  name: string;
  prompt: string;
  /** The fingerprint of what the prompt was made from. */
  inputs: string;
}

/** Puts calls to engines and saves what comes back. */
export class Caller {
  /** A message for each reply that could not be saved, with the reply in it. */
  readonly #unsaved: string[] = [];
  #client?: Promise<EngineClient>;
  #findSecrets?: SecretFinder;

  constructor(private readonly log: CallLog, private readonly options: CallerOptions) {}

  /** Makes a call. A failure is saved like a reply, unless it would replace one: then it is returned. */
  async make({ name, engine, inputs, ...request }: PreparedCall): Promise<CallFailure | undefined> {
    const { signal, onEvent } = this.options;
    const client = await this.#openClient();
    client.check(engine);
    signal?.throwIfAborted();
    this.log.ensureWritable();

    onEvent?.({ type: "asking", call: name, engine });
    const started = performance.now();
    const { prompt } = request;
    const { prompt: whole, held } = this.reveal(prompt);
    const find = this.#findSecrets ??= secretFinderFor(this.options.dir);
    const mask = (text: string): Promise<string> =>
      maskReply(text, { dir: this.options.dir, held, find });
    const answer = await client.ask(engine, { ...request, prompt: whole, signal }).catch(
      (error) => {
        if (error instanceof EngineError) return error;
        throw error;
      },
    );
    const milliseconds = Math.round(performance.now() - started);

    if (answer instanceof EngineError) {
      const { kind } = answer;
      const output = answer instanceof CallError && answer.output;
      const kept = output
        ? ` What it printed is in ${this.log.keepOutput(name, await mask(output))}`
        : "";
      const message = await mask(answer.message) + kept;
      onEvent?.({ type: "failed", call: name, engine, kind, message });
      if (this.log.reply(name) !== undefined) return { call: name, engine, kind, message };
      this.log.save(name, { prompt, record: { engine, inputs, failure: { kind, message } } });
      return;
    }
    const reply = await mask(answer.text);
    const { model, inputTokens, outputTokens, costUsd } = answer;
    const record = { engine, model, inputs, milliseconds, inputTokens, outputTokens, costUsd };
    this.#saveReply(name, { prompt, record, reply });
    onEvent?.({ type: "replied", call: name, engine, milliseconds });
  }

  /** Puts the private files into a prompt, and says so of any that this clone lacks. */
  reveal(prompt: string): Revealed {
    const revealed = reveal(prompt, this.log.files);
    for (const file of revealed.lacking) {
      const message =
        `This call goes without a private --context file, as ${file} is not in this clone.`;
      this.options.onEvent?.({ type: "notice", message });
    }
    return revealed;
  }

  /** Throws one error that holds every unsaved reply. The flow would report only the first. */
  checkSaved(): void {
    if (this.#unsaved.length > 0) throw new RiffloopError(this.#unsaved.join("\n\n"));
  }

  #saveReply(name: string, call: { prompt: string; record: CallRecord; reply: string }): void {
    try {
      this.log.save(name, call);
    } catch (error) {
      if (!(error instanceof RiffloopError)) throw error;
      const path = this.log.paths(name).reply;
      this.#unsaved.push(
        `${error.message}\nThis reply was not saved. To keep it, put it in the session's ${path}:` +
          `\n\n${call.reply}`,
      );
      throw error;
    }
  }

  // Loaded on first use: reading a session needs no engine, and no riffloop.yaml.
  #openClient(): Promise<EngineClient> {
    const { dir, engines } = this.options;
    return this.#client ??= import("../../engines/client.ts")
      .then(({ openClient }) => openClient(dir, { engines }));
  }
}
