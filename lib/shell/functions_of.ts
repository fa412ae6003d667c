import type { Outline } from "./outline.ts";

/** A top-level function and its first and last line, from 1. */
export interface FunctionLines {
  name: string;
  start: number;
  end: number;
}

/** The top-level functions of a script, in order. One that is defined twice is listed twice. */
export function functionsOf({ statements }: Outline): FunctionLines[] {
  return statements
    .filter(({ kind }) => kind === "function")
    .map(({ name, start, end }) => ({ name: name!, start, end }));
}
