import { delimiter, resolve } from "node:path";
import { EngineError } from "./engine.ts";

/** The full path of a program, found as a shell in `cwd` would find it. */
export function findProgram(program: string, cwd = "."): string {
  const isPath = program.includes("/");
  const folders = isPath ? [""] : Deno.env.get("PATH")?.split(delimiter) ?? [];
  const path = folders.map((folder) => resolve(cwd, folder, program)).find(isExecutable);
  if (path) return path;
  const state = isPath ? "is not an executable file" : "is not on PATH";
  throw new EngineError("not installed", `"${program}" ${state}`);
}

function isExecutable(path: string): boolean {
  try {
    const { isFile, mode } = Deno.statSync(path);
    return isFile && ((mode ?? 0) & 0o111) !== 0;
  } catch {
    return false;
  }
}
