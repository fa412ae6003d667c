import { join } from "node:path";
import { jsonIn, jsonLinesIn } from "../../files/json.ts";
import { tempFolder } from "../../files/temp_folder.ts";
import * as z from "../../files/zod.ts";
import { exitCause, type ProgramResult, runProgram } from "../../process/run_program.ts";
import type { Activity, Adapter, Usage } from "../adapter.ts";
import type { EngineReply, EngineRequest } from "../engine.ts";
import { CallError, classified } from "../failure.ts";
import { plainSchema } from "../schema_dialects.ts";
import {
  agentPrompt,
  askAgentCli,
  escapeAttachments,
  noResult,
  onPath,
  type OutputFormat,
  runAgentCli,
  toolAction,
  withoutAttachments,
} from "./common/agent_cli.ts";

const ENV = { AGY_CLI_DISABLE_AUTO_UPDATE: "true" };
const STREAM = ["agy", "--input-format", "stream-json", "--output-format", "stream-json"];
const NEVER = ["write_file(*)", "command(*)", "read_url(*)", "mcp(*)"];

const toolSchema = z.object({
  step_update: z.object({
    state: z.literal("ACTIVE"),
    tool_name: z.string(),
    tool_info: z.object({ parameters: z.unknown().optional() }).optional(),
  }),
});

const resultSchema = z.object({
  event: z.literal("result"),
  result: z.object({
    status: z.string(),
    response: z.string().nullish(),
    structured_output: z.unknown().optional(),
    error: z.string().nullish(),
    finished_reason: z.string().nullish(),
    denied_actions: z.array(z.object({ action: z.string().catch("a tool") })).catch([]),
    usage: z.object({
      input_tokens: z.number(),
      output_tokens: z.number(),
      cache_read_tokens: z.number().default(0),
    }).optional().catch(undefined),
  }),
});

const format: OutputFormat = { activityIn, replyOf };

/** Google's Antigravity CLI. */
export const agy: Adapter = {
  ...onPath("agy", ENV),
  install: "curl -fsSL https://antigravity.google/cli/install.sh | bash",
  oldestVersion: "1.5.0",
  signIn: "agy",
  ownFolders: ({ home }) => [join(home, ".gemini")],
  retriesItself: true,
  escape: escapeAttachments,
  // Asked a question while signed out, it would open a browser and wait for a minute.
  async preflight({ signal }) {
    const run = await runProgram(["agy", "models"], { cwd: "/", env: ENV, signal });
    if (run.code !== 0) throw classified(exitCause({ ...run, stderr: run.stdout + run.stderr }));
  },
  async ask(request) {
    using folder = tempFolder();
    const input = userEvent(withoutAttachments(agentPrompt(request)));
    const options = { ...request, format, cwd: folder.path, env: ENV, input };
    return await askAgentCli(askCommand(request), options);
  },
  work(request) {
    const { model, args, prompt } = request;
    // It may edit its folder unasked, but a command needs a rule.
    const settings = JSON.stringify({ permissions: { allow: ["command(*)"] } });
    const command = [
      ...STREAM,
      "--settings",
      settings,
      ...model ? ["--model", model] : [],
      ...args,
    ];
    const env = { ...request.env, ...ENV };
    return runAgentCli(command, { ...request, format, env, input: userEvent(prompt) });
  },
};

function userEvent(content: string): string {
  return `${JSON.stringify({ event: "user", message: { content } })}\n`;
}

function askCommand({ model, schema, repo }: EngineRequest): string[] {
  const deny = repo ? NEVER : [...NEVER, "read_file(*)"];
  return [
    STREAM,
    ["--sandbox", "--settings", JSON.stringify({ permissions: { deny } })],
    repo ? ["--add-dir", repo] : [],
    model ? ["--model", model] : [],
    schema?.type === "object" ? ["--json-schema", JSON.stringify(plainSchema(schema))] : [],
  ].flat();
}

function activityIn(line: string): Activity[] {
  const step = jsonIn(line, toolSchema)?.step_update;
  if (step) {
    return [{ type: "tool", action: toolAction(step.tool_name, step.tool_info?.parameters) }];
  }
  const result = jsonIn(line, resultSchema)?.result;
  if (!result) return [];
  return [
    ...result.denied_actions.map(({ action }): Activity => ({ type: "refused", action })),
    { type: "finished", usage: usageOf(result) },
  ];
}

function replyOf(run: ProgramResult): EngineReply {
  const result = jsonLinesIn(run.stdout, resultSchema).at(-1)?.result;
  if (run.code !== 0 || (result && result.status !== "SUCCESS")) {
    const details = /^AGY_ERROR: (.*)/m.exec(run.stderr)?.[1];
    throw classified(result?.error || details || exitCause(run), { details });
  }
  if (!result) throw noResult(run);
  const { structured_output: value, finished_reason: reason } = result;
  if (reason) throw new CallError("malformed", `its turn was cut short (${reason})`);
  const text = value ? JSON.stringify(value, null, 2) : result.response ?? "";
  return { text, ...usageOf(result) };
}

function usageOf({ usage }: z.output<typeof resultSchema>["result"]): Usage {
  return {
    inputTokens: usage && usage.input_tokens + usage.cache_read_tokens,
    outputTokens: usage?.output_tokens,
  };
}
