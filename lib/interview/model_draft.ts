// `interview --draft`: a model reads the project, and fills in the form that a person would.
import { resolve } from "node:path";
import blankAnswers from "../../templates/answers.yaml" with { type: "text" };
import promptText from "../../templates/prompts/interview-draft.md" with { type: "text" };
import { testCommand } from "../ecosystems/test_command.ts";
import { InputError } from "../errors.ts";
import { LIMITS } from "../files/limits.ts";
import { formatYaml } from "../files/yaml.ts";
import { secretMaskerFor } from "../secrets/find_secrets.ts";
import type { BuiltInContext } from "../session/built_in_flow.ts";
import type { SessionFiles } from "../session/folder/session_files.ts";
import { template } from "../session/prompt.ts";
import { bothEnds } from "../text/excerpt.ts";
import { fingerprint } from "../text/fingerprint.ts";
import { fenced } from "../text/markdown.ts";
import { oneLine } from "../text/phrases.ts";
import {
  allChecks,
  type Answers,
  joinedConstraints,
  NO_CHECK,
  parseAnswers,
} from "./answers/answers.ts";
import { ANSWERS, BRIEF, type InterviewSettings, SEEN, seenText } from "./interview.ts";

const CODE_BLOCK = /^(`{3,})\w* *\r?\n([^]*?)^\1 *\r?$/gm;
const draftPrompt = template("interview-draft", promptText);

/** Whether a model is still to draft the answers. Once a person has edited the form, none does. */
export function awaitsDraft(files: SessionFiles, { drafter, draft }: InterviewSettings): boolean {
  return drafter !== undefined &&
    (!files.has(ANSWERS) || fingerprint(files.read(ANSWERS)) === draft);
}

/** Asks for the draft, and saves it as the session's answers. How the loop runs is not the model's to say. */
export async function draftAnswers(context: BuiltInContext<InterviewSettings>): Promise<void> {
  const { files, settings, dir } = context;
  const { constraints = [] } = settings;
  const form = fenced(
    blankAnswers.slice(blankAnswers.indexOf("# 1."), blankAnswers.indexOf("# 5.")),
    "yaml",
  );
  const prompt = draftPrompt({ brief: fenced(files.read(BRIEF, LIMITS.report)) }, {
    form,
    constraints: constraints.map((rule) => `  - ${oneLine(rule)}`).join("\n"),
    tests: await testCommand(dir) ?? "",
  });
  const { drafted, remarks } = await context.ask("draft", {
    engine: settings.drafter!,
    prompt,
    repo: true,
    read: answersIn,
  });
  if (context.reading) return;
  if (remarks) context.say(`With its draft, ${settings.drafter} said:\n${bothEnds(remarks, 2000)}`);
  const { safeRun } = await import("./answers/run_answers.ts");
  const { carriedOver, startingPoint } = await import("./starting_point.ts");
  const from = startingPoint(dir, settings.file);
  const { carried, seen } = await secretMaskerFor(dir)({
    carried: carriedOver(from, { objective: drafted.objective, hasSession: !!settings.from }),
    seen: from.generated,
  });
  const answers = {
    ...drafted,
    constraints: joinedConstraints(
      carried.constraints,
      { notes: constraints },
      drafted.constraints,
    ),
    run: { ...await safeRun(resolve(dir, settings.file), from.edited), ...carried.run },
  };
  files.write(SEEN, seenText(seen, resolve(dir, settings.file)));
  files.write(
    ANSWERS,
    `# Model-written, from ${BRIEF}. Read each command before you confirm.\n${formatYaml(answers)}`,
  );
}

/** The answers in a reply, and whatever else it says. */
async function answersIn(reply: string): Promise<{ drafted: Answers; remarks: string }> {
  const [block = reply, , yaml = reply] =
    [...reply.matchAll(CODE_BLOCK)].findLast(([code]) => /objective_checks/i.test(code)) ?? [];
  const drafted = parseAnswers(yaml, "the reply's YAML");
  if (!drafted.objective_checks[0]) {
    throw new InputError(`Cannot use the reply's YAML: objective_checks ${NO_CHECK}`);
  }
  const { checkGivenCode } = await import("./checks/given_code.ts");
  for (const check of allChecks(drafted)) await checkGivenCode(check);
  return { drafted, remarks: reply.replace(block, "").trim() };
}
