// A reply is saved where git tracks it, and a model may quote any secret that it has seen.
import { resolve } from "node:path";
import { isWithin } from "../../files/exists.ts";
import { textIfAny } from "../../files/read_text.ts";
import { statOf } from "../../files/stat.ts";
import type { SecretFinder } from "../../secrets/find_secrets.ts";
import { secretsInFile } from "../../secrets/recognise.ts";
import { findJson } from "../../text/find_json.ts";
import { squashed } from "../../text/phrases.ts";
import { filesIn } from "../folder/context_files.ts";
import { isNamedBy, noteFor, type PrivateFile } from "../folder/private_context.ts";
import { citedIn } from "./read_json_reply.ts";

/** A JSON object with no other inside it. */
const INNERMOST = /\{(?:[^{}"]|"(?:[^"\\\n]|\\.)*")*\}/g;
const NOT_THERE = "[a quote that is not in the file, withheld as it may be private]";

interface PrivateSources {
  /** The project's folder. */
  dir: string;
  /** The private files that the prompt had. */
  held: PrivateFile[];
}

/** A reply without the project's secrets, and without the private files that its prompt had. */
export async function maskReply(
  reply: string,
  { find, ...known }: PrivateSources & { find: SecretFinder },
): Promise<string> {
  const texts = known.held.map(({ text }) => text);
  const unquoted = texts.length > 0
    ? reply.replace(INNERMOST, (it) => withoutQuotes(it, known))
    : reply;
  // One short line, such as "yes", may be in a reply by chance.
  const rest = texts.filter((text) => text.trim().length >= 16)
    .reduce((rest, text) => rest.replaceAll(text.trim(), noteFor(text)), unquoted);
  return (await find(rest, texts.flatMap((text) => secretsInFile(text, "--context")))).mask(rest);
}

/** A riff asks for quotes as evidence. One that is true of a private file gives way to that file's note. */
function withoutQuotes(json: string, { dir, held }: PrivateSources): string {
  const [value] = findJson(json);
  const isEvidence = Object.keys(value ?? {}).some((key) =>
    /^(path|file|quote)$/i.test(key) ||
    held.flatMap(filesIn).some(({ name }) => isNamedBy(key, name))
  );
  if (!isEvidence) return json;
  const masked = citedIn(value).map(({ path, quote }) => {
    if (!quote) return undefined;
    const holds = (text: string): boolean => squashed(text).includes(squashed(quote));
    const file = path.replace(/[:#].*/, "");
    const named = held.flatMap((whole) =>
      filesIn(whole).filter(({ name }) => isNamedBy(file, name)).map(({ text }) => ({
        text,
        whole,
      }))
    );
    const source = named.find(({ text }) => holds(text));
    if (source) return { path, quote: noteFor(source.whole.text) };
    const own = resolve(dir, file);
    const isPublic = isWithin(own, dir) && statOf(own)?.isFile && holds(textIfAny(own));
    const mayBePrivate = named.length > 0 || held.some(({ text }) => holds(text));
    return mayBePrivate && !isPublic ? { path, quote: NOT_THERE } : undefined;
  });
  if (!masked.some(Boolean)) return json;
  // It has to stay one object, so a quote that fails stands for all of them.
  return JSON.stringify(masked.find((it) => it?.quote === NOT_THERE) ?? masked.find(Boolean));
}
