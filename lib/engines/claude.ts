import { z } from "../files/zod.ts";
import { agentPrompt } from "./agent_prompt.ts";
import { noResult, onPath } from "./cli_driver.ts";
import type { Driver } from "./driver.ts";
import { emptyFolder } from "./empty_folder.ts";
import type { EngineReply, EngineRequest } from "./engine.ts";
import { httpFailure, wordedFailure } from "./failure.ts";
import { jsonIn, jsonLinesIn } from "./json_output.ts";
import { type Run, runProgram } from "./run_program.ts";
import { plainSchema } from "./schema_dialects.ts";

/** Without these, Claude sends any `@path` file to the model, and retries a bad key for minutes. */
export const CLAUDE_ENV = { CLAUDE_CODE_DISABLE_ATTACHMENTS: "1", CLAUDE_CODE_MAX_RETRIES: "0" };

const resultSchema = z.object({
  type: z.literal("result").optional(),
  subtype: z.string().optional(),
  is_error: z.boolean(),
  api_error_status: z.number().nullish(),
  result: z.string().nullish(),
  structured_output: z.unknown().optional(),
  total_cost_usd: z.number().optional(),
  modelUsage: z.record(z.string(), z.object({ outputTokens: z.number() })).catch({}),
  usage: z.object({
    input_tokens: z.number(),
    cache_creation_input_tokens: z.number().default(0),
    cache_read_input_tokens: z.number().default(0),
    output_tokens: z.number(),
  }).optional().catch(undefined),
});

/** Claude Code. */
export const claude: Driver = {
  ...onPath("claude"),
  install: "npm install -g @anthropic-ai/claude-code",
  signIn: "claude auth login",
  async isSignedIn(signal) {
    const { stdout } = await runProgram(["claude", "auth", "status"], { cwd: "/", signal });
    return jsonIn(stdout, z.object({ loggedIn: z.boolean() }))?.loggedIn;
  },
  async ask(request) {
    using folder = emptyFolder();
    const options = { cwd: folder.path, env: CLAUDE_ENV, signal: request.signal };
    return replyOf(await runProgram(command(request), { ...options, input: agentPrompt(request) }));
  },
};

function command({ model, schema, repo }: EngineRequest): string[] {
  return [
    ["claude", "-p", "--output-format", "json"],
    repo ? ["--tools", "Read,Grep,Glob", "--add-dir", repo] : ["--tools", ""],
    ["--safe-mode", "--strict-mcp-config", "--no-session-persistence"],
    model ? ["--model", model] : [],
    schema?.type === "object" ? ["--json-schema", JSON.stringify(plainSchema(schema))] : [],
  ].flat();
}

function replyOf(run: Run): EngineReply {
  const result = jsonLinesIn(run.stdout, resultSchema).at(-1);
  if (!result) throw noResult(run);
  // `subtype` says "success" after an API error too.
  if (result.is_error) {
    const cause = result.result ?? result.subtype ?? "";
    const status = result.api_error_status;
    throw status && status > 400 ? httpFailure(status, cause) : wordedFailure(cause);
  }
  if (run.code !== 0) throw noResult(run);
  const { structured_output: value, usage } = result;
  // A small model may be listed too, for chores of Claude's own.
  const models = Object.entries(result.modelUsage)
    .sort(([, a], [, b]) => b.outputTokens - a.outputTokens);
  return {
    text: value ? JSON.stringify(value, null, 2) : result.result ?? "",
    model: models[0]?.[0],
    inputTokens: usage &&
      usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens,
    outputTokens: usage?.output_tokens,
    costUsd: result.total_cost_usd,
  };
}
