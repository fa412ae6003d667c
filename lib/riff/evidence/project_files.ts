import { basename, extname, isAbsolute, join, relative, resolve } from "node:path";
import { exists, isWithin } from "../../files/exists.ts";
import { LIMITS } from "../../files/limits.ts";
import { textIfAny } from "../../files/read_text.ts";
import { realPathOf, statOf } from "../../files/stat.ts";
import { gitList } from "../../git/repository.ts";
import { isEnvFile } from "../../secrets/recognise.ts";

/** Whether a cited path is all of a file's path or the end of it, in any letter case. */
export function isMeantBy(cited: string, path: string): boolean {
  return `/${path.toLowerCase()}`.endsWith(`/${cited.toLowerCase()}`);
}

/** The files of a project that may be cited: those inside it that git does not ignore. */
export class CitableFiles {
  /** By lower-case name. Outside git it is empty, and a file is known only by its whole path. */
  readonly #paths: Map<string, string[]>;
  #extensions?: Set<string>;

  private constructor(private readonly dir: string, paths: string[], private readonly own: string) {
    this.#paths = Map.groupBy(paths, (path) => path.slice(path.lastIndexOf("/") + 1).toLowerCase());
  }

  /** Sessions are left out, as is the folder in play, or a model's words would be the evidence for themselves. */
  static async of(dir: string, { session }: { session: string }): Promise<CitableFiles> {
    const [tracked, others] = await Promise.all([
      gitList(dir, ["ls-files", "-z", "--recurse-submodules"]),
      gitList(dir, ["ls-files", "-z", "--others", "--exclude-standard"]),
    ]);
    const paths = tracked.concat(others.filter((path) => !isEnvFile(path)));
    return new CitableFiles(realPathOf(dir), paths, realPathOf(session));
  }

  /** The files that a cited path may mean, as paths from the project's folder. */
  find(cited: string): string[] {
    const path = this.#local(cited);
    const named = this.#named(path);
    const isExact = this.#paths.size === 0 || named.includes(path);
    const known = isExact ? [path] : named.filter((it) => isMeantBy(path, it));
    return known.filter((path) => {
      // A link may lead out of the project, or to a file that git ignores.
      const real = this.#local(realPathOf(join(this.dir, path)));
      const isKnown = this.#paths.size > 0 ? this.#named(real).includes(real) : !isEnvFile(real);
      return isKnown && this.#stat(real)?.isFile && !this.#isInSession(real);
    });
  }

  /** The text of a file that `find` gave. One over the limit counts as empty. */
  read(path: string): string {
    return this.#stat(path)!.size > LIMITS.json ? "" : textIfAny(join(this.dir, path));
  }

  hasFolder(cited: string): boolean {
    return this.#stat(this.#local(cited))?.isDirectory ?? false;
  }

  /** Whether there is anything at a path, even if git ignores it. */
  has(cited: string): boolean {
    return this.#stat(this.#local(cited)) !== undefined || this.find(cited).length > 0;
  }

  /** Whether a path begins with one of the project's folders. */
  hasStartOf(cited: string): boolean {
    const [first, ...rest] = this.#local(cited).split("/");
    return rest.length > 0 && this.hasFolder(first!);
  }

  /** Whether any file's name ends as this one does. */
  hasKindOf(cited: string): boolean {
    this.#extensions ??= new Set(this.#paths.keys().map(extname).filter(Boolean));
    return this.#extensions.has(extname(cited).toLowerCase());
  }

  #isInSession(path: string): boolean {
    const [folder] = /^sessions\/[^/]+\//.exec(path) ?? [];
    return folder
      ? exists(join(this.dir, folder, "session.md"))
      : isWithin(join(this.dir, path), this.own);
  }

  #named(path: string): string[] {
    return this.#paths.get(basename(path).toLowerCase()) ?? [];
  }

  #local(cited: string): string {
    return relative(this.dir, isAbsolute(cited) ? realPathOf(cited) : resolve(this.dir, cited));
  }

  #stat(path: string): Deno.FileInfo | undefined {
    const real = realPathOf(join(this.dir, path));
    return isWithin(real, this.dir) ? statOf(real) : undefined;
  }
}
