import { join } from "node:path";
import { namesIn } from "../../lib/files/exists.ts";
import { ROOT } from "./scratch.ts";

/** The README and the pages of docs/, by their paths from the repository's root. */
export const PAGES = ["README.md", ...namesIn(join(ROOT, "docs")).map((name) => `docs/${name}`)]
  .filter((page) => page.endsWith(".md"));

export const textOf = (page) => Deno.readTextFileSync(join(ROOT, page));

/** A page's code blocks, as matches of their language and their code. */
export const blocksOf = (page) => [...textOf(page).matchAll(/^```(\w+)\n([^]*?)^```/gm)];

/** The name and content of each code block whose first line is a comment with a file's name. */
export function filesShownIn(page) {
  return blocksOf(page).map(([, , code]) => /^(?:#|\/\/) ([\w/]+\.\w+)\n([^]*)/.exec(code))
    .filter(Boolean).map(([, name, content]) => [name, content]);
}
