// A second opinion on the diff, for what no script can see. The reviewer can only object.
import reviewText from "../../../templates/prompts/loop-review.md" with { type: "text" };
import { isCode } from "../../ecosystems/ecosystems.ts";
import { type EngineClient, openClient } from "../../engines/client.ts";
import type { EngineReply } from "../../engines/engine.ts";
import { isManual } from "../../engines/engine_name.ts";
import { tidyKeys } from "../../files/fields.ts";
import * as z from "../../files/zod.ts";
import { GATES } from "../../loop_script/hook_names.ts";
import { codeOf } from "../../loop_script/hooks/gate_code.ts";
import { REVIEWS } from "../../loop_script/paths.ts";
import { template } from "../../session/prompt.ts";
import { replySchema } from "../../session/replies/read_json_reply.ts";
import { bothEnds } from "../../text/excerpt.ts";
import { findJson } from "../../text/find_json.ts";
import { fingerprint } from "../../text/fingerprint.ts";
import { fenced } from "../../text/markdown.ts";
import { oneLine } from "../../text/phrases.ts";
import { printable } from "../../text/printable.ts";
import type { Allowance } from "../agent/allowance.ts";
import { AGAIN, cannotStart, Ending } from "../run/ending.ts";
import { isCounted, outcomeOfFailure, spendingOf } from "../run/events.ts";
import type { Setback } from "../run/setback.ts";
import { beginStep } from "../workspace/step.ts";
import { shownIn } from "../workspace/workspace.ts";
import type { AuditContext } from "./audit.ts";
import { diffParts, whyHidden } from "./diff_parts.ts";
import { raiseObjection, unaccepted } from "./objections.ts";

const reviewPrompt = template("loop-review", reviewText);

const askedSchema = z.object({
  problems: z.array(z.object({ file: z.string(), why: z.string() })),
});

/** A reply that objects is read even if it is loosely put, since that errs on the safe side. */
const looseSchema = z.object({
  problems: z.array(z.union([
    z.string(),
    z.object({ file: z.string().catch(""), why: z.string() })
      .transform(({ file, why }) => file ? `${file}: ${why}` : why),
  ])),
});

type Context = AuditContext & { allowance: Allowance };

/** One part of the diff. Its files are named after its text, so no reply is paid for twice. */
interface Question {
  prompt: string;
  promptFile: string;
  replyFile: string;
}

/** The engine that `LOOP_REVIEW` names. */
export class Reviewer {
  private constructor(private readonly name: string, private readonly client: EngineClient) {}

  /** Refuses an engine that could not answer, so that it does not come to light after the work. */
  static async open(name: string, dir: string): Promise<Reviewer> {
    const client = openClient(dir);
    try {
      client.check(name);
    } catch (error) {
      throw cannotStart(`LOOP_REVIEW is wrong. ${(error as Error).message}`);
    }
    await client.preflight(name);
    return new Reviewer(name, client);
  }

