// The only importer of `parseArgs`, which stands in for `@std/cli`.
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { InputError } from "../errors.ts";
import { exists } from "../files/exists.ts";
import { didYouMean } from "../text/did_you_mean.ts";
import type { Flag, Typed } from "./command.ts";
import { COMMANDS, COMMON_FLAGS } from "./commands.ts";
import { usage } from "./help.ts";

/** `-1` and `- a bullet` are words. */
const FLAG = /^--?[a-z][\w-]*(=|$)/i;
const WORD = "word";

/** Reads what follows a command's name, and refuses anything that the command does not take. */
export function parseFlags(name: string, args: string[]): Typed {
  const { args: wanted = [], flags: own } = COMMANDS[name]!;
  const flags: Record<string, Flag> = { ...own, ...COMMON_FLAGS };
  const refusal = (problem: string): InputError =>
    new InputError(`Cannot run ${name}: ${problem} See: riffloop ${name} --help`);
  const given = new Map<string, string[]>();
  const words: string[] = [];

  let collecting: string[] | undefined;
  let lastFiles: { flag: string; at: number } | undefined;
  for (const token of tokensOf(args, flags)) {
    if ("word" in token) {
      (collecting ?? words).push(token.word);
      continue;
    }
    const { typed, value } = token;
    const flag = Object.keys(flags).find((it) => typed.slice(1) === flags[it]!.short) ?? token.flag;
    if (collecting && !typed.startsWith("--")) {
      collecting.push(args[token.index]!);
      continue;
    }
    const { value: valueName, takes } = Object.hasOwn(flags, flag) ? flags[flag]! : unknown(typed);
    if (valueName && !value) throw refusal(`${typed} needs a value, as in ${typed} ${valueName}.`);
    if (!valueName && value !== undefined) throw refusal(`${typed} takes no value.`);
    const isSingle = valueName && (takes ?? "words") === "words";
    if (isSingle && given.has(flag)) throw refusal(`${typed} is given twice.`);
    given.set(flag, [...given.get(flag) ?? [], value ?? ""]);
    collecting = takes === "words" || takes === "files" ? given.get(flag) : undefined;
    if (takes === "files") lastFiles = { flag, at: words.length };
  }

  const required = wanted.filter((arg) => !arg.startsWith("["));
  if (lastFiles) {
    const lacking = wanted.slice(words.length);
    const files = given.get(lastFiles.flag)!;
    words.splice(lastFiles.at, 0, ...afterFiles(files, { lacking, dir: given.get("dir")?.[0] }));
  }
  const missing = required.slice(words.length);
  if (missing.length > 0) {
    throw refusal(`${missing[0]!.replace("…", "")} is missing, as in "riffloop ${usage(name)}".`);
  }
  if (words.length > wanted.length && !wanted.at(-1)?.includes("…")) {
    const subject = Object.keys(flags).find((flag) => flags[flag]!.takes === "words");
    const hint = subject && !given.has(subject)
      ? ` A ${subject} goes after --${subject}.`
      : " Put quotes round a value that has spaces.";
    throw refusal(`"${words[wanted.length]}" is not expected there.${hint}`);
  }
  return {
    args: words,
    has: (flag) => given.has(flag),
    value: (flag) => given.get(flag)?.join(" "),
    values: (flag) => given.get(flag) ?? [],
  };

  function unknown(typed: string): never {
    const known = Object.keys(flags).map((flag) => `--${flag}`);
    const isInText = words.length > 1 && wanted.at(-1)?.includes("…");
    const hint = didYouMean(typed.replace(/^-+/, "--"), known) ||
      (isInText ? " If it is part of your text, put quotes round that." : "");
    throw refusal(`there is no flag ${typed}.${hint}`);
  }
}

/**
 * `--context` takes every following word, so it swallows the text in `--context a.md "Why not?"`.
 * This gives back one word for each `lacking` argument. An optional one must hold a space, or it
 * might be a misspelt file.
 */
function afterFiles(
  words: string[],
  { lacking, dir = "." }: { lacking: string[]; dir?: string },
): string[] {
  const wanted = lacking.filter((arg) => !arg.startsWith("[") || /\s/.test(words.at(-1)!));
  const lastFile = Math.max(words.findLastIndex((word) => exists(resolve(dir, word))), 0);
  return words.splice(Math.max(lastFile + 1, words.length - wanted.length));
}

type FlagToken = { word: string } | { flag: string; typed: string; index: number; value?: string };

function tokensOf(args: string[], flags: Record<string, Flag>): FlagToken[] {
  const options = Object.fromEntries(
    Object.entries(flags).map((
      [name, { value }],
    ) => [name, { type: value ? "string" : "boolean" }]),
  ) as Record<string, { type: "string" | "boolean" }>;
  const { tokens } = parseArgs({ args: args.map(disguised), options, strict: false, tokens: true });
  return tokens.flatMap((token): FlagToken[] => {
    const typed = args[token.index]!;
    if (token.kind !== "option") return token.kind === "positional" ? [{ word: typed }] : [];
    // If parseArgs took another flag for the value, then the value was left out.
    const following = token.value === WORD ? args[token.index + 1] : undefined;
    const value = token.inlineValue ? token.value : following;
    return [{ flag: token.name, typed: typed.split("=")[0]!, index: token.index, value }];
  });
}

/** parseArgs splits `-topic` or `- a bullet` into one-letter flags, which riffloop never joins. */
function disguised(arg: string): string {
  if (arg === "--") return arg;
  if (!FLAG.test(arg)) return WORD;
  return arg.startsWith("--") ? arg : `--${arg}`;
}
