// The system does not tell riffloop of a write that it refuses. The program that tried usually does.
import { dirname, resolve } from "node:path";
import { exists, isFolder, isWithin } from "../../../files/exists.ts";
import { isPermitted, realPathOf } from "../../../files/stat.ts";
import { environmentFrom } from "../../../process/environment.ts";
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
const CAUSE = /\n\n?Caused by:\s*/g;
/** A path such as /api/users may be in an address. Only a line about files makes it one at the root. */
const ABOUT_FILES = /mkdir|create|touch|open|EACCES|errno|: line \d/i;
const LONGEST_LINE = 2000;

/** A path outside the sandbox that a program in `dir` says it could not write to, and otherwise could. */
export function refusedWriteIn(
  printed: string,
  { sandbox, dir }: { sandbox: Sandbox; dir: string },
): string | undefined {
  if (!sandbox.isConfined || !REFUSAL.test(printed)) return;
  const lines = printable(printed).replace(CAUSE, ": ").split("\n")
    .filter((line) => line.length < LONGEST_LINE && REFUSAL.test(line));
  for (const line of lines) {
    const paths = line.replace(NO_TARGET, "").match(PATH)?.map((it) => resolved(resolve(dir, it)));
    const isPlausible = (path: string): boolean =>
      nearestTo(path) !== "/" || ABOUT_FILES.test(line);
    const path = paths?.findLast((it) =>
      !sandbox.allows(it) && isPlausible(it) && isPersonsToWrite(it)
    );
    if (path) return path;
  }
}

/** What a person can do about such a write. */
export function adviceOnWrite(path: string): string {
  // Most programs replace a file by way of another beside it. All of the home would be too much to allow.
  const isOwnPlace = isFolder(path) || isWithin(realPathOf(environmentFrom().home), dirname(path));
  const first = isOwnPlace && !exists(path) ? " If it is a file, make it first." : "";
  const place = isOwnPlace ? "it" : dirname(path);
  return `${path}, which is outside the sandbox. To allow that, add ${place} to LOOP_WRITABLE, ` +
    `or give that to loop start --writable.${first}`;
}

/** A program that is named on such a line is the one that complains. */
function isPersonsToWrite(path: string): boolean {
  const nearest = nearestTo(path);
  return isPermitted(nearest, "write") && (isFolder(nearest) || !isPermitted(nearest, "run"));
}

/** A path if it is there, or else the first folder above it that is. */
function nearestTo(path: string): string {
  return exists(path) ? path : nearestTo(dirname(path));
}
