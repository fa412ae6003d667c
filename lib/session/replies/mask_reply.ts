// A reply is saved where git tracks it, and a model may quote any secret that it has seen.
import { possibleSecrets, unpublished } from "../../secrets/find_secrets.ts";
import { type Secret, secretsInFile } from "../../secrets/recognise.ts";
import { Secrets } from "../../secrets/secrets.ts";
import { noteFor } from "../folder/private_context.ts";

/** Takes the secrets out of a text, given the private texts that its prompt had. */
export type ReplyMask = (reply: string, texts: string[]) => Promise<string>;

/** The mask for the project in `dir`. It looks for the project's secrets while the first call is made. */
export function replyMaskFor(dir: string): ReplyMask {
  const known = possibleSecrets(dir, Deno.env.toObject());
  return async (reply, texts) => {
    const possible = [...await known, ...texts.flatMap((text) => secretsInFile(text, "--context"))];
    // One short line, such as "yes", may be in a reply by chance.
    const whole = texts.filter((text) => text.trim().length >= 16)
      .reduce((rest, text) => rest.replaceAll(text.trim(), noteFor(text)), reply);
    const isQuoted = (secret: Secret): boolean =>
      new Secrets([secret]).foundIn(whole) !== undefined;
    return (await unpublished(possible.filter(isQuoted), { dir })).mask(whole);
  };
}
