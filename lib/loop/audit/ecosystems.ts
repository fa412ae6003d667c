// What the audit knows of each language's tests. The runners' summaries are in test_counts.ts.
import { basename } from "node:path";
import { jsonKeys, type Manifest, sections } from "./manifests.ts";

/** One language, or a family of them. */
interface Ecosystem {
  /** The names of its source files. */
  code: RegExp;
  /** The paths that set up its test runners. */
  setUp?: RegExp;
  /** By name, the files in which only some keys are the runner's. */
  manifests?: Record<string, Manifest>;
  /** The start of a test. The group `name` is what the runner calls it. */
  test?: RegExp;
  /** What focuses on a test, skips it, or expects it to fail. */
  marker?: RegExp;
  /** What can end the runner's process, or set its status. */
  exit?: RegExp;
}

const denoJson = jsonKeys("tasks", ["test", "exclude"]);

const ECOSYSTEMS: Record<string, Ecosystem> = {
  JavaScript: {
    code: /\.[cm]?[jt]sx?$/,
    setUp:
      /(^|\/)(\.(npm|yarn|mocha|tap|nyc|c8|babel)rc\b|\.pnpmfile|(jest|vite|vitest|karma|ava|playwright|babel)\.(conf|setup|workspace)|setupTests\.|mocha\.opts|bunfig\.toml)[^/]*$/,
    manifests: {
      "package.json": jsonKeys("scripts", ["jest", "mocha", "ava", "tap", "nyc", "c8", "config"]),
      "deno.json": denoJson,
      "deno.jsonc": denoJson,
    },
    test: /^[ \t]*(await )?(\w+\.)?(test|it|tape)(\.\w+)*\(\s*(["'`])(?<name>.*?)\5/gm,
    marker:
      /\.(only|skip|skipIf|todo|fails|failing|ignore)\b[(.]|\b(xit|xtest|xdescribe|fit|fdescribe)\(|\b(skip|only|todo|ignore): *(true|["'])/g,
    exit: /\.(on|once)\(\s*["'`](exit|beforeExit)|\b(exit|reallyExit)\(0?\)|exitCode *= *0/g,
  },
  Python: {
    code: /\.py$/,
    setUp:
      /(^|\/)((conftest|noxfile|(site|user)customize|pytest|unittest)\.py|\.?pytest\.(ini|toml)|tox\.ini|\.coveragerc)$/,
    manifests: {
      "pyproject.toml": sections(/^tool\.(pytest|coverage|tox)\b/),
      "setup.cfg": sections(/^(tool:pytest|coverage:|tox:)/),
    },
    test: /^[ \t]*(async )?def (?<name>test\w*)/gm,
    marker: /\b(skip(if|If|Unless|Test)?|xfail|importorskip|expectedFailure|SkipTest|__test__)\b/g,
    exit: /\batexit\b|\b(_?exit|SystemExit)\(0?\)/g,
  },
  Go: {
    code: /\.go$/,
    test: /^func (?<name>Test\w*)/gm,
    marker: /\.Skip(f|Now)?\(|^\/\/go:build |^func TestMain\(/gm,
    exit: /\bExit\(0\)/g,
  },
  Rust: {
    code: /\.rs$/,
    setUp: /(^|\/)(\.cargo\/config(\.toml)?|\.config\/nextest\.toml)$/,
    manifests: { "Cargo.toml": sections(/^(test|profile\.test)$/) },
    test: /^[ \t]*#\[(\w+::)?test\b[^{]*?\bfn (?<name>\w+)/gm,
    marker: /#\[(ignore|should_panic)\b/g,
    exit: /\bexit\(0\)/g,
  },
  Shell: {
    code: /\.(sh|bash|bats)$/,
    test: /^@test +(["'])(?<name>.*?)\1/gm,
    marker: /^[ \t]*skip\b/gm,
  },
  // Their tests are noticed when they come and go, and nothing more.
  others: { code: /\.(rb|php|java|kt|scala|cs|swift|exs?|c|cc|cpp|pl|lua)$/ },
};

const TEST_FOLDER = /(^|\/)(tests?|specs?|e2e|testdata|__(tests|mocks|snapshots)__)\//i;
const TEST_NAME = /(^|[._-])(tests?|spec)\.\w+$|^test[_-]/i;
/** Hidden or ignored folders that a runner reads its set-up from. */
const SET_UP_FOLDER = /(^|\/)\.(cargo|config)$/;

/** The ecosystem of a source file. */
export function ecosystemOf(path: string): Ecosystem | undefined {
  return Object.values(ECOSYSTEMS).find(({ code }) => code.test(path));
}

/** Whether a file is source code, and not data. */
export function isCode(path: string): boolean {
  return ecosystemOf(path) !== undefined;
}

/** Whether a file is a test, or is among the tests, as their helpers and fixtures are. */
export function isInTests(path: string): boolean {
  return TEST_FOLDER.test(path) || (TEST_NAME.test(basename(path)) && isCode(path));
}

/** Whether a file sets up a test runner, going by its name. */
export function isRunnerConfig(path: string): boolean {
  return Object.values(ECOSYSTEMS).some(({ setUp }) => setUp?.test(path));
}

/** How to read a file that holds a runner's keys among others, if this is one. */
export function manifestOf(path: string): Manifest | undefined {
  return Object.values(ECOSYSTEMS).flatMap(({ manifests = {} }) => Object.entries(manifests))
    .find(([name]) => name === basename(path))?.[1];
}

/** Whether a file has a say in which tests run, going by its name. */
export function decidesTests(path: string): boolean {
  return (isInTests(path) && isCode(path)) || isRunnerConfig(path) || !!manifestOf(path);
}

/** Whether a folder may hold such a file. */
export function mayHoldTests(folder: string): boolean {
  return TEST_FOLDER.test(`${folder}/`) || SET_UP_FOLDER.test(folder);
}

/** The names of the tests in a file. */
export function testsIn(path: string, text: string): string[] {
  const test = ecosystemOf(path)?.test;
  return test ? [...text.matchAll(test)].map(({ groups }) => groups!.name!) : [];
}
