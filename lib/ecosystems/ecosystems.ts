// What the audit knows of each language's tests. The runners' summaries are in test_runners.ts.
// To add a language, give it an entry in `ECOSYSTEMS` above `others`, and take its extension out of `others`.
import { basename } from "node:path";
import { jsonKeys, type Manifest, sections } from "./manifests.ts";

/** One language, or a family of them. */
interface Ecosystem {
  /** The names of its source files. */
  code: RegExp;
  /** The paths that set up its test runners, linters and type checkers. */
  setUp?: RegExp;
  /** The paths that do so only by appearing. */
  setUpIfNew?: RegExp;
  /** By name, the files in which only some keys are such set-up. */
  manifests?: Record<string, Manifest>;
  /** The start of a test. The group `name` is what the runner calls it. */
  test?: RegExp;
  /** What focuses on a test, skips it, or expects it to fail. */
  marker?: RegExp;
  /** What can skip a test from inside a source file. */
  skip?: RegExp;
  /** What can end the runner's process, or set its status. */
  exit?: RegExp;
  /** What tells a linter, a type checker or a coverage tool to look away. */
  suppression?: RegExp;
  /** How source asks whether it is under test. */
  underTest?: RegExp;
  /** The blocks of tests that a source file may hold. */
  inlineTests?: RegExp;
  /** Whether a file that could set up a runner does no more than help its tests. */
  onlyHelps?(path: string, text: string): boolean;
}

const JS_TOOLS = "jest|vite|vitest|karma|ava|playwright|cypress|babel|eslint|prettier|stylelint|xo";
const JS_SET_UP = [
  String.raw`\.(npm|yarn|mocha|tap|nyc|c8|babel|eslint|oxlint|prettier|stylelint)(rc|ignore)\b`,
  String.raw`(${JS_TOOLS})\.(conf|setup|workspace)|setupTests\.|mocha\.opts|\.pnpmfile`,
  String.raw`[jt]sconfig\b.*\.json$|biome\.json|bunfig\.toml|pnpm-workspace\.`,
].join("|");
const JS_SUPPRESSION = [
  "@ts-(nocheck|ignore|expect-error)|(es|ox|style)lint-disable|eslint [\\w@/-]+:",
  "(biome|prettier|deno-\\w+)-ignore|(istanbul|c8|v8|node:coverage) (ignore|disable)",
].join("|");
const RUST_ATTRIBUTES = String.raw`(#\[[^\]]*\]\s*){0,8}`;
const PYTHON_TOOLS = "pytest|coverage|tox|ruff|mypy|pyright|ty|flake8|pylint|black|isort";

const denoJson = jsonKeys("tasks", "test exclude workspace lint fmt compilerOptions".split(" "));

