// What the answers tell the agent. The rest of each prompt is the script's own wording.
import type { Answers } from "../answers/answers.ts";

const KINDS = {
  generate: "The work is to generate files.",
  transform: "The work is to transform existing code.",
  report: "The work is to produce a report.",
  other: "",
};

const LOCATIONS = {
  output: "Put it under `output/`, which git ignores.",
  root: "Put it in the project's root.",
  existing: "Do it by changing the project's existing files.",
  mixed: "It takes both new files and changes to existing ones.",
};

/** The plan prompt's section on deliverables, or nothing. */
export function deliverablesText({ kind = "other", location, deliverables = [] }: Answers): string {
  const items = deliverables.map(({ path, format, tracked }) => {
    const git = tracked === undefined ? "" : tracked ? "tracked in git" : "ignored by git";
    return [`- \`${path}\``, format, git].filter(Boolean).join(", ");
  });
  return section("Deliverables", [
    [KINDS[kind], location && LOCATIONS[location]].filter(Boolean).join(" "),
    items.length > 0 ? "Plan so that these exist, at these exact paths, when the cycle ends:" : "",
    items.join("\n"),
  ]);
}

/** The build prompt's section on constraints, or nothing. */
export function constraintsText({ constraints = {} }: Answers): string {
  const { protect = [], follow_patterns, tools = [], notes = [] } = constraints;
  const rules = [
    ...protect.map((path) => `Do not change or delete \`${path}\`.`),
    ...follow_patterns ? ["Follow the patterns that the project already uses."] : [],
    ...tools.map((tool) => `Required tool: ${tool}`),
    ...notes,
  ];
  return section("Constraints", [rules.map((rule) => `- ${rule}`).join("\n")]);
}

/** A post phase's prompt. No signal stands alone on a line, in case an agent echoes it. */
export function postPhaseText(
  { name, task }: { name: string; task: string },
  { canBlock }: { canBlock: boolean },
): string {
  const signal = (state: string) => `<promise>${name.toUpperCase()}_${state}</promise>`;
  return section(`Your job: ${name}`, [
    task,
    "Read `output/progress.txt` first, and append what you do. Then end on a line of its own with\n" +
    `${signal("DONE")} if this job is finished, or ${signal("PROGRESS")} if not.` +
    (canBlock
      ? "\nIf only a person can unblock you, say what you need and end with <promise>BLOCKED</promise>."
      : ""),
  ]).trimStart();
}

function section(title: string, paragraphs: string[]): string {
  const body = paragraphs.filter(Boolean).join("\n\n");
  return body && `\n## ${title}\n\n${body}`;
}
