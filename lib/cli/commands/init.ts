import { initProject } from "../../project/init_project.ts";
import { paragraph } from "../../text/document.ts";
import type { Invocation, Output } from "../command.ts";

/** `riffloop init` */
export function init(call: Invocation): Output {
  const result = initProject(".", { skills: call.has("skills") });
  const { created, kept, ignored } = result;
  const changes = [
    ...created.map((path) => `Created ${path}`),
    ...kept.map((path) => `Kept ${path} as it is`),
    ...ignored.length > 0 ? [`Added to .gitignore: ${ignored.join(" ")}`] : [],
  ];
  const next = [
    'riffloop rally --topic "…"   # explore a topic',
    'riffloop riff --theme "…"    # brainstorm',
    'riffloop interview           # say what "done" means, then run ./loop.sh',
  ];
  return {
    json: result,
    blocks: [{ list: changes }, paragraph("Next:"), { verbatim: next.join("\n") }],
  };
}
