import type { RecordedEvent } from "../run/events.ts";
import { commitsIn } from "../run/record.ts";

/** A task of a plan, and what has become of it. */
export interface TaskState {
  id: string;
  title: string;
  passes: boolean;
  commit: string | null;
  /** The files of that commit. */
  files: string[];
  set_aside: boolean;
}

/** The tasks of one cycle's plan, with what the record knows of them. Each plan may use the same ids. */
export function taskStates(
  tasks: Pick<TaskState, "id" | "title" | "passes">[],
  { record, cycle }: { record: RecordedEvent[]; cycle?: number },
): TaskState[] {
  const commits = new Map(
    commitsIn(record).filter((it) => it.cycle === cycle).map((it) => [it.task, it]),
  );
  const sinceStart = record.slice(record.findLastIndex(({ type }) => type === "start"));
  const aside = new Set(
    sinceStart.flatMap((it) =>
      it.type === "task" && it.outcome === "set aside" && it.cycle === cycle ? it.task : []
    ),
  );
  return tasks.map(({ id, title, passes }) => {
    const { commit = null, files = [] } = commits.get(id) ?? {};
    return { id, title, passes, commit, files, set_aside: !passes && aside.has(id) };
  });
}
