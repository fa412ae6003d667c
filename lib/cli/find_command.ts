import { InputError } from "../errors.ts";
import { didYouMean } from "../text/did_you_mean.ts";
import { COMMANDS } from "./commands.ts";

/** Splits a command line into the command's name and the rest. The name may be a group, or "". */
export function findCommand(
  args: readonly string[],
): { name: string; rest: string[]; wantsHelp: boolean } {
  const rest = [...args];
  let at = 0;
  while (rest[at]?.startsWith("-")) at += rest[at] === "--dir" ? 2 : 1;
  const saidHelp = rest[at] === "help";
  if (saidHelp) rest.splice(at, 1);

  let name = "";
  while (rest[at] !== undefined && !rest[at]!.startsWith("-")) {
    const prefix = name && `${name} `;
    const choices = Object.keys(COMMANDS).filter((other) => other.startsWith(prefix))
      .map((other) => other.slice(prefix.length).split(" ")[0]!);
    if (choices.length === 0) break;
    const word = rest.splice(at, 1)[0]!;
    if (!choices.includes(word)) {
      const theme = name === "riff" ? " A theme goes after --theme." : "";
      throw new InputError(
        `Cannot run "riffloop ${prefix}${word}": there is no such command.` +
          `${didYouMean(word, choices) || theme} See: riffloop ${prefix}--help`,
      );
    }
    name = prefix + word;
  }
  const wantsHelp = saidHelp || !args.length || hasFlag(rest, "--help") || rest[0] === "-h";
  return { name, rest, wantsHelp };
}

/** Whether a flag is there, before any `--`. It is for the few that matter before parsing. */
export function hasFlag(args: readonly string[], flag: string): boolean {
  return args.find((arg) => arg === flag || arg === "--") === flag;
}
