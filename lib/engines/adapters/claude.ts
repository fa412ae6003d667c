import { join } from "node:path";
import { jsonIn, jsonLinesIn } from "../../files/json.ts";
import { tempFolder } from "../../files/temp_folder.ts";
import * as z from "../../files/zod.ts";
import { type ProgramResult, runProgram } from "../../process/run_program.ts";
import type { Activity, Adapter, Usage, WorkRequest } from "../adapter.ts";
import type { EngineReply, EngineRequest } from "../engine.ts";
import { CallError, classified } from "../failure.ts";
import { plainSchema } from "../schema_dialects.ts";
import { checkoutFlags } from "./claude_settings.ts";
import {
  agentPrompt,
  askAgentCli,
  noResult,
  onPath,
  type OutputFormat,
  runAgentCli,
  toolAction,
} from "./common/agent_cli.ts";
import { placesOf } from "./common/trust.ts";

// Left alone, Claude would retry for minutes.
const TWO_RETRIES = { CLAUDE_CODE_MAX_RETRIES: "2" };

/** For a question. Claude would send any `@path` file to the model, even with no tools. */
export const CLAUDE_ENV = { ...TWO_RETRIES, CLAUDE_CODE_DISABLE_ATTACHMENTS: "1" };

const PRINT = ["claude", "-p", "--output-format", "stream-json", "--verbose"];

const toolInput = z.unknown().optional();
const refusedKeySchema = z.object({
  subtype: z.literal("api_retry"),
  error_status: z.literal(401),
});

const resultSchema = z.object({
  subtype: z.string().optional(),
  is_error: z.boolean().default(false),
  api_error_status: z.number().nullish(),
  result: z.string().nullish(),
  structured_output: z.unknown().optional(),
  total_cost_usd: z.number().optional(),
  permission_denials: z.array(z.object({ tool_name: z.string(), tool_input: toolInput })).catch([]),
  modelUsage: z.record(z.string(), z.object({ outputTokens: z.number() })).catch({}),
  usage: z.object({
    input_tokens: z.number(),
    cache_creation_input_tokens: z.number().default(0),
    cache_read_input_tokens: z.number().default(0),
    output_tokens: z.number(),
  }).optional().catch(undefined),
});

const limitSchema = z.object({
  rate_limit_info: z.object({ status: z.string(), resetsAt: z.number().optional() }),
});

const turnSchema = z.object({
  type: z.literal("assistant"),
  message: z.object({
    content: z.array(
      z.object({ text: z.string().optional(), name: z.string().optional(), input: toolInput }),
    ),
  }),
});

const format: OutputFormat = { activityIn, replyOf };

/** A person waits for an answer, so a refused key is not tried again. */
const askFormat: OutputFormat = {
  replyOf,
  activityIn(line) {
    if (jsonIn(line, refusedKeySchema)) throw classified("its key was refused (HTTP 401)");
    return activityIn(line);
  },
};

