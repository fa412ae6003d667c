import { USUAL_AGENT } from "../../loop_script/hooks/settings.ts";
import { LOOP_SH } from "../../loop_script/paths.ts";
import { asProcess } from "../../loop_script/running_loop.ts";
import { command } from "../../session/command_line.ts";
import { type Block, heading, type Line, paragraph } from "../../text/document.ts";
import {
  clipped,
  counted,
  dollars,
  duration,
  joinedLines,
  listed,
  shellWord,
  shortCommit,
} from "../../text/phrases.ts";
import { isFinished } from "../run/ending.ts";
import { hasOtherWorkers, nextSteps } from "./describe_events.ts";
import type { CallTotals } from "./open_record.ts";
import type { LoopStatus } from "./read_loop_status.ts";

const REASON_LENGTH = 300;

/** A loop's status for a person: how it stands, tasks done, gaps per cycle, and cost per task. */
export function describeLoopStatus(status: LoopStatus): Block[] {
  return [
    ...headline(status),
    ...status.objective ? [paragraph("The objective:"), { quote: status.objective }] : [],
    ...warnings(status),
    ...plan(status),
    ...gates(status),
    ...work(status),
    ...branch(status),
  ];
}

function branch({ run, branch, worktree, commands, closed, end }: LoopStatus): Block[] {
  if (!branch) return [];
  const steps = run && commands
    ? [command(nextSteps(run, { isDone: isFinished(end), commands }))]
    : [];
  const where = paragraph(
    closed ? `It has been ${closed}. Its records are in:` : "Its files are in:",
  );
  return [heading(2, `Branch ${branch}`), where, { verbatim: worktree! }, ...steps];
}

function warnings({ warnings }: LoopStatus): Block[] {
  return warnings.length > 0 ? [heading(2, "Warnings"), { list: warnings }] : [];
}

function headline(status: LoopStatus): Block[] {
  const { run, state, pid, agent, end, script, objective_changed } = status;
  const who = script === LOOP_SH ? agent : `${script} with ${agent}`;
  if (end) {
    const detail = end.detail ? [{ verbatim: end.detail }] : [];
    return [
      paragraph({ strong: end.reason }, { quiet: ` (${who}, exit ${end.exit})` }),
      ...detail,
    ];
  }
  if (state === "running") {
    return [
      paragraph({ strong: "Running" }, asProcess(pid).slice(1), agent ? ` (${who}).` : "."),
    ];
  }
  const jobs = status.jobs > 1 ? `LOOP_JOBS=${status.jobs} ` : "";
  const start = {
    code: `${jobs}${shellWord(`./${script}`)} ${shellWord(agent ?? USUAL_AGENT)}`,
  };
  if (objective_changed) {
    return [
      paragraph(
        { strong: "The objective has changed since the last run." },
        " To start on it: ",
        start,
      ),
    ];
  }
  return state === "killed"
    ? [
      paragraph({ strong: "The last run was killed." }, " To carry on: ", {
        code: `riffloop loop resume ${run}`,
      }),
    ]
    : [paragraph("No loop has run in this folder. To start one: ", start)];
}

function plan({ tasks }: LoopStatus): Block[] {
  if (tasks.length === 0) return [];
  const done = tasks.filter((task) => task.passes).length;
  const hasFiles = tasks.some(({ files }) => files.length > 0);
  const rows = tasks.map(({ id, title, passes, commit, files, set_aside }) => {
    const state = passes
      ? `done ${shortCommit(commit ?? "")}`.trim()
      : set_aside
      ? "set aside"
      : "to do";
    return [id, state, title, ...hasFiles ? [listed(files, 3)] : []];
  });
  return [
    heading(2, `Plan: ${done} of ${counted(tasks.length, "task")} done`),
    { table: [["Task", "State", "Title", ...hasFiles ? ["Files"] : []], ...rows] },
  ];
}

function gates({ gates }: LoopStatus): Block[] {
  if (gates.length === 0) return [];
  const list = gates.map(({ cycle, gate, outcome, reason }): Line => [
    { strong: `Cycle ${cycle}:` },
    ` ${gate} ${outcome}. ${clipped(joinedLines(reason), REASON_LENGTH)}`
      .trimEnd(),
  ]);
  return [heading(2, "Gates"), { list }];
}

function work({ agent, work, total }: LoopStatus): Block[] {
  if (work.length === 0) return [];
  const columns: [string, (totals: CallTotals) => string][] = [
    ["Calls", ({ calls }) => String(calls)],
    ["Time", ({ seconds }) => duration(seconds * 1000)],
  ];
  if (total.tokens !== null) {
    columns.push(["Tokens", ({ tokens }) => tokens?.toLocaleString("en-US") ?? ""]);
  }
  if (total.cost !== null) columns.push(["Cost", ({ cost }) => cost === null ? "" : dollars(cost)]);
  const cells = (totals: CallTotals): string[] => columns.map(([, cell]) => cell(totals));
  const namesAgents = hasOtherWorkers({ agent, work });
  const who = (text: string): string[] => namesAgents ? [text] : [];
  const table = [
    ["Cycle", "Work", ...who("By"), ...columns.map(([name]) => name)],
    ...work.map((entry) => [
      String(entry.cycle),
      entry.task ? `${entry.task} ${entry.title}` : entry.phase,
      ...who(entry.agents.join(", ")),
      ...cells(entry),
    ]),
    ["", { strong: "Total" }, ...who(""), ...cells(total)],
  ];
  return [heading(2, "Calls"), { table }];
}
