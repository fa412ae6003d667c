// A check may fail through no fault of the work: another lane had its port, or a formatter has read the
// loop's own plan. Then it is tried once more, without that cause.
import { basename } from "node:path";
import { PLAN, RECORDS } from "../../loop_script/paths.ts";
import type { HandOff } from "../run/hand_off.ts";

/** Lets the steps of a run work side by side, except for one that asks to be alone. */
export class Turns {
  readonly #running = new Set<Promise<unknown>>();
  #alone?: Promise<unknown>;
  #begun = 0;

  /** Does some work beside any other, and says whether there was any. */
  async together<T>(work: () => Promise<T>): Promise<{ result: T; hadCompany: boolean }> {
    while (this.#alone) await this.#alone;
    const [hadOthers, number] = [this.#running.size > 0, ++this.#begun];
    const running = work();
    this.#running.add(running);
    const result = await running.finally(() => this.#running.delete(running));
    return { result, hadCompany: hadOthers || this.#begun !== number };
  }

  /** Does some work once all other has ended. None begins meanwhile. */
  async alone<T>(work: () => Promise<T>): Promise<T> {
    while (this.#alone) await this.#alone;
    const running = Promise.allSettled(this.#running).then(work);
    this.#alone = running.catch(() => {}).finally(() => this.#alone = undefined);
    return await running;
  }
}

interface RetriedCheck<T> {
  attempt(): Promise<T>;
  /** What a result holds against the work. It is empty if that passed. */
  complaintIn(result: NoInfer<T>): string | undefined;
  /** Whether the check is not meant to read the loop's own files. */
  mayWithhold?: boolean;
}

/** Runs a check, and gives the result that counts. */
export async function withSecondTry<T>(
  { turns, handOff }: { turns: Turns; handOff: HandOff },
  { attempt, complaintIn, mayWithhold }: RetriedCheck<T>,
): Promise<T> {
  const { result, hadCompany } = await turns.together(attempt);
  const complaint = complaintIn(result);
  if (!complaint) return result;
  const isAboutLoop = mayWithhold &&
    (complaint.includes(basename(PLAN)) || new RegExp(`${RECORDS}/\\S*\\.json`).test(complaint));
  if (!hadCompany && !isAboutLoop) return result;
  return await turns.alone(async () => {
    using _withheld = isAboutLoop ? handOff.withhold() : undefined;
    return await attempt();
  });
}
