import { USUAL_AGENT } from "../loop_script/hooks/settings.ts";
import { LOOP_SH } from "../loop_script/paths.ts";
import { command } from "../session/command_line.ts";
import { cameFrom } from "../session/report.ts";
import { type Block, heading, paragraph } from "../text/document.ts";
import { shellWord } from "../text/phrases.ts";
import { describeAnswers } from "./answers/describe_answers.ts";
import type { Interview, ScriptAnswers, ScriptChange } from "./interview.ts";

/** An interview's report. */
export function describeInterview(interview: Interview, from?: string[]): Block[] {
  const { file, answers, applied } = interview;
  return [
    heading(1, `Interview — ${file}`),
    ...cameFrom(from),
    ...answers ? describeProposal(interview) : [paragraph("There are no answers yet.")],
    ...applied
      ? [...describeChange(applied, `What changed in ${file}`), ...describeNextSteps(interview)]
      : [],
  ];
}

/** What a person is asked to confirm: the script as it will be, in plain words, and the diff. */
export function describeProposal(interview: Interview): Block[] {
  const { file, proposed, applied } = interview;
  return [
    ...describeAnswers(scriptOf(interview)),
    ...proposed && !applied ? describeChange(proposed, `What will change in ${file}`) : [],
  ];
}

/** What the script says after the patch. */
function scriptOf({ answers, proposed, applied }: Interview): ScriptAnswers {
  return (applied ?? proposed)?.script ?? { answers: answers!, own: [] };
}

/** A patch's diff and notes, under `title`. */
function describeChange({ changed, diff, notes }: ScriptChange, title: string): Block[] {
  return [
    heading(2, title),
    changed ? { verbatim: diff, language: "diff" } : paragraph("Nothing: it is already so."),
    { list: notes },
  ];
}

/** How to use the script, once it is patched. */
export function describeNextSteps(interview: Interview): Block[] {
  const [{ file }, { answers, own }] = [interview, scriptOf(interview)];
  const hasOwnAgent = own.some(({ symbol }) => symbol === "LOOP_DEFAULT_AGENT");
  const agent = hasOwnAgent ? [] : [answers.run?.agent ?? USUAL_AGENT];
  const other = file === LOOP_SH ? "" : ` --file ${shellWord(file)}`;
  return [
    heading(2, "Next"),
    paragraph("Try the gates, which should fail before any work is done. Then start the loop:"),
    command(
      `riffloop loop check --gates${other}`,
      [`./${file}`, ...agent].map(shellWord).join(" "),
    ),
  ];
}
