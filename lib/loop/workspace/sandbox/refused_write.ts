// The system does not tell riffloop of a write that it refuses. The program that tried usually does.
import { accessSync, constants } from "node:fs";
import { dirname, resolve } from "node:path";
import { exists, isFolder } from "../../../files/exists.ts";
import { attempt } from "../../../files/stat.ts";
import { printable } from "../../../text/printable.ts";
import type { Sandbox } from "./sandbox.ts";
import { resolved } from "./writable.ts";

const REFUSAL = /permission ?denied|not permitted|\bEACCES\b|\bEPERM\b|AccessDenied/i;
/** A path in quotes, one that a shell sets off with colons, or a word with a slash that ends its phrase. */
const PATH =
  /(?<=['"`‘])[^'"`‘’\n]*\/[^'"`‘’\n]*(?=['"`’])|(?<=: )\/[^:'"\n]+(?=: )|[^\s:'"`‘’(),]*\/[^\s:'"`‘’(),]+(?=:| \(|$)/g;
/** An address, or the place that a message comes from, as in `run.sh: line 3` or `db.js:40`. */
const NO_TARGET = /\w+:\/\/\S+|[^\s:]+(: line |: ?)\d+\b/g;
/** Rust's tools name the path first, and the cause some lines below it. */
const CAUSE = /\s*\n\s*Caused by:\s*/g;
const LONGEST_LINE = 2000;

/** A path outside the sandbox that a program in `dir` says it could not write to, and otherwise could. */
export function refusedWriteIn(
  printed: string,
  { sandbox, dir }: { sandbox: Sandbox; dir: string },
): string | undefined {
  if (!sandbox.isConfined || !REFUSAL.test(printed)) return;
  const lines = printable(printed).replace(CAUSE, ": ").split("\n")
    .filter((line) => line.length < LONGEST_LINE && REFUSAL.test(line));
  return lines.values()
    .flatMap((line) => line.replace(NO_TARGET, "").match(PATH)?.reverse() ?? [])
    .map((path) => resolved(resolve(dir, path)))
    .find((path) => !sandbox.allows(path) && isPersonsToWrite(path));
}

/** What a person can do about such a write. */
export function adviceOnWrite(path: string): string {
  return `${path}, which is outside the sandbox. To allow that, add it or its folder to ` +
    "LOOP_WRITABLE, or give loop start a --writable.";
}

/** A program that is named on such a line is the one that complains. */
function isPersonsToWrite(path: string): boolean {
  const may = (path: string, mode: number): boolean =>
    attempt(() => (accessSync(path, mode), true)) ?? false;
  if (!exists(path)) return isPersonsToWrite(dirname(path));
  return may(path, constants.W_OK) && (isFolder(path) || !may(path, constants.X_OK));
}
