// A person's Python environment may import their checkout, and an install would change it. So each
// worktree gets a copy of it.
import { basename, dirname, isAbsolute, join, relative } from "node:path";
import { isPythonManifest } from "../../../ecosystems/ecosystems.ts";
import { foldersUpFrom, type ProjectTree } from "../../../ecosystems/project_tree.ts";
import type { PythonPlaces } from "../../../ecosystems/python.ts";
import { namesPath } from "../../../ecosystems/test_set_up.ts";
import { exists, isWithin, namesIn } from "../../../files/exists.ts";
import { textIfAny } from "../../../files/read_text.ts";
import { realPathOf, statOf } from "../../../files/stat.ts";
import { findProgram, isOnPath } from "../../../process/find_program.ts";
import { shellWord } from "../../../text/phrases.ts";
import { OUTER_VENV } from "../branch/linked_worktrees.ts";

/** These keep an install out of the person's own environments, and out of files that those share. */
const APART = {
  UV_LINK_MODE: "copy",
  POETRY_VIRTUALENVS_CREATE: "true",
  POETRY_VIRTUALENVS_IN_PROJECT: "true",
};

/** How a command goes into an environment without its being active. */
const NAMED_BY_PATH = /(?<![\w./)}])(~|\.\.)?(\/[^\s:;,)]+)/g;
const NAMED =
  /\b(?:workon |(?:conda|mamba|pyenv) (?:activate|shell|run (?:-n|--name)) |PYENV_VERSION=)([\w.-]+)/g;
const ASSIGNED = /(?<![\w$-])([a-z_]\w*)(?:=| +[?:]?= *)([^\s;]+)/gi;
/** In a worktree, these lead to its own copy. */
const MOVED = /^VIRTUAL_ENV$|PATH$/;

/** One of the person's environments. */
interface PythonEnvironment {
  python: string;
  /** Its folder, unless it is no virtual environment. */
  venv?: string;
  /** That folder from the top of the checkout, if it is inside. */
  inner?: string;
}

interface PythonOptions {
  /** Those in which the checks work. */
  folders: string[];
  env: Record<string, string>;
  /** Whether the checks have a word. */
  isNamed(word: string): boolean;
}

/** The virtual environments that are directly in a folder of the checkout. */
export function venvsIn(checkout: string, folder: string): string[] {
  return namesIn(join(checkout, folder)).map((name) => join(folder, name))
    .filter((path) => exists(join(checkout, path, "pyvenv.cfg")));
}

/** The Python environments that the checks may use. */
export class PythonEnvironments implements PythonPlaces {
  /** The one that `python3` starts. */
  readonly #active?: PythonEnvironment;
  readonly #all: PythonEnvironment[];

  constructor(private readonly tree: ProjectTree, private readonly options: PythonOptions) {
    const { folders, env: { VIRTUAL_ENV: given }, isNamed } = options;
    const above = [...new Set(folders.flatMap(foldersUpFrom))];
    const venvs = above.flatMap((folder) => venvsIn(tree.top, folder)).map((inner) => {
      const venv = join(tree.top, inner);
      return { python: join(venv, "bin/python"), venv, inner };
    });
    const outer = given && { python: join(given, "bin/python"), venv: given };
    this.#active = outer && exists(outer.python)
      ? venvs.find(({ venv }) => realPathOf(venv) === realPathOf(given)) ?? outer
      : this.#system(above);
    const used = venvs.map((it) => ({ it, name: basename(it.inner) }))
      .filter(({ it, name }) => statOf(it.python) && (name === ".venv" || isNamed(name)));
    this.#all = [...new Set([this.#active ?? [], used.map(({ it }) => it)].flat())];
  }

