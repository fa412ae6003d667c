import { join } from "node:path";
import { jsonIn, jsonLinesIn } from "../../files/json.ts";
import { tempFolder } from "../../files/temp_folder.ts";
import * as z from "../../files/zod.ts";
import type { Channel, ProgramResult } from "../../process/run_program.ts";
import type { Activity, Adapter } from "../adapter.ts";
import type { EngineReply, EngineRequest } from "../engine.ts";
import { CallError, classified, SHORT_WAIT } from "../failure.ts";
import {
  agentPrompt,
  askAgentCli,
  onPath,
  type OutputFormat,
  runAgentCli,
  spentIn,
  startupFailure,
  toolAction,
} from "./common/agent_cli.ts";

const MOST_CUT_REPLIES = 3;
const MOST_STARTS = 3;

const REFUSAL = /^The user (rejected permission|has specified a rule)/;
const LOG_LINE = / message=(loop|"exiting loop"|stream|"stream error") .*?session\.id=(\S+)/;
const REQUEST_ERROR = / error[\w.]*="?(?:AI_\w+: )?(.*?)"?$/;
const LOGGED_ERROR = /message=failed .*?error="(.*?)" cause=/;

const usageSchema = z.object({
  cost: z.number().optional(),
  tokens: z.object({
    input: z.number(),
    output: z.number(),
    reasoning: z.number().default(0),
    cache: z.object({ read: z.number(), write: z.number() }),
  }),
}).transform(({ cost, tokens: { input, output, reasoning, cache } }) => (
  { inputTokens: input + cache.read + cache.write, outputTokens: output + reasoning, costUsd: cost }
));

const eventSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("step_start") }),
  z.object({ type: z.literal("step_finish"), part: z.looseObject({ reason: z.string() }) }),
  z.object({ type: z.literal("text"), part: z.object({ text: z.string() }) }),
  z.object({
    type: z.literal("tool_use"),
    part: z.object({
      tool: z.string(),
      state: z.object({ input: z.unknown().optional(), error: z.string().catch("") }),
    }),
  }),
  z.object({
    type: z.literal("error"),
    error: z.object({
      name: z.string().catch(""),
      data: z.object({ message: z.string(), statusCode: z.number(), responseBody: z.string() })
        .partial().catch({}),
    }),
  }),
]);

type OpenCodeEvent = z.output<typeof eventSchema>;

/** OpenCode. */
export const opencode: Adapter = {
  ...onPath("opencode"),
  install: "npm install -g opencode-ai",
  oldestVersion: "1.18.14",
  signIn: "opencode auth login",
  ownFolders: ({ xdg }) => Object.values(xdg).map((folder) => join(folder, "opencode")),
  ruleFiles: ["AGENTS.md", "CLAUDE.md", "opencode.json", "opencode.jsonc", ".opencode"],
  reportsCost: true,
  retriesItself: true,
  isSignedIn: () => Promise.resolve(undefined),
  async ask(request) {
    // Every OpenCode shares one database. Of two that start at once, as seats do, one may lose it.
    for (let tries = 1;; tries++) {
      try {
        return await askOnce(request);
      } catch (error) {
        if (!(error instanceof LostDatabase) || tries === MOST_STARTS) throw error;
      }
    }
  },
  async work(request) {
    using watch = new CallWatch(request.signal);
    const settings = {
      experimental: { continue_loop_on_deny: true },
      // It does not report what a subagent costs.
      permission: request.budgetUsd === undefined ? {} : { task: "deny" },
    };
    const env = { ...request.env, ...withSettings(request.baseEnv ?? {}, settings) };
    const options = { ...request, ...watch.options, env, input: request.prompt };
    return await runAgentCli([...command(request), ...request.args], options);
  },
};

/** It ended over its database, before it had asked a model anything. */
class LostDatabase extends CallError {}

async function askOnce(request: EngineRequest): Promise<EngineReply> {
  using folder = tempFolder();
  using watch = new CallWatch(request.signal);
  // An agent's own rules come last, so they overrule whatever the person's settings allow.
  const env = withSettings(request.baseEnv ?? Deno.env.toObject(), {
    agent: { riffloop: answerer(request) },
  });
  const options = {
    ...request,
    ...watch.options,
    cwd: folder.path,
    env,
    input: agentPrompt(request),
  };
  return await askAgentCli([...command(request), "--pure", "--agent", "riffloop"], options);
}

function command({ model }: { model?: string }): string[] {
  return [
    // Without a title, it would pay a model to think of one.
    ["opencode", "run", "--format", "json", "--title", "riffloop"],
    ["--print-logs", "--log-level", "INFO"],
    model ? ["--model", model] : [],
  ].flat();
}

function answerer({ repo }: EngineRequest): object {
  const outside = { "*": "deny", [`${repo}/*`]: "allow" };
  const reading = { read: "allow", grep: "allow", glob: "allow", external_directory: outside };
  return { mode: "primary", permission: { "*": "deny", ...repo && reading } };
}

