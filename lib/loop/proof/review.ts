// A second opinion on the diff, for what no script can see. The reviewer can only object.
import reviewText from "../../../templates/prompts/loop-review.md" with { type: "text" };
import { isCode } from "../../ecosystems/ecosystems.ts";
import { type EngineClient, openClient } from "../../engines/client.ts";
import type { EngineReply } from "../../engines/engine.ts";
import { isManual } from "../../engines/engine_name.ts";
import type { CallError } from "../../engines/failure.ts";
import { tidyKeys } from "../../files/fields.ts";
import * as z from "../../files/zod.ts";
import { GATES } from "../../loop_script/hook_names.ts";
import { codeOf, wantsProof } from "../../loop_script/hooks/gate_code.ts";
import { REVIEWS } from "../../loop_script/paths.ts";
import { template } from "../../session/prompt.ts";
import { replySchema } from "../../session/replies/read_json_reply.ts";
import { bothEnds } from "../../text/excerpt.ts";
import { findJson } from "../../text/find_json.ts";
import { fingerprint } from "../../text/fingerprint.ts";
import { fenced } from "../../text/markdown.ts";
import { oneLine } from "../../text/phrases.ts";
import { printable } from "../../text/printable.ts";
import { unifiedDiff } from "../../text/unified_diff.ts";
import { type Agents, type Callee, REVIEWING } from "../agent/agents.ts";
import type { Reply } from "../agent/ask_agent.ts";
import { handOver } from "../agent/hand_over.ts";
import type { CallContext } from "../agent/recorded_call.ts";
import { AGAIN, cannotStart, Ending } from "../run/ending.ts";
import { outcomeOfFailure, spendingOf } from "../run/events.ts";
import { takenRequests, wordsOf } from "../run/requests.ts";
import type { Setback } from "../run/setback.ts";
import { beginStep } from "../workspace/step.ts";
import { shownIn } from "../workspace/workspace.ts";
import type { Doubt } from "./audit.ts";
import { type Edit, whyHidden } from "./baseline/baseline.ts";
import type { AuditContext } from "./mixed_runs.ts";
import { raiseObjection, unaccepted } from "./objections.ts";
import type { CheckedTask, Proof } from "./proof.ts";

/** The most characters of the diff that one call is given. */
const PART = 60_000;

const reviewPrompt = template("loop-review", reviewText);

const SINCE =
  "The person has since made these requests, which are part of the objective. Where one " +
  "differs from what comes before it, it prevails.";

const WITHOUT_REVIEW = "To do without a review, start with --review none or LOOP_REVIEW=none.";

