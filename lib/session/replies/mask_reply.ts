// A reply is saved where git tracks it, and a model may quote any secret that it has seen.
import type { SecretFinder } from "../../secrets/find_secrets.ts";
import { secretsInFile } from "../../secrets/recognise.ts";
import { noteFor } from "../folder/private_context.ts";

/** A reply without the project's secrets, and without the private `texts` that its prompt had. */
export async function maskReply(
  reply: string,
  { texts, find }: { texts: string[]; find: SecretFinder },
): Promise<string> {
  // One short line, such as "yes", may be in a reply by chance.
  const rest = texts.filter((text) => text.trim().length >= 16)
    .reduce((rest, text) => rest.replaceAll(text.trim(), noteFor(text)), reply);
  return (await find(rest, texts.flatMap((text) => secretsInFile(text, "--context")))).mask(rest);
}
