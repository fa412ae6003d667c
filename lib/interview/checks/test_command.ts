import { join } from "node:path";
import { exists } from "../../files/exists.ts";

/** A file, what it must hold, and the test command that this implies. */
const CLUES: [file: string, holds: RegExp, command: string][] = [
  ["deno.json", /"test"\s*:\s*"/, "deno task test"],
  ["package.json", /"test"\s*:\s*"(?!echo )/, "npm test"],
  ["Makefile", /^test\s*:/m, "make test"],
  ["Cargo.toml", /^/, "cargo test"],
  ["go.mod", /^/, "go test ./..."],
  ["pytest.ini", /^/, "python3 -m pytest"],
  ["pyproject.toml", /pytest/, "python3 -m pytest"],
];

/** The command that the project in `dir` seems to be tested with. */
export function testCommand(dir: string): string | undefined {
  return CLUES.find(([file, holds]) =>
    exists(join(dir, file)) && holds.test(Deno.readTextFileSync(join(dir, file)))
  )?.[2];
}
