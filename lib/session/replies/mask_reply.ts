// A reply is saved where git tracks it, and a model may quote any secret that it has seen.
import { attempt } from "../../files/stat.ts";
import type { SecretFinder } from "../../secrets/find_secrets.ts";
import { secretsInFile } from "../../secrets/recognise.ts";
import { squashed } from "../../text/phrases.ts";
import { noteFor } from "../folder/private_context.ts";

/** A reply without the project's secrets, and without the private `texts` that its prompt had. */
export async function maskReply(
  reply: string,
  { texts, find }: { texts: string[]; find: SecretFinder },
): Promise<string> {
  // One short line, such as "yes", may be in a reply by chance.
  const rest = texts.filter((text) => text.trim().length >= 16)
    .reduce(
      (rest, text) => rest.replaceAll(text.trim(), noteFor(text)),
      withoutQuotes(reply, texts),
    );
  return (await find(rest, texts.flatMap((text) => secretsInFile(text, "--context")))).mask(rest);
}

/** A riff asks for quotes as evidence. One from a private text gives way to that text's note. */
function withoutQuotes(reply: string, texts: string[]): string {
  return reply.replace(/(?<="quote"\s{0,9}:\s{0,9})"(?:[^"\\]|\\.)+"/gi, (json) => {
    const quote = squashed(attempt(() => JSON.parse(json)) ?? json.slice(1, -1));
    const source = quote && texts.find((text) => squashed(text).includes(quote));
    return source ? JSON.stringify(noteFor(source)) : json;
  });
}
