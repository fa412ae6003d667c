import { dirname, relative } from "node:path";
import { InputError } from "../errors.ts";
import { exists } from "../files/exists.ts";
import { shownPath } from "../files/shown_path.ts";
import { writeText } from "../files/write_text.ts";
import { type Block, paragraph } from "../text/document.ts";
import { GENERATOR, toHtml } from "../text/html.ts";

/**
 * Saves a document as a page, and returns what to say. It replaces no file but an earlier page.
 * The document's links start from `folder`.
 */
export function writePage(file: string, blocks: Block[], { folder = "." } = {}): Block[] {
  const isReplaceable = ({ isFile, size }: Deno.FileInfo): boolean =>
    isFile && (size === 0 || Deno.readTextFileSync(file).includes(GENERATOR));
  if (exists(file) && !isReplaceable(Deno.statSync(file))) {
    throw new InputError(
      `Cannot write ${shownPath(file)}: something else is there. Give --html another name.`,
    );
  }
  writeText(file, toHtml(blocks, { base: relative(dirname(file), folder) }));
  const advice = "It needs no server. It may hold your code, so read it before you send it.";
  return [paragraph(`Wrote ${shownPath(file)}. ${advice}`)];
}
