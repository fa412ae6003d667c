// The near end of templates/engines/landlock_thread.js. Whole streams could be handed between threads,
// but setting those up takes longer than starting the program does.
import code from "../../templates/engines/landlock_thread.js" with { type: "text" };
import type { Child } from "./spawn.ts";

/** A thread that starts programs under some Landlock rules. It starts none until it is bound. */
export class LandlockThread implements Disposable {
  readonly #worker: Worker;
  readonly #waiting = new Map<number, PromiseWithResolvers<never>>();
  #asked = 0;

  constructor() {
    const url = `data:text/javascript,${encodeURIComponent(code)}`;
    this.#worker = new Worker(url, { type: "module" });
    this.#worker.onmessage = ({ data: { id, result, error } }) => {
      const { resolve, reject } = this.#waiting.get(id)!;
      this.#waiting.delete(id);
      if (error) reject(error);
      else resolve(result);
    };
  }

  /** Binds it for good. `rules` is a file descriptor, which the thread closes. */
  bind(rules: number): this {
    this.#ask("bind", rules);
    return this;
  }

  /** Starts a program whose three streams are all piped. */
  async spawn(command: string[], options: Deno.CommandOptions): Promise<Child> {
    const pid = await this.#ask<number>("spawn", command, options);
    return {
      pid,
      status: this.#ask("status", `${pid} status`),
      stdin: new WritableStream({
        write: (bytes) => this.#ask("write", `${pid} stdin`, bytes),
        close: () => this.#ask("close", `${pid} stdin`),
      }),
      stdout: this.#output(`${pid} stdout`),
      stderr: this.#output(`${pid} stderr`),
    };
  }

  [Symbol.dispose](): void {
    this.#worker.terminate();
  }

  #output(name: string): ReadableStream<Uint8Array> {
    return new ReadableStream({
      pull: async (stream) => {
        const bytes = await this.#ask<Uint8Array | undefined>("read", name);
        if (bytes) stream.enqueue(bytes);
        else stream.close();
      },
      cancel: () => this.#ask("cancel", name),
    });
  }

  #ask<Result>(job: string, ...args: unknown[]): Promise<Result> {
    const [id, answer] = [this.#asked++, Promise.withResolvers<never>()];
    this.#waiting.set(id, answer);
    this.#worker.postMessage({ id, job, args });
    return answer.promise;
  }
}