  /** Has the work reviewed. Returns what stands in the way of "Done". */
  async review(run: Context): Promise<Setback | undefined> {
    const questions = await questionsFor(run);
    if (isManual(this.name)) awaitPerson(run, questions);
    const problems: string[] = [];
    for (const question of questions) {
      problems.push(...savedProblems(run, question) ?? await this.#ask(run, question));
    }
    const objections = unaccepted(run, problems);
    if (objections.length === 0) return;

    const reason = bothEnds(objections.join("\n"), 8000);
    const { cycle } = run.state.now;
    const outcome = { seconds: 0, outcome: "failed", reason: bothEnds(reason, 2000), log: "" };
    run.emit({ type: "audit", cycle, phase: "review", tests: null, ...outcome });
    const feedback = `Both gates pass, but a reviewer read the changes and objects:\n${reason}`;
    return raiseObjection(run, { by: "review", objections, reason, feedback, log: "" });
  }

  async #ask(run: Context, { prompt, replyFile }: Question): Promise<string[]> {
    const { allowance, folder, state, signal, emit } = run;
    using _admission = await allowance.admit();
    using step = beginStep(run, "review");
    folder.append(`${step.base}.prompt.md`, prompt);
    const reply: EngineReply & { failure?: string; output?: string } = await this.client
      .ask(this.name, { prompt, schema: replySchema(askedSchema), signal })
      .catch((error) => ({
        failure: outcomeOfFailure(error),
        text: error.message,
        output: error.output,
      }));
    step.write(new TextEncoder().encode([reply.text, reply.output].filter(Boolean).join("\n\n")));
    const problems = reply.failure ? undefined : problemsIn(reply.text);
    if (problems) folder.write(replyFile, reply.text);
    allowance.charge(reply.costUsd);
    if (reply.failure && !isCounted(reply.failure)) allowance.refund();
    emit({
      type: "call",
      cycle: state.now.cycle,
      phase: "review",
      agent: this.name,
      model: reply.model ?? null,
      task: null,
      title: null,
      seconds: step.seconds(),
      ...spendingOf(reply),
      outcome: reply.failure ?? (problems ? "ok" : "malformed"),
      message: bothEnds(reply.text, 2000),
      refused: [],
      caveats: [],
      marked: [],
      log: step.log,
    });
    await run.protection.check();
    if (problems) return problems;
    const reason = `Not done: both gates pass, but ${this.name} gave no usable review. ${AGAIN}`;
    throw new Ending("no review", reason, reply.text);
  }
}

async function questionsFor(run: Context): Promise<Question[]> {
  const { baseline, hooks, script, state, warn } = run;
  const { changes, read } = await baseline.compare();
  const edits = changes.map(read);
  for (const edit of edits.filter(({ path, isIgnored }) => isCode(path) && !isIgnored)) {
    const why = whyHidden(edit);
    const message = `The reviewer was not shown ${edit.path}: ${why}.`;
    if (why) warn({ kind: "unseen by reviewer", message });
  }
  const parts = diffParts(edits);
  return await Promise.all(parts.map(async (diff, index) => {
    const values = {
      objective: script.objective || "None is set.",
      checks: fenced(codeOf(script, GATES), "bash"),
      diff: fenced(diff, "diff"),
    };
    const asides = {
      findings: bothEnds(state.now.findings.map((text) => `- ${text}`).join("\n"), 8000),
      part: parts.length > 1 ? `${index + 1} of ${parts.length}` : "",
    };
    const base = `${REVIEWS}/${fingerprint(values)}`;
    const prompt = await reviewPrompt(values, asides).render(hooks.dir);
    return { prompt, promptFile: `${base}.prompt.md`, replyFile: `${base}.reply.md` };
  }));
}

/** Ends the run until a person has saved a usable reply to each question. */
function awaitPerson(run: Context, questions: Question[]): void {
  const { folder } = run;
  const steps = questions.filter((it) => !savedProblems(run, it)).map((question) => {
    const { prompt, promptFile, replyFile } = question;
    folder.write(promptFile, prompt);
    const reply = shownIn(run.workspace, replyFile);
    return folder.has(replyFile)
      ? `${reply} holds no JSON like {"problems": []}. Fix that.`
      : `Read ${shownIn(run.workspace, promptFile)}\nSave the reply as ${reply}`;
  });
  if (steps.length === 0) return;
  const reason = "Waiting: both gates pass, and the review is yours. Then start again.";
  throw new Ending("review awaited", reason, steps.join("\n"));
}

function savedProblems({ folder }: Context, { replyFile }: Question): string[] | undefined {
  return problemsIn(folder.read(replyFile));
}

/** The objections in a reply. It may quote an empty list before or after its own, so all must be read. */
function problemsIn(reply: string): string[] | undefined {
  const lists = findJson(reply).flatMap((value) =>
    looseSchema.safeParse(tidyKeys(value, ["problems"])).data ?? []
  );
  const problems = lists.flatMap(({ problems }) => problems).map((it) => oneLine(printable(it)));
  const isWhole = lists.length > 0 && lists.length === reply.match(/"problems"\s*:/gi)?.length;
  return problems.length > 0 || isWhole ? [...new Set(problems)] : undefined;
}
