import { jsonLinesIn } from "../../files/json.ts";
import { tempFolder } from "../../files/temp_folder.ts";
import * as z from "../../files/zod.ts";
import type { Adapter } from "../adapter.ts";
import type { EngineReply, EngineRequest } from "../engine.ts";
import { CallError, classified } from "../failure.ts";
import { exitCause, type ProgramResult, runProgram } from "../process/run_program.ts";
import { plainSchema } from "../schema_dialects.ts";
import { ANSWERING, noResult, onPath, type OutputFormat, runAgent } from "./agent_cli.ts";
import { agentPrompt, escapeAttachments, withoutAttachments } from "./prompt_text.ts";

const ENV = { AGY_CLI_DISABLE_AUTO_UPDATE: "true" };
const NEVER = ["write_file(*)", "command(*)", "read_url(*)", "mcp(*)"];

const eventSchema = z.object({
  event: z.literal("result"),
  result: z.object({
    status: z.string(),
    response: z.string().nullish(),
    structured_output: z.unknown().optional(),
    error: z.string().nullish(),
    finished_reason: z.string().nullish(),
    usage: z.object({
      input_tokens: z.number(),
      output_tokens: z.number(),
      cache_read_tokens: z.number().default(0),
    }).optional().catch(undefined),
  }),
});

const format: OutputFormat = {
  activityIn: (line) => jsonLinesIn(line, eventSchema).map(() => ({ type: "finished" })),
  replyOf,
};

/** Google's Antigravity CLI. */
export const agy: Adapter = {
  ...onPath("agy", ENV),
  install: "curl -fsSL https://antigravity.google/cli/install.sh | bash",
  signIn: "agy",
  retriesItself: true,
  escape: escapeAttachments,
  // Asked a question while signed out, it would open a browser and wait for a minute.
  async preflight({ signal }) {
    const run = await runProgram(["agy", "models"], { cwd: "/", env: ENV, signal });
    if (run.code !== 0) throw classified(exitCause({ ...run, stderr: run.stdout + run.stderr }));
  },
  async ask(request) {
    using folder = tempFolder();
    const message = { content: withoutAttachments(agentPrompt(request)) };
    const input = JSON.stringify({ event: "user", message }) + "\n";
    const options = { format, cwd: folder.path, env: { ...ENV, ...ANSWERING }, input };
    return await runAgent(command(request), { ...options, signal: request.signal });
  },
};

function command({ model, schema, repo }: EngineRequest): string[] {
  const deny = repo ? NEVER : [...NEVER, "read_file(*)"];
  return [
    ["agy", "--input-format", "stream-json", "--output-format", "stream-json"],
    ["--sandbox", "--settings", JSON.stringify({ permissions: { deny } })],
    repo ? ["--add-dir", repo] : [],
    model ? ["--model", model] : [],
    schema?.type === "object" ? ["--json-schema", JSON.stringify(plainSchema(schema))] : [],
  ].flat();
}

function replyOf(run: ProgramResult): EngineReply {
  const result = jsonLinesIn(run.stdout, eventSchema).at(-1)?.result;
  if (run.code !== 0 || (result && result.status !== "SUCCESS")) {
    const details = /^AGY_ERROR: (.*)/m.exec(run.stderr)?.[1];
    throw classified(result?.error || details || exitCause(run), { details });
  }
  if (!result) throw noResult(run);
  const { structured_output: value, finished_reason: reason, usage } = result;
  if (reason) throw new CallError("malformed", `its turn was cut short (${reason})`);
  return {
    text: value ? JSON.stringify(value, null, 2) : result.response ?? "",
    inputTokens: usage && usage.input_tokens + usage.cache_read_tokens,
    outputTokens: usage?.output_tokens,
  };
}
