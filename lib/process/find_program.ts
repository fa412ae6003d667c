import { existsSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import { EngineError } from "../errors.ts";
import { statOf } from "../files/stat.ts";

/** Where a program is looked for. */
export interface SearchPlace {
  cwd?: string;
  /** The environment whose PATH is searched, if it is not riffloop's own. */
  baseEnv?: Record<string, string>;
}

/** The full path of a program, found as a shell in `cwd` would find it. */
export function findProgram(program: string, place: SearchPlace = {}): string {
  const path = search(program, place);
  if (path) return path;
  const state = program.includes("/") ? "is not an executable file" : "is not on PATH";
  throw new EngineError("not installed", `"${program}" ${state}`);
}

/** Whether a shell would find a program of this name. */
export function isOnPath(program: string, place: SearchPlace = {}): boolean {
  return search(program, place) !== undefined;
}

function search(program: string, { cwd = ".", baseEnv }: SearchPlace): string | undefined {
  const path = baseEnv?.PATH ?? Deno.env.get("PATH");
  const folders = program.includes("/") ? [""] : path?.split(delimiter) ?? [];
  return folders.map((folder) => resolve(cwd, folder, program)).find(isExecutable);
}

function isExecutable(path: string): boolean {
  // Most folders lack the program, and an exception for each would be slow.
  const stat = existsSync(path) ? statOf(path) : undefined;
  return stat?.isFile === true && ((stat.mode ?? 0) & 0o111) !== 0;
}