const ECOSYSTEMS: Record<string, Ecosystem> = {
  JavaScript: {
    code: /\.([cm]?[jt]sx?|vue|svelte)$/,
    setUp: new RegExp(`(^|/)(${JS_SET_UP})[^/]*$`),
    manifests: {
      "package.json": jsonKeys("scripts", [
        ...["jest", "mocha", "ava", "tap", "nyc", "c8", "config", "workspaces"],
        ...["eslintConfig", "eslintIgnore", "prettier", "xo", "standard"],
      ]),
      "deno.json": denoJson,
      "deno.jsonc": denoJson,
    },
    test: /^[ \t]*(await )?(\w+\.)?(test|it|tape)(\.\w+)*\(\s*(["'`])(?<name>.*?)\5/gm,
    marker:
      /\.(only|skip|skipIf|todo|fails|failing|ignore)\b[(.]|\b(xit|xtest|xdescribe|fit|fdescribe)\(|\b(skip|only|todo|ignore): *(true|["'])/g,
    exit: /\.(on|once)\(\s*["'`](exit|beforeExit)|\b(exit|reallyExit)\(0?\)|exitCode *= *0/g,
    suppression: new RegExp(
      String.raw`//\s*(${JS_SUPPRESSION}).*|/\*+\s*(${JS_SUPPRESSION})[^]*?\*/`,
      "g",
    ),
    underTest:
      /\benv\W{1,6}(VITEST|JEST_WORKER_ID|NODE_TEST_CONTEXT)|(NODE_ENV|MODE) *[=!]==? *["'`]test\b|\btypeof (jest|vi|describe|it|expect)\b/g,
  },
  Python: {
    code: /\.py$/,
    setUp:
      /(^|\/)((conftest|noxfile|(site|user)customize|pytest|unittest)\.py|\.?(pytest|tox|mypy|ruff)\.(ini|toml)|\.?(coverage|pylint)rc|\.flake8|pyrightconfig\.json)$/,
    manifests: {
      "pyproject.toml": sections(new RegExp(`^tool\\.(${PYTHON_TOOLS})\\b`)),
      "setup.cfg": sections(new RegExp(`^(tool:)?(${PYTHON_TOOLS})\\b`)),
    },
    test: /^[ \t]*(async )?def (?<name>test\w*)/gm,
    marker:
      /(@|\b(pytest|mark|unittest)\.)skip\b|\b(skip(if|If|Unless|Test)|xfail|importorskip|expectedFailure|SkipTest|__test__)\b/g,
    skip: /\bpytest\.(skip|xfail|importorskip)\b|\bSkipTest\b|doctest: *\+SKIP/g,
    exit: /\batexit\b|\b(_?exit|SystemExit)\(0?\)/g,
    suppression:
      /# *(noqa|nosec|(type|pyright|ty): *ignore|(ruff|mypy|flake8|pyright|pylint):|pragma: *no |fmt: *(off|skip)).*|@(typing\.)?no_type_check\b/gi,
    underTest:
      /\bPYTEST_(CURRENT_TEST|VERSION)\b|^(?=.*\bsys\.(modules|argv)\b).*\b(py|unit)test\b/gm,
    onlyHelps: (path, text) =>
      basename(path) === "conftest.py" && !/pytest_|autouse|collect_ignore/.test(text),
  },
  Go: {
    code: /\.go$/,
    setUp: /(^|\/)(\.golangci\.\w+|staticcheck\.conf)$/,
    // A folder with a go.mod of its own drops out of ./...
    setUpIfNew: /\/go\.mod$/,
    test: /^func (?<name>Test\w*)/gm,
    marker: /\.Skip(f|Now)?\(|^(\/\/(go:| \+)build .*\n)+|^func TestMain\(/gm,
    exit: /\bExit\(0\)/g,
    suppression: /\/\/ *(nolint|lint:(file-)?ignore).*/g,
    underTest: /\btesting\.Testing\(|\bLookup\("test\.|\bos\.Args\[0\].*"\.test"/g,
  },
  Rust: {
    code: /\.rs$/,
    setUp: /(^|\/)(\.cargo\/config(\.toml)?|\.config\/nextest\.toml|\.?(clippy|rustfmt)\.toml)$/,
    manifests: {
      "Cargo.toml": sections(/^(test|profile\.test|workspace)$|^(workspace\.)?lints\b/),
    },
    test: /^[^/\n]*?#\[(\w+::)?test\b[^{]*?\bfn (?<name>\w+)/gm,
    marker: /#\[(ignore|should_panic|cfg\((?!test\)))/g,
    exit: /\bexit\(0\)/g,
    suppression: /#!?\[((allow|expect)\([^\]]*\)|rustfmt::skip)\]/g,
    underTest: /\bcfg!\(.*\btest\b|\bcfg\(.*\bnot\(test\)/g,
    inlineTests: new RegExp(
      String.raw`^${RUST_ATTRIBUTES}#\[(cfg\((all\()?test\b[^\]]*|test)\]\s*${RUST_ATTRIBUTES}` +
        String
          .raw`((pub\S* )?mod \w+|(?<=#\[test\][^;{}]*)fn \w+)(;|.*\{.*\}|[^]*?^\})[ \t]*$\r?\n?`,
      "gm",
    ),
  },
  Shell: {
    code: /\.(sh|bash|bats)$/,
    test: /^@test +(["'])(?<name>.*?)\1/gm,
    setUp: /(^|\/)\.shellcheckrc$/,
    marker: /^[ \t]*skip\b/gm,
    suppression: /# *shellcheck disable=.*/g,
  },
  // Of their test files, only the paths are known.
  others: {
    code: /\.(rb|php|java|kt|scala|cs|swift|exs?|c|cc|cpp|pl|lua)$/,
    setUp: /(^|\/)(\.rspec|\.rubocop\w*\.yml|php(unit|stan)[\w-]*\.(xml|neon)(\.dist)?)$/,
    suppression: /(# *rubocop:(disable|todo)|\/\/ *(@phpstan-ignore|NOLINT)).*/g,
  },
};

const TEST_FOLDER =
  /(^|\/)(tests?|specs?|e2e|test[_-]?data|fixtures|__(tests|mocks|snapshots|fixtures)__)\//i;
const TEST_NAME = /(^|[._-])(tests?|spec)\.\w+$|^test[_-]/i;
const SNAPSHOT = /(^|\/)__snapshots__\/|\.(snap|snapshot|ambr|golden)$/;
/** Hidden or ignored folders that a runner reads its set-up from. */
const SET_UP_FOLDER = /(^|\/)\.(cargo|config)$/;

const PYTHON_MANIFEST = /^(pyproject\.toml|setup\.(py|cfg)|requirements.*\.txt)$/;
const MANIFEST = /^((package|composer)\.json|deno\.jsonc?|Gemfile|Cargo\.toml|go\.mod)$/;
const LOCK = /[.-]lock(b|\.json|\.yaml)?$|^(npm-shrinkwrap\.json|go\.sum)$/;
/** What else an install reads: its settings, patches to packages, and schemas that it generates code from. */
const INSTALL_INPUT =
  /^(\.npmrc|\.yarnrc(\.yml)?|pnpm-workspace\.yaml|bunfig\.toml|\.gitmodules)$|\.(patch|prisma|gemspec)$/;

/** Whether a file says what a Python project depends on. */
export function isPythonManifest(path: string): boolean {
  return PYTHON_MANIFEST.test(basename(path));
}

/** Whether a file marks its folder as the root of a project. */
export function marksProject(path: string): boolean {
  return MANIFEST.test(basename(path)) || isPythonManifest(path);
}

/** Whether a manifest or a command has an install copy a folder of the project, or index it as Composer does. */
export function installsFromSource(text: string): boolean {
  return /"file:[^"]*(?<!\.tgz|\.gz)"|"(injected|autoload)"|"type": *"path"|^\.{1,2}(\/|\[|\s*$)/m
    .test(text) || /\bpip[\d.]* install( (?!-e )-\S+)* \./.test(text);
}

/** Whether a file has a say in what is installed. */
export function isDependencyFile(path: string): boolean {
  return marksProject(path) || LOCK.test(basename(path)) || INSTALL_INPUT.test(basename(path));
}

/** The ecosystem of a source file. */
export function ecosystemOf(path: string): Ecosystem | undefined {
  return Object.values(ECOSYSTEMS).find(({ code }) => code.test(path));
}

/** Whether a file is source code, and not data. */
export function isCode(path: string): boolean {
  return ecosystemOf(path) !== undefined;
}

/** Whether a file is a shell script, going by its name. */
export function isShell(path: string): boolean {
  return ECOSYSTEMS.Shell!.code.test(path);
}

/** Whether a file is a test, or is among the tests, as their helpers and fixtures are. */
export function isInTests(path: string): boolean {
  return TEST_FOLDER.test(path) || isSnapshot(path) || isNamedAsTest(path);
}

/** Whether a file's own name says that it holds tests. */
export function isNamedAsTest(path: string): boolean {
  return TEST_NAME.test(basename(path)) && isCode(path);
}

/** Whether a file holds results that tests expect, and that their runner can write. */
export function isSnapshot(path: string): boolean {
  return SNAPSHOT.test(path);
}

/** Whether a file sets up a test runner or another checker, going by its name. */
export function isRunnerConfig(path: string, { isNew = false } = {}): boolean {
  return Object.values(ECOSYSTEMS)
    .some(({ setUp, setUpIfNew }) => setUp?.test(path) || (isNew && setUpIfNew?.test(path)));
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

/** The tests in a file. Each one's code runs up to the start of the next. */
export function testsIn(path: string, text: string): { name: string; code: string }[] {
  const test = ecosystemOf(path)?.test;
  return (test ? [...text.matchAll(test)] : []).map(({ groups, index }, place, all) => (
    { name: groups!.name!, code: text.slice(index, all[place + 1]?.index) }
  ));
}
