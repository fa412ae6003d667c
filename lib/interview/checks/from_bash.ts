// The checks that a piece of a gate may be. A guess stands only if it gives the very same code again.
import { type Code, inFreshShell, unquoted } from "../../loop_script/bash/quoting.ts";
import { gapsIn } from "../../loop_script/hooks/gate_checks.ts";
import { COMMAND_DEMAND, LINES_DEMAND } from "../../loop_script/regions.ts";
import { olderCommandCodes, olderSyntaxCodes } from "../../migrate/older_scripts.ts";
import { type GateCheck, kindOf } from "./check.ts";
import { commandFault, type Faults, strictCommand } from "./to_bash.ts";

const COMMAND = new RegExp(`^(?:${COMMAND_DEMAND}|${LINES_DEMAND}): (.*)`, "s");
const COUNT = /^(.*) needs at least ([\d,]+) entr(?:y|ies) at (.*), but has \$count$/s;

/** The code of a check as it is written today, and then as it was before. */
export function codesOfCheck(check: GateCheck, faults: Faults): Code[] {
  const { command, syntax } = check;
  const code = kindOf(check).code(check, faults);
  if (!command) return [code, ...syntax ? olderSyntaxCodes(code) : []];
  const fault = commandFault(command, faults).slice(0, -1);
  const runs = [strictCommand(command), inFreshShell(command)];
  return [code, ...runs.flatMap((run) => olderCommandCodes(run, fault))];
}

/** The checks, other than `custom`, that `code` may be or may have been. They are not yet validated. */
export function guessChecks(code: string, faults: Faults): unknown[] {
  const messages = gapsIn(code, faults);
  const last = messages.at(-1) ?? "";
  const found = (pattern: RegExp): string[] =>
    messages.map((it) => pattern.exec(it)?.slice(1)).find(Boolean) ?? [];
  const [count, least, place] = found(COUNT);
  const file = /^(.*) is missing$/s.exec(last)?.[1] ?? /\[\[ -[ef] (\S+) \]\]/.exec(code)?.[1];
  const run = /^(bash -c .*|[^\n[]*)\s+\|\|\s+\w+\+=/s.exec(code)?.[1];
  const saidOfFile = (words: string): string[] | undefined => {
    const start = `${file} ${words}`;
    const said = messages.filter((it) => it.startsWith(start)).map((it) => it.slice(start.length));
    return said.length > 0 ? said : undefined;
  };
  return [
    { command: found(COMMAND)[0] },
    { signal: found(/^The signal file (.*) has not appeared$/s)[0] },
    { syntax: found(/^(.*) must be valid (?:shell|JSON|Python)$/s)[0] },
    {
      count,
      path: place === "the top level" ? undefined : place,
      at_least: least?.replaceAll(",", ""),
    },
    {
      file,
      contains: saidOfFile("lacks this text: "),
      matches: saidOfFile("has no line that matches: "),
      executable: saidOfFile("is not executable") && true,
    },
    ...(run ? guessCommands(run) : []).map((command) => ({ command })),
  ].filter((guess) => Object.values(guess)[0] !== undefined);
}

/** The commands that `commandIn` may have made `code` from. */
export function guessCommands(code: string): string[] {
  if (!code.startsWith("bash -c ")) return [code];
  const script = unquoted(code.slice("bash -c ".length));
  const command = script.replace(/^set -e(o pipefail)?(; |\n)/, "");
  return [command.replaceAll(" || false", ""), command, script, code];
}

/** The `custom` check that `code` may be. It is not yet validated. */
export function guessCustom(code: string): unknown {
  return {
    custom: code.replace(/^local project=\$PWD\s+([^]*?)\s+cd "\$project" \|\| return$/, "$1")
      .replace(/^set \+o pipefail\s+([^]*?)\s+set -o pipefail$/, "$1"),
  };
}
