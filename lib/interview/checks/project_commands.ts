// The commands that a project's own files imply.
import { join } from "node:path";
import { exists } from "../../files/exists.ts";
import { textIfAny } from "../../files/read_text.ts";

/** A file, what it must hold, and the command that this implies. */
type Clue = [file: string, holds: RegExp, command: string];

const TESTS: Clue[] = [
  ["deno.json", /"test"\s*:\s*("|\{[^{}]*"command")/, "deno task test"],
  ["package.json", /"test"\s*:\s*"(?!echo )/, "npm test"],
  ["Makefile", /^test\s*:/m, "make test"],
  ["Cargo.toml", /^/, "cargo test"],
  ["go.mod", /^/, "go test ./..."],
  ["uv.lock", /^name = "pytest"/m, "uv run pytest"],
  ["poetry.lock", /^name = "pytest"/m, "poetry run pytest"],
  ["pytest.ini", /^/, "python3 -m pytest"],
  ["pyproject.toml", /pytest/, "python3 -m pytest"],
];

// Cargo, Go and Deno fetch what they need as they run.
const INSTALLS: Clue[] = [
  ["pnpm-lock.yaml", /^/, "pnpm install"],
  ["yarn.lock", /^/, "yarn install"],
  ["bun.lock", /^/, "bun install"],
  ["package-lock.json", /^/, "npm ci"],
  ["package.json", /"(dev)?dependencies"/i, "npm install --no-package-lock"],
  ["uv.lock", /^/, "uv sync"],
  ["poetry.lock", /^/, "poetry install"],
  ["Gemfile", /^/, "bundle install"],
];

/** The command that the project in `dir` seems to be tested with. */
export function testCommand(dir: string): string | undefined {
  return implied(dir, TESTS);
}

/** The command that installs its dependencies in a fresh copy of it. */
export function installCommand(dir: string): string | undefined {
  return implied(dir, INSTALLS);
}

function implied(dir: string, clues: Clue[]): string | undefined {
  return clues.find(([file, holds]) =>
    exists(join(dir, file)) && holds.test(textIfAny(join(dir, file)))
  )?.[2];
}
