import { delimiter, resolve } from "node:path";
import { CallError } from "../failure.ts";

/** The full path of a program, found as a shell in `cwd` would find it. */
export function findProgram(
  program: string,
  { cwd = ".", baseEnv }: { cwd?: string; baseEnv?: Record<string, string> } = {},
): string {
  const isPath = program.includes("/");
  const folders = isPath ? [""] : (baseEnv?.PATH ?? Deno.env.get("PATH"))?.split(delimiter) ?? [];
  const path = folders.map((folder) => resolve(cwd, folder, program)).find(isExecutable);
  if (path) return path;
  const state = isPath ? "is not an executable file" : "is not on PATH";
  throw new CallError("not installed", `"${program}" ${state}`);
}

function isExecutable(path: string): boolean {
  try {
    const { isFile, mode } = Deno.statSync(path);
    return isFile && ((mode ?? 0) & 0o111) !== 0;
  } catch {
    return false;
  }
}
