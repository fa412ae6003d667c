// An agent keeps what a person has decided about a project, such as whether to trust it, under the
// project's path. A worktree has another path, so each adapter looks that up and passes it on.
import { basename, dirname, resolve } from "node:path";
import { isWithin } from "../../../files/exists.ts";
import { jsonIn } from "../../../files/json.ts";
import { textIfAny } from "../../../files/read_text.ts";
import { realPathOf } from "../../../files/stat.ts";
import type * as z from "../../../files/zod.ts";
import { repositoryOf } from "../../../git/repository.ts";
import { type Environment, environmentFrom } from "../../../process/environment.ts";
import type { WorkRequest } from "../../adapter.ts";

/** Where a call in a worktree takes place, and what that stands in for. No path has a symlink. */
export interface Places extends Environment {
  /** The folder of the call, and the top of its worktree. */
  worktree: { dir: string; top: string };
  /**
   * The matching folder in the person's checkout, and that checkout's top. `main` is the top of the
   * repository's main worktree.
   */
  checkout: { dir: string; top: string; main: string };
}

/** Undefined for a call in the person's own checkout, where there is nothing to pass on. */
export async function placesOf(request: WorkRequest): Promise<Places | undefined> {
  const repository = request.checkout && await repositoryOf(request.checkout);
  if (!repository) return undefined;
  const { top, prefix, commonDir } = repository;
  const dir = realPathOf(request.cwd);
  const main = basename(commonDir) === ".git" ? dirname(commonDir) : top;
  return {
    worktree: { dir, top: resolve(dir, prefix.replace(/[^/]+/g, "..")) },
    checkout: { dir: resolve(top, prefix), top, main },
    ...environmentOf(request),
  };
}

export function environmentOf(request: WorkRequest): Environment {
  return environmentFrom({ ...request.baseEnv ?? Deno.env.toObject(), ...request.env });
}

/** What is decided for `dir`, or else for the nearest folder above it that has a decision. */
export function nearestDecision<T>(dir: string, decisions: [string, T][]): T | undefined {
  return decisions.map(([folder, decision]) => ({ folder: realPathOf(folder), decision }))
    .filter(({ folder }) => isWithin(dir, folder))
    .sort((a, b) => b.folder.length - a.folder.length)[0]?.decision;
}

/** An agent's settings, in JSON that may have comments. A missing file counts as an empty one. */
export async function settingsAt<T>(path: string, schema: z.ZodType<T>): Promise<T | undefined> {
  const { stripComments } = await import("../../../text/jsonc.ts");
  return jsonIn(stripComments(textIfAny(path)).trim() || "{}", schema);
}
