import { readText } from "../../files/read_text.ts";
import { refuseConflictMarkers } from "../../files/text_mistakes.ts";
import { type Brief, briefOf, isPlainFile } from "../../interview/brief.ts";
import { readTaskList } from "../../loop/plan/lists/read_list.ts";
import { cannotStart } from "../../loop/run/ending.ts";
import type { Assignment } from "../../loop/run/run_folder.ts";
import { loopFolder } from "../../loop/workspace/find_run.ts";
import { LOOP_SH, PLAN } from "../../loop_script/paths.ts";
import { GitHub } from "../../project/github/github.ts";
import { issueNumbered } from "../../project/github/issues.ts";
import { importTasks } from "../../project/runs/import_tasks.ts";
import { applyStart, planStart } from "../../project/start_loop.ts";
import { lookForSession, sessionNames } from "../../session/folder/find_session.ts";
import { didYouMean } from "../../text/did_you_mean.ts";
import { paragraph } from "../../text/document.ts";
import type { Invocation, Output } from "../command.ts";
import { describeList, describeStart } from "../describe_start.ts";
import { withSettling } from "../interview/settle.ts";
import { mentionProject, sourcesOf } from "../session/locate.ts";
import { choicesIn } from "../loop_options.ts";
import { confirmerFor, drawAhead, unlessAgreed } from "../terminal/confirm.ts";
import { runOnScreen } from "./loop_run.ts";

/** The most bytes in a file that holds an objective. Every prompt has all of it. */
const LONGEST_OBJECTIVE = 2 ** 17;

/** `riffloop loop start` */
export async function start(invocation: Invocation): Promise<Output> {
  const { args, has, value, interactive, signal } = invocation;
  if ([args.length > 0, has("from"), has("issue")].filter(Boolean).length !== 1) {
    throw cannotStart(
      'give one objective: as in "Read time zones", or with --from FILE, --from SESSION or --issue N.',
    );
  }
  const { file = LOOP_SH, ...choices } = choicesIn(invocation);
  const github = has("issue") || has("pr") ? await GitHub.open({ dir: ".", signal }) : undefined;
  const brief = await briefIn(invocation);
  const assignment = brief ? assignmentOf(brief) : await assignmentIn(invocation, github);
  const request = {
    ...{ ...choices, file, objective: assignment.text, assignment, brief, tasks: value("tasks") },
    mayRun: interactive || has("yes"),
    settled: {},
  };
  const chosen = await withSettling(invocation, { ...request, plan: () => planStart(request) });
  if (has("pr") && !chosen.branch) throw cannotStart("--pr needs a run on a branch.");
  mentionProject(invocation);
  drawAhead(invocation, describeStart(chosen, { publishes: has("pr") }));
  const declined = await unlessAgreed(invocation, { answers: chosen.given.answers });
  if (declined) return declined;

  await applyStart(chosen);
  const { name, agent, settings } = choices;
  const ended = await runOnScreen(invocation, { file, name, agent, settings, assignment });
  if (!has("pr")) return ended;
  return await (await import("./loop_follow_up.ts")).withPullRequest(ended, {
    github: github!,
    signal,
  });
}

/** What the sessions in `--from` came to, unless it names a file. */
async function briefIn(invocation: Invocation): Promise<Brief | undefined> {
  const from = sourcesOf(invocation);
  if (from.length === 0 || (from.length === 1 && isPlainFile(from[0]!))) return undefined;
  if (from.some(isPlainFile)) throw cannotStart("--from takes one file, or else sessions.");
  const unknown = from.find((it) => !lookForSession(".", it));
  if (unknown) {
    throw cannotStart(
      `there is no file or session "${unknown}".${didYouMean(unknown, sessionNames("."))}`,
    );
  }
  const brief = await briefOf(Deno.cwd(), { from });
  if (brief.isDecided) return brief;
  throw (await import("../../interview/upshot.ts")).undecided(brief.sessions[0]!);
}

function assignmentOf({ text, steps, background }: Brief): Assignment {
  return { text, steps, background: background.join("\n\n") };
}

async function assignmentIn(invocation: Invocation, github?: GitHub): Promise<Assignment> {
  const [typed, file] = [invocation.value("issue"), invocation.value("from")];
  if (typed) {
    const { text, issue } = await issueNumbered(github!, {
      typed,
      confirm: confirmerFor(invocation),
    });
    return { text, issue };
  }
  if (!file) return { text: invocation.args.join(" ") };
  const text = readText(file, { limit: LONGEST_OBJECTIVE }).trim();
  refuseConflictMarkers(text, file);
  if (!text) throw cannotStart(`${file} is empty. Write the objective in it.`);
  return { text };
}

/** `riffloop loop import` */
export async function importList({ args }: Invocation): Promise<Output> {
  const list = readTaskList(args[0]!);
  const kept = await importTasks(loopFolder("."), list);
  const { file, tasks, notes } = list;
  return {
    json: { file, plan: PLAN, tasks, replaced: kept ?? null, notes },
    blocks: [
      paragraph(`Imported ${describeList(list)}.`),
      { list: [...notes, ...kept ? [`The plan that was there is now ${kept}`] : []] },
      paragraph(
        `The next run starts on them, with no planning call. Until then they are in ${PLAN}.`,
      ),
    ],
  };
}
