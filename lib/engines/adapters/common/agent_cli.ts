// What the adapters of agent command lines have in common. To answer, each starts its program in
// an empty folder: inside a project an agent obeys the settings files, and those can run commands.
import { Buffer } from "node:buffer";
import escapeNote from "../../../../templates/engines/escape_note.md" with { type: "text" };
import repoNote from "../../../../templates/engines/repo_note.md" with { type: "text" };
import { isMapping } from "../../../files/fields.ts";
import { findProgram } from "../../../process/find_program.ts";
import {
  type Channel,
  exitCause,
  type ProgramOptions,
  type ProgramResult,
  runProgram,
} from "../../../process/run_program.ts";
import { type Activity, type Adapter, totalUsage, type Usage } from "../../adapter.ts";
import type { EngineReply, EngineRequest } from "../../engine.ts";
import { CallError, classified } from "../../failure.ts";

/** How long an agent may linger after its final event. */
const GRACE_MS = 3000;

/** Set while an engine answers, so that it cannot start a rally of its own. */
export const ANSWERING = { RIFFLOOP_DEPTH: "1" };

/** How to understand one program's output, whether it answers or works. */
export interface OutputFormat {
  /** What a line shows the agent doing. It may throw a `CallError` to end the call early. */
  activityIn(line: string, channel: Channel): Activity[];
  /** The final message of a run that succeeded. For any other, it throws a `CallError`. */
  replyOf(run: ProgramResult): EngineReply;
}

interface AgentOptions extends ProgramOptions {
  format: OutputFormat;
  onActivity?(activity: Activity): void;
}

/** Puts a question to an agent. If no reply can be made of what it prints, the failure holds that. */
export async function askAgentCli(command: string[], options: AgentOptions): Promise<EngineReply> {
  const { format, env } = options;
  const replyOf = (run: ProgramResult): EngineReply => {
    try {
      const reply = format.replyOf(run);
      if (!reply.text.trim()) throw new CallError("empty", "its reply had no text");
      return reply;
    } catch (error) {
      const isUnread = error instanceof CallError && ["malformed", "empty"].includes(error.kind);
      throw isUnread ? error.withOutput(run.stdout + run.stderr) : error;
    }
  };
  return await runAgentCli(command, {
    ...options,
    format: { ...format, replyOf },
    env: { ...env, ...ANSWERING },
  });
}

/** Runs an agent and reads its reply. One that has finished but does not exit is ended. */
export async function runAgentCli(command: string[], options: AgentOptions): Promise<EngineReply> {
  const { format, onActivity, signal } = options;
  const lingering = new AbortController();
  let grace: ReturnType<typeof setTimeout> | undefined;
  const onLine = (line: string, channel: Channel): void => {
    for (const activity of format.activityIn(line, channel)) {
      onActivity?.(activity);
      if (activity.type === "refused") continue;
      clearTimeout(grace);
      const isFinal = activity.type === "finished";
      grace = isFinal ? setTimeout(() => lingering.abort(), GRACE_MS) : undefined;
    }
  };
  try {
    const run = await runProgram(command, {
      ...options,
      signal: AbortSignal.any([lingering.signal, ...signal ? [signal] : []]),
      onLine,
      hasFinished: () => grace !== undefined || lingering.signal.aborted,
    });
    return format.replyOf(run);
  } finally {
    clearTimeout(grace);
  }
}

/** The part of an adapter that every program on PATH has in common. */
export function onPath(
  program: string,
  env: Record<string, string> = {},
): Required<Pick<Adapter, "program" | "preflight" | "version">> {
  return {
    program,
    preflight: () => Promise.try(() => void findProgram(program)),
    async version(signal) {
      const run = await runProgram([program, "--version"], { signal, env, cwd: "/" });
      if (run.code !== 0) throw new CallError("failed", exitCause(run));
      return /\d+(\.\d+)+/.exec(run.stdout + run.stderr)?.[0];
    },
  };
}

/** The failure of a run that printed neither a result nor an error in its usual form. */
export function noResult(run: ProgramResult): CallError {
  // These are a shell's codes for a program that it could not start.
  if ([126, 127].includes(run.code)) return new CallError("not installed", exitCause(run));
  if (run.code !== 0) return new CallError("failed", exitCause(run));
  if (!run.stdout.trim()) return new CallError("empty", "it printed nothing");
  return new CallError("no result", "its output held no result");
}

/** The failure of a run with no result, classified by what the program said on stderr. */
export function startupFailure(run: ProgramResult): CallError {
  const failure = noResult(run);
  return failure.reason === "failed" ? classified(failure.message) : failure;
}

/** What a whole call used, for a program that reports each request as it goes. */
export function spentIn(activities: Activity[]): Usage {
  return totalUsage(activities.flatMap((it) => it.type === "spent" ? it.usage : []));
}

/** The prompt for an agent that runs elsewhere: it says where the project is, if it may be read. */
export function agentPrompt({ prompt, repo }: EngineRequest): string {
  // An agent would take a leading slash for one of its own commands, and answer that itself.
  const text = /^\s*\//.test(prompt) ? `Prompt:\n${prompt}` : prompt;
  return repo ? `${text}\n\n${repoNote.replace("{{repo}}", () => repo)}` : text;
}

/** Google's CLI sends the file behind any `@path` to the model, unless a backslash comes first. */
export function escapeAttachments(text: string): string {
  return text.replaceAll("@", "\\@");
}

/** A whole prompt with its attachments escaped, and a note that says so. */
export function withoutAttachments(prompt: string): string {
  return prompt.includes("@") ? `${escapeAttachments(prompt)}\n\n${escapeNote}` : prompt;
}

/** Refuses a prompt that its reader would cut short or choke on. */
export function refuseLongPrompt(
  prompt: string,
  limit: { kibibytes: number; reader: string },
): void {
  if (Buffer.byteLength(prompt) <= limit.kibibytes * 1024) return;
  const cause = `the prompt is over the ${limit.kibibytes} KiB that ${limit.reader} can take`;
  throw new CallError("failed", cause, { advice: "Give it less context." });
}

// Each agent has its own names for the same few tools, and for their arguments.

const VERBS = Object.entries({
  Run: /^(bash|run_(shell_)?command)$/i,
  Read: /^(read|view)(_file)?$/i,
  Write: /^(write(_to)?(_file)?|create)$/i,
  Edit: /^(edit|(multi_)?replace(_file_content)?)$/i,
  List: /^(ls|list_dir(ectory)?)$/i,
  Glob: /^(glob|find(_by_name)?)$/i,
  Grep: /^grep(_search)?$/i,
});

/** The arguments that say most about a use of a tool, the most telling first. */
const SUBJECTS = [/^command(line)?$/i, /^(pattern|query)$/i, /(path|file)$/i, /^url$/i];

/** A use of a tool in a few words, such as "Run npm test". */
export function toolAction(tool: string, input: unknown): string {
  const verb = VERBS.find(([, names]) => names.test(tool))?.[0] ?? tool;
  const texts = Object.entries(isMapping(input) ? input : {})
    .filter(([, value]) => typeof value === "string");
  const [subject = ""] = SUBJECTS.flatMap((names) =>
    texts.filter(([name]) => names.test(name)).map(([, value]) => value)
  );
  return `${verb} ${subject}`.trim();
}
