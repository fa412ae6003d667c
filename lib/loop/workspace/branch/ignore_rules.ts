// A worktree has the .gitignore files of its commit. The person's may have more lines on disk, such as
// one for a secret, and those count too.
import { rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { textIfAny } from "../../../files/read_text.ts";
import { writeText } from "../../../files/write_text.ts";
import { environmentFrom, withHome } from "../../../process/environment.ts";
import type { Branch } from "../../run/run_folder.ts";
import type { Needs } from "../set_up/needs.ts";
import { ignoreRulesOf, topOf } from "./branches.ts";

/** Writes those lines to a file that git reads, in each of the branch's worktrees, in place of the global one. */
export async function writeIgnoreRules(branch: Branch, { checkout, survey }: Needs): Promise<void> {
  const linesOf = (top: string, path: string): string[] =>
    textIfAny(join(top, path)).split(/\r?\n/);
  const files = new Set([...survey.tracked, ...survey.status.files.keys()]);
  const rules = [...files].filter((path) => basename(path) === ".gitignore").flatMap((path) => {
    const there = new Set(linesOf(topOf(branch), path));
    return linesOf(checkout.repository.top, path)
      .filter((line) => /^[^#\s]/.test(line) && !there.has(line))
      .map((line) => fromTop(line, dirname(path)));
  });
  if (rules.length === 0) return rmSync(ignoreRulesOf(branch), { force: true });
  const { home, xdg } = environmentFrom(checkout.shell.baseEnv);
  const global = withHome(await checkout.setting("core.excludesfile"), home) ||
    join(xdg.config, "git/ignore");
  writeText(ignoreRulesOf(branch), [textIfAny(global), ...rules, ""].join("\n"));
}

/** A line of the .gitignore in `folder`, as it must be written at the top. */
function fromTop(line: string, folder: string): string {
  if (folder === ".") return line;
  const [, negation, pattern] = /^(!?)(.*)/.exec(line)!;
  const rest = /\/./.test(pattern!) ? pattern!.replace(/^\//, "") : `**/${pattern}`;
  return `${negation}/${folder.replace(/[\\*?[]/g, "\\$&")}/${rest}`;
}