/** Claude Code. */
export const claude: Adapter = {
  ...onPath("claude"),
  install: "npm install -g @anthropic-ai/claude-code",
  oldestVersion: "2.1.169",
  signIn: "claude auth login",
  ruleFiles: [
    ...["CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".mcp.json"],
    ...["settings.json", "settings.local.json", "CLAUDE.md"].map((name) => `.claude/${name}`),
    ...["rules", "hooks", "agents", "skills", "commands"].map((name) => `.claude/${name}`),
  ],
  ownFolders: ({ env, home }) => [env.CLAUDE_CONFIG_DIR || join(home, ".claude")],
  alsoWrites: ({ home }) => [join(home, ".claude.lock"), join(home, "Library/Keychains")],
  reportsCost: true,
  retriesItself: true,
  // Turning attachments off would also hide a subfolder's CLAUDE.md, path rules and skills. Only an
  // @ that starts a word names a file.
  escape: (text) => text.replace(/(?<![!-~])@/g, "\\@"),
  async isSignedIn(signal) {
    const { stdout } = await runProgram(["claude", "auth", "status"], { cwd: "/", signal });
    return jsonIn(stdout, z.object({ loggedIn: z.boolean() }))?.loggedIn;
  },
  async ask(request) {
    using folder = tempFolder();
    const options = { format: askFormat, cwd: folder.path, env: CLAUDE_ENV };
    const input = agentPrompt(request);
    return await askAgentCli(askCommand(request), { ...request, ...options, input });
  },
  async work(request) {
    const places = await placesOf(request);
    using folder = places && tempFolder();
    const command = workCommand(request, folder ? await checkoutFlags(places!, folder.path) : []);
    const env = { ...request.env, ...TWO_RETRIES };
    return await runAgentCli(command, { ...request, format, env, input: request.prompt });
  },
};

function askCommand({ model, schema, repo }: EngineRequest): string[] {
  return [
    PRINT,
    repo ? ["--tools", "Read,Grep,Glob", "--add-dir", repo] : ["--tools", ""],
    ["--safe-mode", "--strict-mcp-config", "--no-session-persistence"],
    model ? ["--model", model] : [],
    schema?.type === "object" ? ["--json-schema", JSON.stringify(plainSchema(schema))] : [],
  ].flat();
}

function workCommand({ model, budgetUsd, args }: WorkRequest, flags: string[]): string[] {
  return [
    [...PRINT, ...flags],
    ["--permission-mode", "acceptEdits", "--allowedTools", "Bash"],
    model ? ["--model", model] : [],
    budgetUsd === undefined ? [] : ["--max-budget-usd", String(budgetUsd)],
    args,
  ].flat();
}

function activityIn(line: string): Activity[] {
  return jsonLinesIn(line, z.looseObject({})).flatMap((event): Activity[] => {
    if (!isResult(event)) {
      const parts = turnSchema.safeParse(event).data?.message.content ?? [];
      return parts.flatMap(({ text, name, input }): Activity[] => {
        if (name) return [{ type: "tool", action: toolAction(name, input) }];
        return text ? [{ type: "said", text }] : [];
      });
    }
    const result = resultSchema.safeParse(event).data;
    const refusals = (result?.permission_denials ?? []).map((
      { tool_name, tool_input },
    ): Activity => (
      { type: "refused", action: toolAction(tool_name, tool_input) }
    ));
    return [...refusals, { type: "finished", usage: result && usageOf(result) }];
  });
}

function isResult(event: Record<string, unknown>): boolean {
  return event.type === "result" || "is_error" in event;
}

function replyOf(run: ProgramResult): EngineReply {
  const events = jsonLinesIn(run.stdout, z.looseObject({}));
  const last = events.findLast(isResult);
  const result = resultSchema.safeParse(last).data;
  const text = result?.structured_output
    ? JSON.stringify(result.structured_output, null, 2)
    : result?.result ?? "";

  // At a plan's limit, Claude may exit 0 with an empty result.
  const limit = limitSchema.safeParse(events.findLast(({ type }) => type === "rate_limit_event"))
    .data?.rate_limit_info;
  if (limit?.status === "rejected" && (!text || result?.is_error || run.code !== 0)) {
    throw new CallError("rate limited", text || "usage limit reached", limit);
  }
  if (last && !result) throw new CallError("malformed", "its result has an unknown shape");
  // `subtype` says "success" after an API error too.
  if (result?.is_error) {
    throw classified(text || (result.subtype ?? ""), { status: result.api_error_status });
  }
  if (!result || run.code !== 0) throw noResult(run);
  // A small model may be listed too, for chores of Claude's own.
  const models = Object.entries(result.modelUsage)
    .sort(([, a], [, b]) => b.outputTokens - a.outputTokens);
  return { text, model: models[0]?.[0], ...usageOf(result) };
}

function usageOf({ usage, total_cost_usd }: z.output<typeof resultSchema>): Usage {
  return {
    inputTokens: usage &&
      usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens,
    outputTokens: usage?.output_tokens,
    costUsd: total_cost_usd,
  };
}
