// A warning is something that a person should look at. Its `kind` is for code, and its `message` for them.
import * as z from "../../files/zod.ts";

/** These hold only until the next start, which takes the matter up. */
const PASSING = [
  "agent dismissed",
  "note undelivered",
  "request waiting",
  "task set aside",
  "uncommitted",
  "commit failed",
  "ignored on branch",
  "branch behind",
  "left out",
  "write refused",
  "holds secret",
] as const;

/** These are part of the run's history. */
const LASTING = [
  "agent refused",
  "unconfined",
  "checkout changed",
  "no price",
  "changes taken over",
  "changes in the way",
  "ignored in lane",
  "submodule changed",
  "only in checkout",
  "new protected file",
  "restored",
  "gate in doubt",
  "green at start",
  "finding",
  "unaudited",
  "request unreviewed",
  "tests lost",
  "edited in audit",
  "unseen by reviewer",
  "sent back",
  "overruled",
  "other",
] as const;

/** The fields of a warning. */
export const warningSchema = z.object({
  kind: z.enum([...PASSING, ...LASTING]),
  /** The path of a `new protected file` or of one that `holds secret`, or the check that was `overruled`. */
  subject: z.string().optional(),
  message: z.string(),
});

/** Something that a person should look at. */
export type Warning = z.output<typeof warningSchema>;

/** The warnings that stand. Each is given once. */
export class Warnings {
  readonly #byMessage = new Map<string, Warning>();

  get messages(): string[] {
    return [...this.#byMessage.keys()];
  }

  has({ message }: Warning): boolean {
    return this.#byMessage.has(message);
  }

  hasAbout(kind: Warning["kind"], subject: string): boolean {
    return this.#byMessage.values().some((it) => it.kind === kind && it.subject === subject);
  }

  add(warning: Warning): void {
    this.#byMessage.set(warning.message, warning);
  }

  /** Drops those that a new start takes up. */
  dropPassing(): void {
    for (const { kind, message } of this.#byMessage.values()) {
      if (PASSING.some((it) => it === kind)) this.#byMessage.delete(message);
    }
  }
}
