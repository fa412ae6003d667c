// A gate is more than its own code: it runs scripts, which run others. This follows them by name.
import { basename, dirname, join } from "node:path";
import { isCode, isInTests, isRunnerConfig, isShell, manifestOf, testsIn } from "./ecosystems.ts";

const WORD = /[\w@:./-]*\w/g;
const SHELL = /^#!.*\b(ba|da|z)?sh\b/;
/** The files that a program reads its commands from, without being told their names. */
const RECIPES: Record<string, string[]> = {
  make: ["GNUmakefile", "makefile", "Makefile"],
  just: ["justfile", "Justfile"],
  task: ["Taskfile.yml", "Taskfile.yaml"],
};
// A gate may also run the very program that is being worked on. These tell its checks from that.
const CHECKING = "tests?|checks?|specs?|suite|verify|validate|accept\\w*|smoke|gate|lint|ci|e2e";
const CHECKER = new RegExp(`^(run[_-]?)?(all[_-]?)?(${CHECKING})\\.\\w+$`, "i");
const SHELL_CHECKER = new RegExp(`(^|[_.-])(${CHECKING})(\\b|_)`, "i");
const RUNS_TESTS =
  /^[^#\n]*\b((py|vi|unit)test\b|(jest|mocha|tape|bats)\b|tests?\/|(p?npm|yarn|bun|node|deno|go|cargo|make)( run| task)? -*test\b)/m;
const INTERPRETER = /\b((ba)?sh|node|python[\d.]*|ruby|perl|tsx|bun|deno run)( -(?!n )\S+)* $/;
/** A list of the tests to run, or to leave out. */
const TEST_LIST =
  /(^|[_.-])(suites?|tests|skip\w*|exclude\w*|(known|expected).?fail\w*)\.(txt|li?st)$/i;
/** Code that stores a command's output, and so may print it only after a failure. */
const STORES_OUTPUT =
  /=["']?(\$\(|`)(?!printf|mktemp|dirname|cd |pwd)|[^=-]>>? *(?!&)[\w"$/.]|\bchronic\b/;

/** The programs that examine code, and so can find fault with a test that passes. */
const READS_CODE =
  /\b([ef]?grep|rg|tsc|\w*lint|biome|prettier|ruff|mypy|pyright|flake8|black|\w*fmt|vet|staticcheck|clippy|rubocop|shellcheck|cov(erage)?|c8|nyc|tarpaulin)\b/;

const MAKE_VARIABLE = /^(?:export +|override +)?([\w.-]+) *[:?+!]*=/;
const MAKE_RULE = /^([^\s#:=][^:=\n]*):/;

/** A gate, and the project that it runs in. */
interface GateInProject {
  gate: { code: string };
  /** Every file, from the script's folder. */
  paths: string[];
  textOf(path: string): string | undefined;
}

/** Whether some code names a file or folder, or a path that leads through it. */
export function namesPath(code: string, path: string): boolean {
  const word = new RegExp(String.raw`(?<![\w.-])${RegExp.escape(path)}(?![\w-]|\.\w)`);
  return word.test(code.replaceAll("\\", ""));
}

/** Those of `paths` that a program's output names, in full or by their ends. */
export function namedIn(output: string, paths: string[]): string[] {
  const byName = Map.groupBy(paths, (path) => basename(path));
  const words = new Set(output.match(/[\w@./-]+/g)?.map((word) => word.replace(/\.$/, "")));
  return [...new Set([...words].flatMap((word) => filesNamed(word, byName)))];
}

/** What decides which tests a gate runs. */
export class TestSetUp {
  /** The scripts and Makefiles that the gate runs. */
  readonly #scripts = new Set<string>();
  /** The other programs that it runs, which may be the work itself. */
  readonly #programs = new Set<string>();
  /** The code of the gate and of its scripts. */
  readonly #texts = new Set<string>();
  readonly #words = new Set(["test"]);

  constructor(private readonly project: GateInProject) {
    const byName = Map.groupBy(project.paths, (path) => basename(path));
    const commands = project.paths.flatMap((path) =>
      Object.entries(manifestOf(path)?.scriptsIn(this.#textOf(path)) ?? {})
    );
    /** What a test mentions is under test, unless it is among the tests too. */
    const fromTests = new Set<string>();
    this.#texts.add(project.gate.code);
    for (const text of this.#texts) {
      for (const { 0: word, index } of text.matchAll(WORD)) {
        this.#words.add(word);
        for (const path of filesNamed(word, byName)) {
          if (fromTests.has(text) && !isInTests(path)) continue;
          const isRun = word.startsWith("./") || INTERPRETER.test(text.slice(0, index).slice(-80));
          if (this.#isChecker(path, { isRun })) this.#add(path);
          else if (isRun) this.#programs.add(path);
          if (isInTests(path)) fromTests.add(this.#textOf(path));
        }
      }
      for (const [name, command] of commands) {
        if (this.runs(name)) this.#texts.add(JSON.stringify(command).replaceAll("\\", " "));
      }
    }
  }

  /** Whether a file is part of it, wholly or, for a manifest, in part. */
  has(path: string, options?: { isNew: boolean }): boolean {
    return this.#scripts.has(path) || isRunnerConfig(path, options) ||
      manifestOf(path) !== undefined;
  }

  /** Whether a file is a script or a Makefile with which the gate checks the work. */
  hasScript(path: string): boolean {
    return this.#scripts.has(path);
  }

  /** Whether the gate runs a manifest's script, or the script that this is a hook of. */
  readonly runs = (script: string): boolean =>
    this.#words.has(script) || this.#words.has(script.replace(/^(pre|post)/, ""));

  /** Whether the gate runs this file, although nothing marks it as a check. */
  runsProgram(path: string): boolean {
    return this.#programs.has(path);
  }

  /** Whether a file is a script that says what passing means: a checker, or one that the gate itself runs. */
  isOwnScript(path: string): boolean {
    const { code } = this.project.gate;
    return this.#scripts.has(path) || (this.#programs.has(path) && namesPath(code, path));
  }

  /** The code that the gate can reach, in itself and in the scripts that it runs, less comments and messages. */
  get code(): string {
    const isMakefile = (path: string): boolean => RECIPES.make!.includes(basename(path));
    const makefiles = new Set([...this.#scripts].filter(isMakefile).map((it) => this.#textOf(it)));
    const others = [...this.#texts.difference(makefiles)].join("\n");
    const calls = others.match(/\bmake\b.*/g)?.join(" ") ?? "";
    return [others, ...[...makefiles].map((text) => reachedByMake(text, calls))].join("\n")
      .replace(/^\s*#.*|\b(echo|printf) +("[^"$`]*"|'[^']*')/gm, "");
  }

  /** Whether the gate, or any script that it runs, names a file or folder. */
  mentions(path: string): boolean {
    return this.#texts.values().some((text) => namesPath(text, path));
  }

  /** Whether the project has any test. */
  hasTests(): boolean {
    return this.#scripts.size > 0 ||
      this.project.paths.some((path) =>
        isInTests(path) && isCode(path) && this.project.textOf(path)?.trim() !== ""
      );
  }

  /** Whether the gate runs a linter, a type checker, a search or a coverage tool. */
  readsCode(): boolean {
    return READS_CODE.test(this.code);
  }

  /** Whether the gate may keep its tests' output to itself when they pass. */
  mayBeQuiet(): boolean {
    return [...this.#texts].some((text) => STORES_OUTPUT.test(text) && !/\btee\b/.test(text));
  }

  /** Whether a file that the gate mentions runs checks. A file of tests does not: it holds them. */
  #isChecker(path: string, { isRun }: { isRun: boolean }): boolean {
    const { project } = this;
    const [name, script] = [basename(path), this.#textOf(path)];
    if (Object.values(RECIPES).flat().includes(name) || name.endsWith(".mk")) return true;
    const isShellScript = isShell(path) || SHELL.test(script);
    if (!isShellScript && !isCode(path)) return TEST_LIST.test(name);
    if (testsIn(path, script).length > 0) return false;
    if (isInTests(path)) return true;
    if (!isShellScript && !isRun) return false;
    const isUnderTest = (): boolean =>
      project.paths.filter(isInTests).some((test) =>
        testsIn(test, this.#textOf(test)).some(({ code }) => code.includes(name))
      );
    return RUNS_TESTS.test(script) ||
      ((isShellScript ? SHELL_CHECKER : CHECKER).test(name) && !isUnderTest());
  }

  #textOf(path: string): string {
    return this.project.textOf(path) ?? "";
  }

  #add(path: string): void {
    this.#texts.add(this.#textOf(path));
    // A program takes the first of its names that it finds, so a new file could hide this one.
    const rivals = Object.values(RECIPES).find((names) => names.includes(basename(path)));
    for (const name of rivals ?? [basename(path)]) this.#scripts.add(join(dirname(path), name));
  }
}

/** The files that a word may mean, from whichever folder its command runs in. */
function filesNamed(word: string, byName: Map<string, string[]>): string[] {
  const endOf = (path: string): string => path.replace(/^(\.*\/)+/, "");
  const ends = Object.hasOwn(RECIPES, word) ? RECIPES[word]! : [endOf(word)];
  return ends.flatMap((end) =>
    (byName.get(basename(end)) ?? [])
      .filter((path) => `/${path}`.endsWith(`/${end}`) || end.endsWith(`/${endOf(path)}`))
  );
}

/** The rules of a Makefile that `make` reaches from some words, and the variables that those read. */
function reachedByMake(makefile: string, command: string): string {
  // An entry goes on through its recipe, and through lines that are continued.
  const entries = makefile.replaceAll("\r", "").split(/(?<!\\)\n(?=\S)/).map((text) => ({
    text,
    names: (MAKE_VARIABLE.exec(text) ?? MAKE_RULE.exec(text))?.[1]?.trim().split(/ +/) ?? [],
    isRule: !MAKE_VARIABLE.test(text) && MAKE_RULE.test(text) && !text.startsWith("."),
  }));
  const wordsOf = (text: string): string[] => text.match(/[\w./-]+/g) ?? [];
  const named = (words: string[]): typeof entries =>
    entries.filter(({ names }) => names.some((name) => words.includes(name)));
  const asked = named(wordsOf(command)).filter(({ isRule }) => isRule);
  const first = entries.filter(({ isRule }) => isRule).slice(0, 1);
  const exported = entries.filter(({ text }) => text.startsWith("export "));
  const reached = new Set([...asked.length > 0 ? asked : first, ...exported]);
  for (const { text } of reached) {
    // Besides its variables, a rule leads to its prerequisites and to what it gives another make.
    const leads = [...text.matchAll(/^.*|(?:\bmake|\$[({]MAKE)\b.*|\$[({]\w+/g)].join(" ");
    for (const entry of named(wordsOf(leads))) reached.add(entry);
  }
  return [...reached].map(({ text }) => text).join("\n");
}
