// Writing a git folder by hand. `git init` would bring the person's templates and hooks into it.
import { rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { attempt } from "../files/stat.ts";
import { changeDisk } from "../files/write_text.ts";
import { quoted } from "./ask_git.ts";

/** A setting's name, as in `core.bare`, and its value. */
export type GitSetting = [name: string, value: string];

/** Writes some files of a git folder, in order, and makes the folders that every one needs. */
export function layOutGitDir(gitDir: string, files: Record<string, string>): void {
  changeDisk(gitDir, () => {
    for (const name of ["objects", "refs"]) Deno.mkdirSync(join(gitDir, name), { recursive: true });
    for (const [name, text] of Object.entries(files)) {
      const path = join(gitDir, name);
      if (attempt(() => Deno.readTextFileSync(path)) === text) continue;
      rmSync(path, { recursive: true, force: true });
      Deno.mkdirSync(dirname(path), { recursive: true });
      Deno.writeTextFileSync(path, text);
    }
  });
}

/** The settings that tell git which hash names a repository's objects. */
export function hashSettings(objectFormat = "sha1"): GitSetting[] {
  return objectFormat === "sha1"
    ? [["core.repositoryFormatVersion", "0"]]
    : [["core.repositoryFormatVersion", "1"], ["extensions.objectFormat", objectFormat]];
}

/** The text of a config file. */
export function formatSettings(settings: GitSetting[]): string {
  return settings.map(([name, value]) => {
    const [, section, subsection, key] = /^([^.]+)(?:\.(.*))?\.([^.]+)$/s.exec(name)!;
    const heading = subsection === undefined ? section : `${section} ${quoted(subsection)}`;
    return `[${heading}]\n\t${key} = ${quoted(value)}\n`;
  }).join("");
}
