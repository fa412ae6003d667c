// The report, with what only a page has room for: a timeline, the agent's words, and the diffs.
import { type Block, type Fold, heading, type Inline, paragraph } from "../../text/document.ts";
import { counted } from "../../text/phrases.ts";
import { withoutSignals } from "../agent/signals.ts";
import { describeReport } from "./describe_report.ts";
import { Diffs, type FileDiff } from "./diffs.ts";
import type { OpenRecord } from "./open_record.ts";
import type { Report, WorkItem } from "./read_report.ts";
import { timelineOf } from "./timeline.ts";

/** The blocks of the page on a run. */
export async function describePage(report: Report, run: OpenRecord): Promise<Block[]> {
  const diffs = new Diffs(run);
  const folds = new Map<WorkItem, Fold | undefined>();
  for (const piece of report.work) folds.set(piece, await foldOf(piece, diffs));
  const timeline = timelineOf(run.record);
  const sections = timeline.rows.length > 0 ? [heading(2, "Timeline"), { timeline }] : [];
  const hasCommits = report.work.some(({ commit }) => commit);
  return [
    ...describeReport(report, { sections, foldOf: (piece) => folds.get(piece) }),
    ...hasCommits ? [] : describeUncommitted(await diffs.sinceBaseline()),
  ];
}

async function foldOf({ commit, said }: WorkItem, diffs: Diffs): Promise<Fold | undefined> {
  const quote = withoutSignals(said);
  const words = quote ? [{ quote }] : [];
  if (!commit) return quote ? { label: "The last reply", blocks: words } : undefined;
  const files = await diffs.ofCommit(commit);
  if (!files) return { label: "Git no longer has this commit", blocks: words };
  const named = (file: FileDiff): Block => paragraph({ code: file.path }, ...sizeOf([file]));
  return {
    label: [`The diff of ${counted(files.length, "file")}`, ...sizeOf(files)],
    blocks: [...words, ...files.flatMap((file) => [named(file), ...hunksOf(file)])],
  };
}

function describeUncommitted(files: FileDiff[]): Block[] {
  if (files.length === 0) return [];
  return [
    heading(2, "Changes"),
    paragraph("The run made no commit, so this is the diff of all its work."),
    {
      table: [["File", "Lines"], ...files.map((file) => [{ code: file.path }, sizeOf([file])])],
      folds: files.map((file) => ({ label: "The diff", blocks: hunksOf(file) })),
    },
  ];
}

function hunksOf({ text, note }: FileDiff): Block[] {
  return [
    ...text ? [{ verbatim: text, language: "diff" }] : [],
    ...note ? [paragraph({ quiet: note })] : [],
  ];
}

function sizeOf(files: FileDiff[]): Inline[] {
  const total = (key: "added" | "removed"): number =>
    files.reduce((sum, file) => sum + file[key], 0);
  const added: Inline = { strong: `+${total("added")}`, tone: "good" };
  const removed: Inline = { strong: `−${total("removed")}`, tone: "bad" };
  return [" ", added, " ", removed];
}
