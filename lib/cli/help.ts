import { type Flag, JOBS } from "./command.ts";
import { COMMANDS, COMMON_FLAGS } from "./commands.ts";

const ENGINES = `ENGINE is claude, codex, gemini, agy, opencode, copilot, pi, ollama, manual,
or one in riffloop.yaml. ENGINE@MODEL picks a model, and manual:LABEL gives
several manual engines.`;

const SESSIONS = "SESSION is a path, a name or a unique part of one, a word of the topic, or last.";

const RUNS = "RUN is a name from riffloop loop list, a unique part of one, or a branch.";

/** The help for a command, for a group such as `loop`, or with "" for riffloop as a whole. */
export function help(name: string): string {
  return (name ? details(name) : overview()).filter(Boolean).join("\n\n") + "\n";
}

/** It names every command, and fits a screen of 24 lines. */
function overview(): string[] {
  return [
    "riffloop: from a vague topic to finished, checked work, with your own AI tools.",
    "Usage: riffloop COMMAND [flags]",
    columns(JOBS.map((job) => [job, commandsFor(job)])),
    `To have an agent work until a check passes:
  riffloop loop start "parse() supports repeated flags" --check "npm test"
To find out what to do first:
  riffloop rally --topic why our builds are slow`,
    `COMMAND --help explains a command, and loop --help lists those of the loop.
Each takes --dir DIR and --json. --version prints the version.
Exit codes: 0 fine, 1 failed, 2 bad usage or input, 3 waiting for a person.
A loop has four more: see loop run --help.`,
  ];
}

/** Commands that share their first word have it once, as in "loop start | import". */
function commandsFor(job: string): string {
  const names = Object.keys(COMMANDS).filter((name) => COMMANDS[name]!.job === job);
  return names.map((name, index) => index === 0 ? name : name.split(" ").at(-1)).join(" | ");
}

function details(name: string): (string | false | undefined)[] {
  const command = COMMANDS[name];
  const family = Object.keys(COMMANDS).filter((other) => other.startsWith(`${name} `));
  const flags = columns(Object.entries({ ...command?.flags, ...COMMON_FLAGS }).map(describeFlag));
  const takes = (word: string): boolean => `${usage(name)} ${flags}`.includes(word);
  return [
    command && `riffloop ${name}: ${command.about}`,
    `Usage: riffloop ${command ? usage(name) : `${name} COMMAND`} [flags]`,
    family.length > 0 && columns(family.map((other) => [usage(other), COMMANDS[other]!.about])),
    flags,
    command?.details,
    takes("SESSION") && SESSIONS,
    takes("RUN") && RUNS,
    takes("ENGINE") && ENGINES,
  ];
}

/** A command's name and its arguments. */
export function usage(name: string): string {
  return [name, ...COMMANDS[name]?.args ?? []].join(" ");
}

function describeFlag([name, { value, short, takes, about }]: [string, Flag]): [string, string] {
  return [
    `${short ? `-${short}, ` : ""}--${name}${value ? ` ${value}` : ""}${
      takes && takes !== "words" ? " …" : ""
    }`,
    about,
  ];
}

function columns(rows: [string, string][]): string {
  const width = Math.max(...rows.map(([left]) => left.length));
  return rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}`).join("\n");
}
