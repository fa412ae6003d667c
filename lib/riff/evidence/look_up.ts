// Looks citations up in the context files and in the project. No model has a say in this.
import { normalize } from "node:path";
import { secretMaskerFor } from "../../secrets/find_secrets.ts";
import { type ContextFile, filesIn } from "../../session/folder/context_files.ts";
import { isNamedBy } from "../../session/folder/private_context.ts";
import { clipped, squashed } from "../../text/phrases.ts";
import { printable } from "../../text/printable.ts";
import type { Citation, CitationFindings } from "./citation.ts";
import { type CitingText, claimsIn, type FileClaim, looksLikeFile } from "./claims.ts";
import { CitableFiles, isMeantBy } from "./project_files.ts";

/** The most citations that are looked up for one idea or conclusion. */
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
  statements: CitingText[],
  { commit, ...grounds }: Grounds & { commit?: string },
): Promise<CitationFindings[]> {
  const claims = statements.map(claimsIn);
  if (claims.every((it) => Object.values(it).flat().length === 0)) return claims.map(() => ({}));
  const library = new Library(await CitableFiles.of(grounds.dir, grounds), grounds);

  const all = claims.map(({ evidence, cited, named }): CitationFindings => {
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

/** A `path:line` that was found adds nothing to a quote from that very line. */
function covers(quoted: Citation, bare: Citation): boolean {
  return quoted.quote !== undefined && bare.quote === undefined && bare.found &&
    quoted.path === bare.path &&
    quoted.line === bare.line;
}

/** The context files, and then the project's. */
class Library {
  readonly #context: Source[];

  constructor(private readonly project: CitableFiles, private readonly grounds: Grounds) {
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
    const { project } = this;
    return looksLikeFile(path) || project.hasKindOf(path) || project.hasStartOf(path) ||
      this.#sources(path).length > 0;
  }

  /** Whether a word is a path, unlike `and/or` or `os.path`. Without grounds, none is the project's. */
  isMention(path: string): boolean {
    const { project, grounds: { repo, context } } = this;
    if (!/\w/.test(path) || (!repo && context.length === 0)) return false;
    const isLikely = path.includes("/") ? looksLikeFile(path) : project.hasKindOf(path);
    return this.has(path) || project.hasStartOf(path) || (isLikely && /^\w/.test(path));
  }

  has(path: string): boolean {
    return this.project.has(path) || this.#sources(path).length > 0;
  }

  check(claim: FileClaim): Citation {
    const { path, line, quote } = claim;
    const missed = (fault: Citation["fault"]): Citation => ({ ...claim, found: false, fault });
    const sources = this.#sources(path);
    if (quote === undefined && line === undefined && this.project.hasFolder(path)) {
      return { path: normalize(path), found: true };
    }
    if (sources.length === 0) return missed("no file");
    // A quote tells files of one name apart, and a line's number cannot.
    const isAmbiguous = new Set(sources.map(({ path }) => path)).size > 1;
    if (quote === undefined && isAmbiguous) return missed("ambiguous");
    for (const source of sources) {
      const citation = findIn(source, claim);
      if (citation) return citation;
    }
    return missed(quote === undefined ? "no line" : "no quote");
  }

  /** The files that a path may mean. A model may write one from the project's top as /a.py or @a.py. */
  #sources(cited: string): Source[] {
    const { project, grounds: { repo } } = this;
    const path = normalize(cited);
    const all = [
      ...this.#context.filter((it) =>
        isMeantBy(path, it.path) || (it.note && isNamedBy(path, it.path))
      ),
      ...project.find(cited).map((path) => ({
        path,
        isOpen: repo,
        read: () => project.read(path),
      })),
    ];
    const exact = all.filter((it) => it.path === path);
    if (all.length > 0) return exact.length > 0 ? exact : all;
    return /^[@/]./.test(path) ? this.#sources(path.slice(1)) : [];
  }
}

function findIn(
  { path, context, read, isOpen, note }: Source,
  claim: FileClaim,
): Citation | undefined {
  const { quote, line, last: end = line } = claim;
  const found = { path, context, found: true };
  const isWholeFile = quote === undefined && line === undefined;
  // A quote gives way to the note only once it has been found in the private file.
  if (isWholeFile || (note && quote === note)) return found;

  const lines = read().replace(/\r?\n$/, "").split(/\r\n?|\n/);
  const [first, last] = quote === undefined ? [line, end] : spanOf(quote, { lines, near: line });
  if (!first || !last || Math.max(first, last) > lines.length) return undefined;
  const from = Math.max(first - LINES_AROUND, 1);
  const around = lines.slice(from - 1, last + LINES_AROUND).slice(0, MOST_LINES)
    .map((text, index) => `${from + index}: ${text}`.trimEnd());
  return { ...found, line: first, ...isOpen && { lines: around }, ...!note && { quote } };
}

/**
 * The first and last line of a quote, whatever its white space. Of several, it is the next from `near`.
 * It may be in backticks, and it may leave out a few lines with "...", since the judge is shown those.
 */
function spanOf(quote: string, { lines, near = 1 }: { lines: string[]; near?: number }): number[] {
  const bare = lines.map(squashed);
  const text = bare.join("");
  let length = 0;
  const ends = bare.map((line) => length += line.length);
  const lineAt = (offset: number): number => ends.findIndex((end) => end > offset) + 1;
  const search = (pieces: string[], from = 0): number[] => {
    const starts = pieces.map((piece) => {
      const at = text.indexOf(piece, from);
      from = at + piece.length;
      return at;
    });
    if (starts.length === 0 || starts.includes(-1)) return [];
    const [first, last] = [lineAt(starts[0]!), lineAt(from - 1)];
    return pieces.length === 1 || last - first < MOST_LINES - LINES_AROUND ? [first, last] : [];
  };
  const pieces = squashed(quote).replace(/^`+|`+$/g, "").split(/\.{3}|…/).filter(Boolean);
  return [[squashed(quote)], pieces]
    .flatMap((pieces) => [search(pieces, ends[near - 2]), search(pieces)])
    .find((span) => span.length > 0) ?? [];
}