  /** For the worktree at `top`, each Python to copy and where to. `stamp` changes with its packages. */
  copiesIn(top: string): { python: string; target: string; stamp: unknown }[] {
    return this.#all.map((it) => {
      const stamp = it.venv && packagesOf(it.venv).filter((path) => !path.endsWith("__pycache__"));
      return { python: it.python, target: placeOf(it, top), stamp };
    });
  }

  /** `env`, with the copy in the worktree at `top` active in place of the person's own. */
  envIn(top: string, env: Record<string, string>): Record<string, string> {
    const own: Record<string, string> = { ...env, ...APART };
    if (isAbsolute(own.UV_PROJECT_ENVIRONMENT ?? "")) delete own.UV_PROJECT_ENVIRONMENT;
    const copies = new Map(
      this.#all.flatMap((it) =>
        it.venv ? [[realPathOf(join(it.venv, "bin")), join(placeOf(it, top), "bin")]] : []
      ),
    );
    const path = (env.PATH ?? "").split(":").map((it) => copies.get(realPathOf(it)) ?? it);
    if (this.#active) own.VIRTUAL_ENV = placeOf(this.#active, top);
    if (this.#active && !this.#active.venv) path.unshift(join(own.VIRTUAL_ENV!, "bin"));
    return this.#all.length > 0 ? { ...own, PATH: path.join(":") } : own;
  }

  /** An environment outside the checkout that some code names, and that no worktree could safely use. */
  unsafeIn(source: string): string | undefined {
    const { tree: { top }, options: { folders, env } } = this;
    const { HOME = "", WORKON_HOME, PYENV_ROOT } = env;
    const code = spelledOut(source, env);
    const byPath = [...code.matchAll(NAMED_BY_PATH)].map(([, start = "", rest]) => {
      const from = start.startsWith(".") ? join(top, folders[0]!, "..") : start && HOME;
      return { path: join(from, rest!.replace(/\/bin(\/.*)?$/, "")), isRelative: start === ".." };
    }).filter(({ path }) => !isWithin(path, top));
    const condas = textIfAny(join(HOME, ".conda/environments.txt")).split("\n");
    const byName = [...code.matchAll(NAMED)].flatMap(([, name]) => [
      join(WORKON_HOME ?? join(HOME, ".virtualenvs"), name!),
      join(PYENV_ROOT ?? join(HOME, ".pyenv"), "versions", name!),
      ...condas.filter((path) => basename(path) === name),
    ]);
    const isEnvironment = (it: string): boolean =>
      exists(join(it, "pyvenv.cfg")) || exists(join(it, "conda-meta"));
    const leadsIn = (it: string): boolean =>
      packagesOf(it).filter((path) => /\.(pth|egg-link|dist-info)$/.test(path))
        .map((path) => path.endsWith("-info") ? join(path, "direct_url.json") : path)
        .some((file) => namesPath(textIfAny(file).replace("file://", ""), top));
    const installs = /\b(pip[\d.]*|poetry) install\b/.test(code);
    return [...byPath, ...byName.map((path) => ({ path, isRelative: false }))]
      .find(({ path, isRelative }) =>
        isEnvironment(path) && (isRelative || installs || leadsIn(path))
      )
      ?.path;
  }

  pythonFor(folder: string): { python: string; isByUv: boolean } | undefined {
    const above = foldersUpFrom(folder);
    const near = this.#all.find(({ inner }) => inner && above.includes(dirname(inner)));
    const target = near ?? this.#active;
    if (!target) return undefined;
    const python = target.inner
      ? shellWord(relative(folder, join(target.inner, "bin/python")))
      : '"$VIRTUAL_ENV/bin/python"';
    const settings = target.venv ? textIfAny(join(target.venv, "pyvenv.cfg")) : "";
    return { python, isByUv: /^uv =/m.test(settings) };
  }

  doesWithout(tool: string): boolean {
    return this.#all.some(({ venv }) => venv) && !isOnPath(tool, { baseEnv: this.options.env });
  }

  /** The Python on PATH, for a project that uses it. uv and Poetry choose one by themselves, unless conda has. */
  #system(folders: string[]): PythonEnvironment | undefined {
    const { tree, options: { env, isNamed } } = this;
    const place = { cwd: join(tree.top, folders[0]!), baseEnv: env };
    const has = (isWanted: (path: string) => boolean): boolean =>
      tree.files.some((path) => folders.includes(dirname(path)) && isWanted(path));
    const isManaged = has((path) => /(uv|poetry)\.lock$/.test(path)) && !env.CONDA_PREFIX;
    const isUsed = has(isPythonManifest) || isNamed("pytest") || isNamed("unittest");
    if (isManaged || !isUsed || !isOnPath("python3", place)) return undefined;
    return { python: findProgram("python3", place) };
  }
}

/** Some bash or a Makefile with no quotes, and with each variable that it or `env` sets filled in. */
function spelledOut(source: string, env: Record<string, string>): string {
  const code = source.replace(/["']/g, "");
  const values = new Map([
    ...code.matchAll(ASSIGNED).map(([, name, value]) => [name!, value!] as const),
    ...Object.entries(env).filter(([name]) => !MOVED.test(name)),
  ]);
  const filled = (text: string, within: string[]): string =>
    text.replace(/\$(?:[({](\w+)[)}]|(\w+))/g, (whole, braced, bare) => {
      const name = braced ?? bare;
      const value = within.includes(name) ? undefined : values.get(name);
      return value === undefined ? whole : filled(value, [...within, name]);
    });
  return filled(code, []);
}

/** The copy of one that is outside the checkout is beside the worktree. */
function placeOf({ inner }: PythonEnvironment, top: string): string {
  return inner ? join(top, inner) : top + OUTER_VENV;
}

/** All that is directly in an environment's folder of packages. */
function packagesOf(environment: string): string[] {
  const inside = (folder: string): string[] => namesIn(folder).map((name) => join(folder, name));
  return inside(join(environment, "lib")).flatMap((lib) => inside(join(lib, "site-packages")));
}