/** The variable that gives OpenCode these settings, with any that the person keeps there. */
function withSettings(
  env: Record<string, string>,
  settings: Record<string, object>,
): Record<string, string> {
  const own = jsonIn(env.OPENCODE_CONFIG_CONTENT ?? "", z.looseObject({})) ?? {};
  for (const [key, value] of Object.entries(settings)) {
    const before = typeof own[key] === "string" ? { "*": own[key] } : own[key];
    own[key] = { ...before as object, ...value };
  }
  return { OPENCODE_CONFIG_CONTENT: JSON.stringify(own) };
}

/**
 * Follows one call. At a limit OpenCode waits for as long as the server says, and tells only its log.
 * After a reply that is cut off it asks again, at once and without end. Either way, this ends the call.
 */
class CallWatch implements Disposable {
  readonly options: { format: OutputFormat; signal: AbortSignal };
  readonly #stuck = new AbortController();
  #waiting?: ReturnType<typeof setTimeout>;
  #cutReplies = 0;
  /** The first session is the call's own, and any other is a subagent's. */
  #session?: string;
  #hasEnded = false;

  constructor(signal?: AbortSignal) {
    const activityIn = (line: string, channel: Channel): Activity[] => {
      if (channel === "stderr") this.#noteLog(line);
      const activities = jsonLinesIn(line, eventSchema).flatMap((event) => this.#note(event));
      return this.#hasEnded ? [...activities, { type: "finished" }] : activities;
    };
    this.options = {
      format: { replyOf, activityIn },
      signal: AbortSignal.any([this.#stuck.signal, ...signal ? [signal] : []]),
    };
  }

  [Symbol.dispose](): void {
    clearTimeout(this.#waiting);
  }

  #noteLog(line: string): void {
    const [, message, session] = LOG_LINE.exec(line) ?? [];
    this.#session ??= session;
    if (session && session === this.#session) this.#hasEnded = message === '"exiting loop"';
    if (!message?.includes("stream") || !line.includes(" small=false ")) return;
    clearTimeout(this.#waiting);
    const cause = REQUEST_ERROR.exec(line)?.[1];
    if (cause) this.#waiting = setTimeout(() => this.#giveUp(cause), SHORT_WAIT * 1000);
  }

  #note(event: OpenCodeEvent): Activity[] {
    if (event.type === "tool_use") this.#cutReplies = 0;
    const isCut = event.type === "step_finish" && event.part.reason === "unknown";
    if (isCut && ++this.#cutReplies >= MOST_CUT_REPLIES) {
      throw new CallError("malformed", `its reply was cut off ${MOST_CUT_REPLIES} times in a row`);
    }
    return activityOf(event);
  }

  /** The log gives no HTTP status, so a wait whose cause is not recognised is taken for a limit. */
  #giveUp(cause: string): void {
    const failure = classified(cause);
    this.#stuck.abort(failure.reason === "failed" ? new CallError("rate limited", cause) : failure);
  }
}

function activityOf(event: OpenCodeEvent): Activity[] {
  if (event.type === "text") return [{ type: "said", text: event.part.text }];
  if (event.type === "step_finish") {
    const usage = usageSchema.safeParse(event.part).data ?? {};
    return [{ type: "spent", usage, willGoOn: event.part.reason !== "stop" }];
  }
  if (event.type !== "tool_use") return [];
  const { tool, state: { input, error } } = event.part;
  return [{ type: REFUSAL.test(error) ? "refused" : "tool", action: toolAction(tool, input) }];
}

function replyOf(run: ProgramResult): EngineReply {
  const events = jsonLinesIn(run.stdout, eventSchema);
  const lastStep = events.slice(events.findLastIndex(({ type }) => type === "step_start") + 1);
  const error = lastStep.findLast((event) => event.type === "error")?.error;
  if (error) {
    const { message = error.name, statusCode: status, responseBody: details } = error.data;
    // For a fault of its own, such as an unknown model, the event only points to the log.
    throw classified(LOGGED_ERROR.exec(run.stderr)?.[1] ?? message, { status, details });
  }
  const reason = lastStep.findLast((event) => event.type === "step_finish")?.part.reason;
  const stderr = run.stderr.replace(/^\S+ level=(INFO|WARN) .*/gm, "");
  if (events.length === 0 && /Failed query|database is locked|SQLITE_BUSY/.test(stderr)) {
    throw new LostDatabase("failed", "its database was in use by another OpenCode");
  }
  if (!reason || run.code !== 0) throw startupFailure({ ...run, stderr });
  if (reason === "length") throw new CallError("malformed", "its reply was cut off before the end");
  const texts = lastStep.flatMap((event) => event.type === "text" ? event.part.text : []);
  return { text: texts.join("\n\n"), ...spentIn(events.flatMap(activityOf)) };
}