/** Only `problems` is read. A model that first goes through the `parts` is the less likely to miss one. */
const askedSchema = z.object({
  parts: z.array(z.object({ part: z.string(), done_in: z.string(), tested_in: z.string() })),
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

/** A reviewer that gives no usable reply is asked this often, before the next one is. */
const MOST_TRIES = 2;

type ReviewContext = AuditContext & Pick<CallContext, "agents" | "allowance">;

/** One part of the diff. Its files are named after its text, so no reply is paid for twice. */
interface ReviewPart {
  prompt: string;
  promptFile: string;
  replyFile: string;
}

/** The engines that `LOOP_REVIEW` stands for. */
export class Reviewer {
  private constructor(private readonly client: EngineClient) {}

  /** Refuses an engine that could not answer, so that it does not come to light after the work. */
  static async open({ reviewers, all }: Agents, dir: string): Promise<Reviewer> {
    const client = openClient(dir);
    for (const reviewer of reviewers) {
      try {
        client.check(reviewer.name);
      } catch (error) {
        throw cannotStart(`LOOP_REVIEW is wrong. ${(error as Error).message}`);
      }
      if (!all.some((agent) => agent === reviewer)) await client.preflight(reviewer.name);
    }
    return new Reviewer(client);
  }

  /** Has the work reviewed. Unless that sends it back, the reviewer has seen its doubts. */
  async review(run: ReviewContext, proof: Proof): Promise<Setback | Proof> {
    const questions = await questionsFor(run, proof);
    const problems: string[] = [];
    for (const question of questions) {
      problems.push(...savedProblems(run, question) ?? await this.#ask(run, question, questions));
    }
    const objections = unaccepted(run, problems);
    if (objections.length === 0) return { ...proof, isReviewed: questions.length > 0 };

    const reason = bothEnds(objections.join("\n"), 8000);
    const feedback = `Both gates pass, but a reviewer read the changes and objects:\n${reason}`;
    return raiseObjection(run, { by: "review", objections, reason, feedback, log: "" });
  }

  /** Asks until there is a usable reply. At a limit it waits or falls back, as any call does. */
  async #ask(run: ReviewContext, question: ReviewPart, all: ReviewPart[]): Promise<string[]> {
    const { agents, allowance } = run;
    for (const failed: Callee[] = [];;) {
      if (isManual(agents.next(REVIEWING).name)) throw awaitingPerson(run, all);
      using _admission = await allowance.admit(REVIEWING);
      const agent = agents.next(REVIEWING);
      const reply = await this.#call(run, { ...question, agent });
      await run.protection.check();
      const problems = savedProblems(run, question);
      if (handOver(run, { agent, phase: REVIEWING, reply, isFalseStart: !problems })) continue;
      allowance.recover();
      if (problems) return problems;
      failed.push(agent);
      if (failed.filter((it) => it === agent).length < MOST_TRIES) continue;
      const reason = `Not done: both gates pass, but ${agent.name} gave no usable review. ${AGAIN}`;
      throw new Ending("no review", reason, `${reply.text}\n${WITHOUT_REVIEW}`);
    }
  }

  /** Makes one call as a step, and saves its reply if that is usable. */
  async #call(
    run: ReviewContext,
    { prompt, replyFile, agent }: ReviewPart & { agent: Callee },
  ): Promise<Reply> {
    const { allowance, folder, hooks: { shell: { baseEnv } }, state, signal, emit } = run;
    using step = beginStep(run, "review", { agent: agent.name });
    folder.append(`${step.base}.prompt.md`, prompt);
    const schema = replySchema(askedSchema);
    const reply: EngineReply & { error?: CallError } = await this.client
      .ask(agent.name, { prompt, schema, model: agent.model || undefined, baseEnv, signal })
      .catch((error) => ({ text: error.message, error }));
    const [text, { error }] = [run.secrets.mask(reply.text), reply];
    const outcome = error ? outcomeOfFailure(error) : problemsIn(text) ? "ok" : "malformed";
    const printed = [text, error?.output && run.secrets.mask(error.output)];
    step.write(new TextEncoder().encode(printed.filter(Boolean).join("\n\n")));
    if (outcome === "ok") folder.write(replyFile, text);
    allowance.charge(reply.costUsd);
    emit({
      ...{ type: "call", cycle: state.now.cycle, phase: "review", task: null, title: null },
      ...{ agent: agent.name, model: reply.model ?? null, seconds: step.seconds() },
      ...spendingOf(reply),
      ...{ outcome, message: bothEnds(text, 2000), refused: [], caveats: [], marked: [] },
      log: step.log,
    });
    return { outcome, text, error, refused: [] };
  }
}

async function questionsFor(run: ReviewContext, { doubts, tasks }: Proof): Promise<ReviewPart[]> {
  const { baseline, hooks, script, secrets, warn } = run;
  const { changes, read } = await baseline.compare();
  const edits = secrets.maskData(changes.map(read));
  for (const edit of edits.filter(({ path, isIgnored }) => isCode(path) && !isIgnored)) {
    const why = whyHidden(edit);
    const message = `The reviewer was not shown ${edit.path}: ${why}.`;
    if (why) warn({ kind: "unseen by reviewer", message });
  }
  const parts = diffParts(edits);
  const listOf = (lines: string[], limit = 16_000): string =>
    bothEnds(lines.map((line) => `- ${oneLine(line)}`).join("\n"), limit);
  return await Promise.all(parts.map(async (diff, index) => {
    // A doubt is settled if the reviewer does not object, so it must be shown every one, whole.
    const own = doubts.filter(({ edit }) =>
      !edit || diff.includes(edit.path) || !edits.some(({ path }) => path === edit.path)
    );
    const values = {
      objective: objectiveOf(run),
      checks: fenced(codeOf(script, GATES), "bash"),
      diff: fenced(diff, "diff"),
      findings: [listOf(own.map(({ text }) => text), Infinity), ...own.flatMap(sinceRequest)].join(
        "\n\n",
      ),
    };
    const asides = {
      tasks: listOf(tasks.map(describeTask)),
      wants_proof: wantsProof(run),
      part: parts.length > 1 ? `${index + 1} of ${parts.length}` : "",
      files: listOf(edits.map(({ path }) => path)),
    };
    const base = `${REVIEWS}/${fingerprint({ ...values, findings: values.findings || undefined })}`;
    const prompt = secrets.mask(await reviewPrompt(values, asides).render(hooks.dir));
    return { prompt, promptFile: `${base}.prompt.md`, replyFile: `${base}.reply.md` };
  }));
}

/** The diff of each file, packed into parts. A diff that is too long for one goes on in the next. */
export function diffParts(edits: Edit[]): string[] {
  const parts = [""];
  for (const edit of edits) {
    const pieces = diffOf(edit).match(new RegExp(`[^]{0,${PART - 1}}\n|[^]{1,${PART}}`, "gu")) ??
      [];
    for (const [index, piece] of pieces.entries()) {
      const text = index === 0 ? piece : `(${edit.path}, continued)\n${piece}`;
      if (parts.at(-1) && parts.at(-1)!.length + text.length > PART) parts.push("");
      parts[parts.length - 1] += text;
    }
  }
  return parts.filter(Boolean);
}

function diffOf(edit: Edit): string {
  const { path, was, now } = edit;
  const heading = `${path} ${!was ? "is new" : !now ? "was deleted" : "changed"}`;
  const why = whyHidden(edit);
  return why
    ? `${heading}. It is not shown: ${why}.\n`
    : `${heading}:\n${unifiedDiff(path, edit)}\n`;
}

/** A doubt's diff since a request. The main diff cannot show an edit to lines that the run added. */
function sinceRequest({ edit, isSinceRequest }: Doubt): string[] {
  return edit && isSinceRequest
    ? [`Since a request:\n\n${fenced(diffParts([edit]).join(""), "diff")}`]
    : [];
}

function objectiveOf({ script, folder }: ReviewContext): string {
  const requests = wordsOf(takenRequests(folder));
  return (script.objective || "None is set.") + (requests && `\n\n${SINCE}\n\n${requests}`);
}

function describeTask({ id, title, command, before, isRetired }: CheckedTask): string {
  if (!command) return `${id}: ${title}. It has no check.`;
  if (isRetired) return `${id}: ${title}. Its check was given up.`;
  const onOldCode = before?.outcome === "passed"
    ? ", also on the old source with the new tests"
    : "";
  return `${id}: ${title}. Its check passes${onOldCode}: ${command}`;
}

/** The ending of a run until a person has saved a usable reply to each question. */
function awaitingPerson(run: ReviewContext, questions: ReviewPart[]): Ending {
  const { folder } = run;
  const steps = questions.filter((it) => !savedProblems(run, it)).map((question) => {
    const { prompt, promptFile, replyFile } = question;
    folder.write(promptFile, prompt);
    const reply = shownIn(run.workspace, replyFile);
    return folder.has(replyFile)
      ? `${reply} holds no JSON like {"problems": []}. Fix that.`
      : `Read ${shownIn(run.workspace, promptFile)}\nSave the reply as ${reply}`;
  });
  const reason = "Waiting: both gates pass, and the review is yours. Then start again.";
  return new Ending("review awaited", reason, steps.join("\n"));
}

function savedProblems({ folder }: ReviewContext, { replyFile }: ReviewPart): string[] | undefined {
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
