// Looks citations up in the context files and in the project. No model has a say in this.
import { normalize } from "node:path";
import { secretMaskerFor } from "../../secrets/find_secrets.ts";
import type { ContextFile } from "../../session/folder/context_files.ts";
import { filesIn } from "../../session/folder/context_folder.ts";
import { clipped, squashed } from "../../text/phrases.ts";
import { printable } from "../../text/printable.ts";
import type { Citation, Findings } from "./citation.ts";
import { type Claim, claimsIn, looksLikeFile, type Statement } from "./claims.ts";
import { meantBy, ProjectFiles } from "./project_files.ts";

/** For one statement. */
const MOST_CLAIMS = 20;
const LINES_AROUND = 3;
const MOST_LINES = 12;
const LONGEST_LINE = 200;

/** Where to look. */
export interface Grounds {
  /** The project's folder, and the session's. */
  dir: string;
  session: string;
  context: ContextFile[];
  /** Whether the engines may read the project. If not, they are shown none of its lines. */
  repo: boolean;
}

/** A file that a claim may be about. */
interface Source extends Pick<Citation, "path" | "context"> {
  read(): string;
  /** Whether its lines may be saved and shown. */
  isOpen: boolean;
  /** What a saved reply has in place of a quote from it, if it is private. */
  note?: string;
}

/** The findings for each statement. The project is not touched unless one of them has a path. */
export async function lookUp(
  statements: Statement[],
  { commit, ...grounds }: Grounds & { commit?: string },
): Promise<Findings[]> {
  const claims = statements.map(claimsIn);
  if (claims.every((it) => Object.values(it).flat().length === 0)) return claims.map(() => ({}));
  const library = new Library(await ProjectFiles.of(grounds.dir, grounds), grounds);

  const all = claims.map(({ evidence, cited, named }): Findings => {
    const checked = [...evidence, ...cited.filter(({ path }) => library.isCitation(path))]
      .slice(0, MOST_CLAIMS + 1)
      .map((claim, index): Citation =>
        index < MOST_CLAIMS ? library.check(claim) : { ...claim, found: false, fault: "too many" }
      );
    const citations = checked.filter((it) => !checked.some((other) => covers(other, it)))
      .map((it) => it.found && !it.context && commit ? { ...it, commit } : it);
    const paths = named.filter((path) => library.isMention(path)).slice(0, MOST_CLAIMS)
      .map((path) => [path, library.has(path)]);
    return {
      ...citations.length > 0 && { citations },
      ...paths.length > 0 && { paths: Object.fromEntries(paths) },
    };
  });
  // Lines are cut only once they are masked, since half of a secret would not be known for one.
  const hasLines = all.some(({ citations }) => citations?.some(({ lines }) => lines));
  const masked = hasLines ? await secretMaskerFor(grounds.dir)(all) : all;
  for (const citation of masked.flatMap(({ citations }) => citations ?? [])) {
    citation.lines &&= citation.lines.map((line) => clipped(printable(line), LONGEST_LINE));
  }
  return masked;
}

/** A `path:line` adds nothing to a quote from that very line. */
function covers(quoted: Citation, bare: Citation): boolean {
  return quoted.quote !== undefined && bare.quote === undefined && quoted.path === bare.path &&
    quoted.line === bare.line;
}

/** The context files, and then the project's. */
class Library {
  readonly #context: Source[];

  constructor(private readonly project: ProjectFiles, private readonly grounds: Grounds) {
    // Where two context files disagree, the later one holds.
    this.#context = grounds.context.toReversed().flatMap(({ name, text, privateText }) =>
      filesIn({ name, text: privateText ?? text }).map((file) => ({
        ...{ path: file.name, context: name, read: () => file.text },
        ...privateText === undefined ? { isOpen: true } : { isOpen: false, note: text },
      }))
    );
  }

  /** Whether `path:41` cites a file, unlike `redis:7` or `10:30`. */
  isCitation(path: string): boolean {
    return looksLikeFile(path) || this.project.hasStartOf(path) || this.#sources(path).length > 0;
  }

  /** Whether a word is a path, unlike `and/or` or `os.path`. Without grounds, none is the project's. */
  isMention(path: string): boolean {
    const { project, grounds: { repo, context } } = this;
    if (!/\w/.test(path) || (!repo && context.length === 0)) return false;
    return this.has(path) || project.hasStartOf(path) ||
      (looksLikeFile(path) && (/^\w.*\//.test(path) || project.hasKindOf(path)));
  }

  has(path: string): boolean {
    return this.project.has(path) || this.#sources(path).length > 0;
  }

  check(claim: Claim): Citation {
    const { path, line, quote } = claim;
    const missed = (fault: Citation["fault"]): Citation => ({ ...claim, found: false, fault });
    const sources = this.#sources(path);
    if (quote === undefined && line === undefined && this.project.hasFolder(path)) {
      return { path: normalize(path), found: true };
    }
    if (sources.length === 0) return missed("no file");
    // A quote tells files of one name apart, and a line's number cannot.
    const [first, second] = sources;
    const isAmbiguous = second && !first!.context;
    if (quote === undefined && isAmbiguous) return missed("ambiguous");
    for (const source of sources) {
      const citation = findIn(source, claim);
      if (citation) return citation;
    }
    return missed(quote === undefined ? "no line" : "no quote");
  }

  #sources(cited: string): Source[] {
    const { project, grounds: { repo } } = this;
    const names = meantBy(normalize(cited), this.#context.map(({ path }) => path));
    return [
      ...this.#context.filter(({ path }) => names.includes(path)),
      ...project.find(cited).map((path) => ({
        path,
        isOpen: repo,
        read: () => project.read(path),
      })),
    ];
  }
}

function findIn({ path, context, read, isOpen, note }: Source, claim: Claim): Citation | undefined {
  const found = { path, context, found: true };
  if (claim.quote === undefined ? claim.line === undefined : claim.quote === note) return found;
  const lines = read().replace(/\r?\n$/, "").split(/\r\n?|\n/);
  const { quote, line = 1 } = claim;
  const [first, last] = quote === undefined ? [line, line] : spanOf(quote, { lines, near: line });
  if (!first || !last || last > lines.length) return undefined;
  const from = Math.max(first - LINES_AROUND, 1);
  const around = lines.slice(from - 1, last + LINES_AROUND).slice(0, MOST_LINES)
    .map((text, index) => `${from + index}: ${text}`.trimEnd());
  return { ...found, line: first, ...isOpen && { lines: around }, ...!note && { quote } };
}

/** The first and last line of a quote, whatever its white space. Of several, it is the next from `near`. */
function spanOf(quote: string, { lines, near }: { lines: string[]; near: number }): number[] {
  const [wanted, bare] = [squashed(quote), lines.map(squashed)];
  const text = bare.join("");
  let length = 0;
  const ends = bare.map((line) => length += line.length);
  const at = [text.indexOf(wanted, ends[near - 2]), text.indexOf(wanted)].find((it) => it !== -1);
  if (at === undefined) return [];
  return [at, at + wanted.length - 1].map((offset) => ends.findIndex((end) => end > offset) + 1);
}
