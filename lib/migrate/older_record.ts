// Formats 1 and 2 kept every run of a folder in one record, and told kinds apart only by their words.
import { jsonLinesIn } from "../files/json.ts";
import * as z from "../files/zod.ts";

const lineSchema = z.looseObject({ type: z.string() });

type OlderEvent = z.output<typeof lineSchema>;

const NOWHERE = { branch: null, worktree: null };
const GATE = { tests: null, log: "" };

/** By type, the fields that a line may lack. */
const DEFAULTS: Record<string, object> = {
  start: {
    ...{ run: "", plan_agent: "", max_calls: 0, script: "", script_copy: "", jobs: 1 },
    ...{ objective: "", objective_gate: "", audit: "0", review: "", ...NOWHERE },
  },
  call: { log: "", model: null, message: "", refused: [], caveats: [], marked: [] },
  baseline: GATE,
  gate: GATE,
  audit: GATE,
  check: GATE,
  end: { calls: 0, seconds: 0, cost: null, warnings: [], commands: null, ...NOWHERE },
};

/** Each kind of warning, by its message. A captured group is its `subject`. */
const WARNINGS = {
  "agent dismissed": /^The run went on without /,
  "note undelivered": /^No call has been given the note in /,
  "task set aside": /^Set aside /,
  "uncommitted": /^Left uncommitted: /,
  "commit failed": /^Not committed: /,
  "ignored on branch": /^Git ignores these, so the branch lacks them: /,
  "branch behind": /^The branch lacks your commits to /,
  "new protected file": /^New file among the protected paths: (.*)/s,
  "overruled": /^LOOP_ACCEPT_CHANGES overruled the (\w+): /,
  "other": /^/,
};

/** Each is matched against the exit code, a space and the reason. */
const ENDINGS = {
  "done": /^0 /,
  "bad input": /^2 /,
  "no access": /^3 Blocked: .* is (signed out|out of credit)/,
  "blocked": /^3 Blocked/,
  "planned": /^3 Planned/,
  "objected": /^3 Not done: .* still objects/,
  "no review": /^3 Not done/,
  "review awaited": /^3 Waiting/,
  "commit refused": /^3 Stopped: /,
  "undone": /^3 .* was undone/,
  "stopped": /^3 /,
  "out of budget": /^4 Out of budget/,
  "out of time": /^4 Out of time/,
  "out of calls": /^4 /,
  "stalled": /^5 /,
  "tampered": /^6 /,
  "interrupted": /^1\d\d /,
  "error": /^/,
};

/** Whether the last start in a record is one that an earlier release wrote. Undefined if it has none. */
export function isOlderRecord(text: string): boolean | undefined {
  const start = jsonLinesIn(text, lineSchema).findLast(({ type }) => type === "start");
  return start && !("run" in start);
}

/** The latest run in such a record, as this release has it. `script` fills in what format 1 does not name. */
export function convertedRecord(text: string, script: object): string {
  let start: OlderEvent | undefined;
  return latestRunIn(jsonLinesIn(text, lineSchema)).map((old) => {
    const time = String(old.time ?? "");
    const line: OlderEvent = {
      ...DEFAULTS[old.type],
      elapsed: Date.parse(time) / 1000 || 0,
      ...old,
      time,
    };
    if (line.type === "start") start = Object.assign(line, line.script_copy ? {} : script);
    // At first only a start named the agent, as there was just one.
    if (line.type === "call") {
      line.agent ||= start?.[line.phase === "review" ? "review" : "agent"] ?? "";
    }
    const kind = line.type === "warning"
      ? kindOf(String(line.message), WARNINGS)
      : line.type === "end" && { kind: kindOf(`${line.exit} ${line.reason}`, ENDINGS).kind };
    return `${JSON.stringify({ ...kind, ...line })}\n`;
  }).join("");
}

function latestRunIn(lines: OlderEvent[]): OlderEvent[] {
  const starts = lines.filter(({ type }) => type === "start");
  // A plan that a person wrote for a new objective was resumed too, but is no part of the old run.
  const first = starts.findLast(({ resumed, objective }, index) =>
    !resumed || objective !== (starts[index - 1]?.objective || objective)
  );
  return lines.slice(first ? lines.indexOf(first) : 0);
}

function kindOf(text: string, table: Record<string, RegExp>): { kind: string; subject?: string } {
  const [kind, pattern] = Object.entries(table).find(([, pattern]) => pattern.test(text))!;
  return { kind, subject: pattern.exec(text)![1] };
}
