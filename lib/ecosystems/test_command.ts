import { join, relative } from "node:path";
import { exists, namesIn, nearestFolder } from "../files/exists.ts";
import { textIfAny } from "../files/read_text.ts";
import { isOnPath } from "../process/find_program.ts";
import { shellWord } from "../text/phrases.ts";
import { foldersUpFrom, ProjectTree } from "./project_tree.ts";

/** A pattern for a file's name, what the file must hold, and the command that this implies. */
type Clue = [
  name: RegExp,
  holds: RegExp,
  command: string | ((tree: ProjectTree, folder: string) => Promise<string>),
];

const CLUES: Clue[] = [
  [/^deno\.jsonc?$/, /"test"\s*:\s*("|\{[^{}]*"command")/, "deno task test"],
  [/^package\.json$/, /"test"\s*:\s*"(?!echo )/, testScript],
  [/^Makefile$/, /^test\s*:/m, "make test"],
  [/^Cargo\.toml$/, /^/, "cargo test"],
  [/^go\.mod$/, /^/, "go test ./..."],
  [/^bun\.lockb?$/, /^/, "bun test"],
  [/^(pytest\.ini|conftest\.py)$/, /^/, pytest],
  [
    /^(pyproject\.toml|setup\.cfg|tox\.ini|requirements.*\.txt|(uv|poetry)\.lock)$/,
    /pytest/,
    pytest,
  ],
];

const RUNNERS =
  /pytest|tox|jest|vitest( run)?|unittest( discover( -[st] \S+)*)?|go test \.\/\.\.\./;
const TEST_TASK = /(p?npm|yarn|bun|deno|make|just|cargo|mvnw?|gradlew?|dotnet) (run |task )?test/;
const WHOLE_SUITE = new RegExp(
  `^((\\w+=\\S+|\\S*python3?( -[WX] \\S+)* -m|npx|(uv|poetry) run) )*(\\S*/)?(${RUNNERS.source}|${TEST_TASK.source})( -[qvx]+)*$`,
);

/** Whether a command runs all of a project's tests, and not some that it picks. */
export function runsWholeSuite(command: string): boolean {
  return WHOLE_SUITE.test(command);
}

/** The command that the project in `dir` seems to be tested with. */
export async function testCommand(dir: string): Promise<string | undefined> {
  const names = namesIn(dir);
  const command = CLUES.find(([pattern, holds]) =>
    names.some((name) => pattern.test(name) && holds.test(textIfAny(join(dir, name))))
  )?.[2];
  if (typeof command !== "function") return command;
  const top = nearestFolder(dir, (folder) => exists(join(folder, ".git")));
  const folder = relative(top, dir) || ".";
  const files = foldersUpFrom(folder)
    .flatMap((above) => namesIn(join(top, above)).map((name) => join(above, name)));
  return await command(new ProjectTree(top, { files }), folder);
}

async function testScript(tree: ProjectTree, folder: string): Promise<string> {
  const name = await (await import("./javascript.ts")).packageManagerOf(tree, folder);
  // By itself, `test` would start the runner that these two have built in.
  return `${name} ${{ bun: "run test", deno: "task test" }[name] ?? "test"}`;
}

async function pytest(tree: ProjectTree, folder: string): Promise<string> {
  const managed = (await import("./python.ts")).managedPytest(tree, folder);
  const venv = foldersUpFrom(folder).flatMap((above) => [join(above, ".venv"), join(above, "venv")])
    .find((path) => exists(join(tree.top, path, "pyvenv.cfg")));
  const python = venv ? shellWord(relative(folder, join(venv, "bin/python"))) : "python3";
  // A person may have set the project up without the tool that its lock file is for.
  const doesWithout = managed && (venv || Deno.env.has("VIRTUAL_ENV")) &&
    !isOnPath(managed.split(" ")[0]!);
  return managed && !doesWithout ? managed : `${python} -m pytest`;
}
