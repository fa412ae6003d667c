import { cpSync } from "node:fs";
import { dirname, join } from "node:path";
import { writeBundle } from "../lib/loop_script/launcher/bundle.ts";

/** The repository's root. */
export const ROOT = dirname(import.meta.dirname!);

/** Builds a riffloop to install, in `folder`. It starts as lib/mod.js. */
export async function bundle(folder: string): Promise<void> {
  await writeBundle(folder, "lib");
  // The bundle has the templates' text. These copies are for people who want to override one.
  for (const name of ["templates", "schemas", "docs", "README.md"]) {
    cpSync(join(ROOT, name), join(folder, name), { recursive: true });
  }
}
