// What the answers tell the agent. The rest of each prompt is the script's own wording.
import {
  type Answers,
  type Constraints,
  constraintsSchema,
  deliverableSchema,
  joinedConstraints,
} from "../answers/answers.ts";

/** The part of a prompt that holds some answers, as a list of things to say. */
export interface PromptSection<Item> {
  title: string;
  items: Item[];
  textOf(item: Item): string;
  /** The items that some lines may say. */
  guess(text: string): Item[];
  answersOf(items: Item[]): unknown;
}

const KINDS = {
  generate: "The work is to generate files.",
  transform: "The work is to transform existing code.",
  report: "The work is to produce a report.",
};

const LOCATIONS = {
  output: "Put it under `output/`, which git ignores.",
  root: "Put it in the project's root.",
  existing: "Do it by changing the project's existing files.",
  mixed: "It takes both new files and changes to existing ones.",
};

const TO_DELIVER = "Plan so that these exist, at these exact paths, when the cycle ends:";
const DELIVERABLE = /^- `(.*?)`(?:, (.*?))??(?:, (tracked in|ignored by) git)?$/s;
const FOLLOW = "Follow the patterns that the project already uses.";

/** The answers that go into the plan prompt. */
export type PlanAnswers = Pick<Answers, "kind" | "location" | "deliverables">;

/** The plan prompt's section: the work, the line that leads in to the deliverables, and each of them. */
export function deliverablesSection(answers: PlanAnswers): PromptSection<PlanAnswers> {
  const { location, deliverables = [] } = answers;
  const kind = answers.kind === "other" ? undefined : answers.kind;
  return {
    title: "Deliverables",
    items: [
      ...kind || location ? [{ kind, location }] : [],
      ...deliverables.length > 0 ? [{ deliverables: [] }] : [],
      ...deliverables.map((it) => ({ deliverables: [it] })),
    ],
    textOf({ kind, location, deliverables }) {
      const work = [kind !== "other" && kind && KINDS[kind], location && LOCATIONS[location]];
      if (!deliverables) return `${work.filter(Boolean).join(" ")}\n`;
      if (!deliverables[0]) return `${TO_DELIVER}\n`;
      const { path, format, tracked } = deliverables[0];
      const git = tracked === undefined ? "" : tracked ? "tracked in git" : "ignored by git";
      return [`- \`${path}\``, format, git].filter(Boolean).join(", ");
    },
    guess(text) {
      const [, path, format, git] = DELIVERABLE.exec(text.trim()) ?? [];
      const tracked = git && git === "tracked in";
      const { data } = deliverableSchema.safeParse({ path, format, tracked });
      if (data) return [{ deliverables: [data] }];
      const [kind, location] = [keySaidIn(text, KINDS), keySaidIn(text, LOCATIONS)];
      return [kind || location ? { kind, location } : { deliverables: [] }];
    },
    answersOf(items) {
      const { kind, location } = items.findLast((it) => !it.deliverables) ?? {};
      const deliverables = items.flatMap((it) => it.deliverables ?? []);
      return { kind, location, deliverables: deliverables[0] && deliverables };
    },
  };
}

function keySaidIn<Key extends string>(
  text: string,
  sentences: Record<Key, string>,
): Key | undefined {
  return (Object.keys(sentences) as Key[]).find((key) => text.includes(sentences[key]));
}

/** The build prompt's section, with one item for each rule. */
export function constraintsSection(constraints: Constraints = {}): PromptSection<Constraints> {
  const { protect = [], follow_patterns, tools = [], notes = [] } = constraints;
  return {
    title: "Constraints",
    items: [
      ...protect.map((it) => ({ protect: [it] })),
      ...follow_patterns ? [{ follow_patterns }] : [],
      ...tools.map((it) => ({ tools: [it] })),
      ...notes.map((it) => ({ notes: [it] })),
    ],
    textOf: ({ protect, tools, notes }) =>
      `- ${
        protect ? protection(protect[0]!) : tools ? `Required tool: ${tools}` : notes ?? FOLLOW
      }`,
    guess(text) {
      const rule = /^- (.*)/s.exec(text.trim())?.[1] ?? "";
      return [
        { protect: /^Do not change or delete `(.*)`\.$/.exec(rule)?.slice(1) },
        { tools: /^Required tool: (.*)/s.exec(rule)?.slice(1) },
        rule === FOLLOW ? { follow_patterns: true } : { notes: [rule] },
      ].flatMap((guess) => joinedConstraints(constraintsSchema.safeParse(guess).data) ?? []);
    },
    answersOf: (items) => constraintsSchema.parse(joinedConstraints(...items) ?? {}),
  };
}

/** The rule that asks the agent to leave a path alone. */
export function protection(path: string): string {
  return `Do not change or delete \`${path}\`.`;
}

/** A section as a prompt has it. */
export function sectionText<Item>({ title, items, textOf }: PromptSection<Item>): string {
  return `\n## ${title}\n\n${items.map(textOf).join("\n").trimEnd()}`;
}

const NOTES_FIRST = "Read `output/progress.txt` first, and append what you do.";

/** A post phase's prompt. No signal stands alone on a line, in case an agent echoes it. */
export function postPhaseText(
  { name, task }: { name: string; task: string },
  { canBlock }: { canBlock: boolean },
): string {
  const signal = (state: string) => `<promise>${name.toUpperCase()}_${state}</promise>`;
  return [
    `## Your job: ${name}\n\n${task}\n\n${NOTES_FIRST} Then end on a line of its own with`,
    `${signal("DONE")} if this job is finished, or ${signal("PROGRESS")} if not.`,
    ...canBlock
      ? [
        "If only a person can unblock you, say what you need and end with <promise>BLOCKED</promise>.",
      ]
      : [],
  ].join("\n");
}

/** The task in a post phase's prompt. */
export function taskIn(prompt: string): string {
  return prompt.slice(prompt.indexOf("\n"), prompt.lastIndexOf(NOTES_FIRST)).trim();
}
