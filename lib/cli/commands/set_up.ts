// The commands that set a project up, and check that it is.
import { LOOP_SH } from "../../loop_script/paths.ts";
import { describeDiagnosis } from "../../project/doctor/describe_diagnosis.ts";
import { diagnose } from "../../project/doctor/diagnose.ts";
import { initProject } from "../../project/init_project.ts";
import { paragraph } from "../../text/document.ts";
import type { Invocation, Output } from "../command.ts";
import { mentionProject } from "../session/locate.ts";

/** `riffloop init` */
export async function init(invocation: Invocation): Promise<Output> {
  mentionProject(invocation);
  const result = await initProject(".", { skills: invocation.has("skills") });
  const { created, kept, ignored, attributes, notes, script } = result;
  const changes = [
    ...created.map((path) => `Created ${path}`),
    ...kept.map((path) => `Kept ${path} as it is`),
    ...ignored.length > 0 ? [`Added to .gitignore: ${ignored.join(" ")}`] : [],
    ...attributes.map((line) => `Added to .gitattributes: ${line}`),
    ...notes,
  ];
  const next = [
    'riffloop rally --topic "…"   # explore a topic',
    'riffloop riff --theme "…"    # brainstorm',
    script === LOOP_SH
      ? 'riffloop interview           # say what "done" means, then run ./loop.sh'
      : `riffloop interview --file ${script}   # say what "done" means`,
  ];
  return {
    json: result,
    blocks: [{ list: changes }, paragraph("Next:"), { verbatim: next.join("\n") }],
  };
}

/** `riffloop doctor` */
export async function doctor(): Promise<Output> {
  const diagnosis = await diagnose(".");
  return { json: diagnosis, blocks: describeDiagnosis(diagnosis), exitCode: diagnosis.ok ? 0 : 1 };
}
