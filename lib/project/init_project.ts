import { join } from "node:path";
import loopSh from "../../templates/loop.sh" with { type: "text" };
import rallySkill from "../../templates/skills/curiosity-engine.md" with { type: "text" };
import interviewSkill from "../../templates/skills/looprinter-interview.md" with { type: "text" };
import riffSkill from "../../templates/skills/riff.md" with { type: "text" };
import { exists } from "../files/exists.ts";
import { textIfAny } from "../files/read_text.ts";
import { changeDisk, writeText } from "../files/write_text.ts";
import {
  addToGitattributes,
  addToGitignore,
  keepLineEnds,
  ownIgnores,
} from "../loop_script/git_files.ts";
import { leavePointers, NEEDS_RIFFLOOP } from "../loop_script/launcher/pointers.ts";
import { LOOP_SH, OTHER_LOOP_SH } from "../loop_script/paths.ts";
import { isLoopScript } from "../loop_script/regions.ts";
import { hasOwnEngine } from "../migrate/own_engine.ts";

// Claude looks for skills in a folder of its own, and the other agents share one.
const SKILLS = Object.fromEntries([".claude", ".agents"].flatMap((folder) => [
  [`${folder}/skills/curiosity-engine/SKILL.md`, rallySkill],
  [`${folder}/skills/riff/SKILL.md`, riffSkill],
  [`${folder}/skills/looprinter-interview/SKILL.md`, interviewSkill],
]));

// A pull request then shows a session's report, and folds its prompts and replies away.
const GENERATED = "sessions/*/calls/** linguist-generated=true";

/** What `riffloop init` made, what it found already there, and what it added to .gitignore. */
interface Initialised {
  created: string[];
  kept: string[];
  ignored: string[];
  /** The lines added to .gitattributes. */
  attributes: string[];
  notes: string[];
  /** The name for the loop's script, which is not loop.sh if that is somebody else's. */
  script: string;
}

/** Sets a project up. It overwrites nothing. */
export async function initProject(dir: string, { skills = false } = {}): Promise<Initialised> {
  const files = Object.entries({ [LOOP_SH]: loopSh, ...skills && SKILLS });
  const paths = [...files.map(([path]) => path), "sessions/"];
  const kept = paths.filter((path) => exists(join(dir, path)));
  for (const [path, text] of files.filter(([path]) => !kept.includes(path))) {
    writeText(join(dir, path), text, { mode: path.endsWith(".sh") ? 0o755 : undefined });
  }
  const sessions = join(dir, "sessions");
  changeDisk(sessions, () => Deno.mkdirSync(sessions, { recursive: true }));
  const created = paths.filter((path) => !kept.includes(path));
  const made = { created, kept, ignored: addToGitignore(dir, await ownIgnores(dir)) };
  const attributes = addToGitattributes(dir, [GENERATED]);

  const file = join(dir, LOOP_SH);
  const source = textIfAny(file);
  if (!isLoopScript(source)) {
    const note =
      `${LOOP_SH} is not one of riffloop's scripts, so give riffloop's another name with --file.`;
    return { ...made, attributes, notes: [note], script: OTHER_LOOP_SH };
  }
  if (!hasOwnEngine(source)) leavePointers(dir);
  const notes = created.includes(LOOP_SH) ? [NEEDS_RIFFLOOP] : [];
  return { ...made, attributes: [...attributes, ...keepLineEnds(file)], notes, script: LOOP_SH };
}
