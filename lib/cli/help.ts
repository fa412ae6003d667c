import type { Flag } from "./command.ts";
import { COMMANDS, COMMON_FLAGS } from "./commands.ts";

/** The help for a command, for a group such as `loop`, or with "" for riffloop as a whole. */
export function help(name: string): string {
  const command = COMMANDS[name];
  const family = Object.keys(COMMANDS).filter((other) => !name || other.startsWith(`${name} `));
  const about = command ? `riffloop ${name}: ${command.about}` : !name &&
    "riffloop: from a vague topic to finished, checked work, with your own AI tools.";
  return [
    about,
    `Usage: riffloop ${command ? usage(name) : `${name} COMMAND`.trim()} [flags]`,
    family.length > 0 && columns(family.map((other) => [usage(other), COMMANDS[other]!.about])),
    columns(Object.entries({ ...command?.flags, ...COMMON_FLAGS }).map(describeFlag)),
    command?.details,
    !name && "SESSION is a path, a name or a unique part of one, a word of the topic, or last.\n" +
      "ENGINE is claude, codex, gemini, agy, opencode, copilot, pi, ollama, manual,\n" +
      "or one in riffloop.yaml.\n" +
      "ENGINE@MODEL picks a model, and manual:LABEL gives several manual engines.\n" +
      "Exit codes: 0 fine, 1 failed, 2 bad usage or input, 3 waiting for a person.\n" +
      "--version prints the version.",
  ].filter(Boolean).join("\n\n") + "\n";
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
