import { join } from "node:path";
import loopSh from "../../templates/loop.sh" with { type: "text" };
import rallySkill from "../../templates/skills/curiosity-engine.md" with { type: "text" };
import interviewSkill from "../../templates/skills/looprinter-interview.md" with { type: "text" };
import riffSkill from "../../templates/skills/riff.md" with { type: "text" };
import { exists } from "../files/exists.ts";
import { changeDisk, writeText } from "../files/write_text.ts";
import { addToGitignore, OWN_IGNORES } from "../loop_script/git_files.ts";
import { LOOP_SH } from "../loop_script/paths.ts";

const SKILLS = {
  ".claude/skills/curiosity-engine/SKILL.md": rallySkill,
  ".claude/skills/riff/SKILL.md": riffSkill,
  ".claude/skills/looprinter-interview/SKILL.md": interviewSkill,
};

/** What `riffloop init` made, what it found already there, and what it added to .gitignore. */
export interface Initialised {
  created: string[];
  kept: string[];
  ignored: string[];
}

/** Sets a project up. It overwrites nothing. */
export function initProject(dir: string, { skills = false } = {}): Initialised {
  const files = Object.entries({ [LOOP_SH]: loopSh, ...skills && SKILLS });
  const paths = [...files.map(([path]) => path), "sessions/"];
  const kept = paths.filter((path) => exists(join(dir, path)));
  for (const [path, text] of files.filter(([path]) => !kept.includes(path))) {
    writeText(join(dir, path), text, { mode: path.endsWith(".sh") ? 0o755 : undefined });
  }
  const sessions = join(dir, "sessions");
  changeDisk(sessions, () => Deno.mkdirSync(sessions, { recursive: true }));
  const ignored = addToGitignore(dir, OWN_IGNORES);
  return { created: paths.filter((path) => !kept.includes(path)), kept, ignored };
}
