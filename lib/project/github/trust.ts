// Anyone can write in an issue or a comment, and the agent would act on it with the person's rights.
import * as z from "../../files/zod.ts";
import { printable } from "../../text/printable.ts";
import { type GitHub, ifFound } from "./github.ts";

/** Something that was written on GitHub. */
export interface Writing {
  author: string;
  /** Such as "issue #12". */
  what: string;
  text: string;
}

/** Shows a person the words of someone who lacks write access, and asks whether to take them. */
export type Confirm = (writing: Writing) => Promise<boolean>;

/** The login of an author. One whose account is deleted has none. */
export const authorSchema = z.object({ login: z.string() }).nullable()
  .transform((user) => user?.login ?? "");

/** What an author wrote, as the page shows it: without control characters or hidden comments. */
export const bodySchema = z.string().nullish().transform((text) =>
  printable(text ?? "").replace(/(```[^]*?```|`[^`\n]*`)|<!--[^]*?-->/g, "$1").trim()
);

/** Decides whose words are taken. */
export class Trust {
  /** A line on each writing that was left out. */
  readonly notes: string[] = [];
  readonly #permissions = new Map<string, string | undefined>();

  constructor(private readonly github: GitHub, private readonly confirm?: Confirm) {}

  async takes(writing: Writing): Promise<boolean> {
    const { author, what } = writing;
    if (await this.#mayWrite(author) || await this.confirm?.(writing)) return true;
    this.notes.push(
      `Left out: ${what}, as ${author || "its author"} is not known to have write access.`,
    );
    return false;
  }

  /** To be a member or a collaborator is not enough, since either may only be able to read. */
  async #mayWrite(login: string): Promise<boolean> {
    if (login && !this.#permissions.has(login)) {
      const path = `collaborators/${encodeURIComponent(login)}/permission`;
      const reply = await ifFound(this.github.get(path, z.object({ permission: z.string() })));
      this.#permissions.set(login, reply?.permission);
    }
    return /^(admin|maintain|write)$/.test(this.#permissions.get(login) ?? "");
  }
}
