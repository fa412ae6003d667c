import { LOOP_SH } from "../loop_script/paths.ts";
import { command } from "../session/command_line.ts";
import { cameFrom } from "../session/report.ts";
import { type Block, heading, paragraph } from "../text/document.ts";
import { shellWord } from "../text/phrases.ts";
import { describeAnswers } from "./answers/describe_answers.ts";
import type { Change, Interview } from "./interview.ts";

/** An interview's report. */
export function describeInterview(interview: Interview, from?: string[]): Block[] {
  const { file, answers, applied } = interview;
  return [
    heading(1, `Interview — ${file}`),
    ...cameFrom(from),
    ...answers ? describeProposal(interview) : [paragraph("There are no answers yet.")],
    ...applied
      ? [...describeChange(applied, `What changed in ${file}`), ...describeNextSteps(file)]
      : [],
  ];
}

/** What a person is asked to confirm: the answers in plain words, and the diff. */
export function describeProposal({ file, answers, proposed, applied }: Interview): Block[] {
  return [
    ...describeAnswers(answers!),
    ...proposed && !applied ? describeChange(proposed, `What will change in ${file}`) : [],
  ];
}

/** A patch's diff and notes, under `title`. */
function describeChange({ changed, diff, notes }: Change, title: string): Block[] {
  return [
    heading(2, title),
    changed ? { verbatim: diff, language: "diff" } : paragraph("Nothing: it is already so."),
    { list: notes },
  ];
}

/** How to use the script, once it is patched. */
export function describeNextSteps(file: string): Block[] {
  const other = file === LOOP_SH ? "" : ` --file ${shellWord(file)}`;
  return [
    heading(2, "Next"),
    paragraph("Try the gates, which should fail before any work is done. Then start the loop:"),
    command(`riffloop loop check --gates${other}`, `${shellWord(`./${file}`)} claude`),
  ];
}
