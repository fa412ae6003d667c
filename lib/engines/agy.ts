import { z } from "../files/zod.ts";
import { agentPrompt, withoutAttachments } from "./agent_prompt.ts";
import { noResult, onPath } from "./cli_driver.ts";
import type { Driver } from "./driver.ts";
import { emptyFolder } from "./empty_folder.ts";
import { EngineError, type EngineReply, type EngineRequest } from "./engine.ts";
import { wordedFailure } from "./failure.ts";
import { jsonLinesIn } from "./json_output.ts";
import { exitCause, type Run, runProgram } from "./run_program.ts";
import { plainSchema } from "./schema_dialects.ts";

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

/** Google's Antigravity CLI. */
export const agy: Driver = {
  ...onPath("agy", ENV),
  install: "curl -fsSL https://antigravity.google/cli/install.sh | bash",
  signIn: "agy",
  retriesItself: true,
  // Asked a question while signed out, it would open a browser and wait for a minute.
  async preflight({ signal }) {
    const run = await runProgram(["agy", "models"], { cwd: "/", env: ENV, signal });
    if (run.code !== 0) throw wordedFailure(exitCause({ ...run, stderr: run.stdout + run.stderr }));
  },
  async ask(request) {
    using folder = emptyFolder();
    const message = { content: withoutAttachments(agentPrompt(request)) };
    const input = JSON.stringify({ event: "user", message }) + "\n";
    const options = { cwd: folder.path, env: ENV, input, signal: request.signal };
    return replyOf(await runProgram(command(request), options));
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

function replyOf(run: Run): EngineReply {
  const result = jsonLinesIn(run.stdout, eventSchema).at(-1)?.result;
  if (run.code !== 0 || (result && result.status !== "SUCCESS")) {
    const details = /^AGY_ERROR: (.*)/m.exec(run.stderr)?.[1];
    throw wordedFailure(result?.error || details || exitCause(run), details);
  }
  if (!result) throw noResult(run);
  const { structured_output: value, finished_reason: reason, usage } = result;
  if (reason) throw new EngineError("malformed", `its turn was cut short (${reason})`);
  return {
    text: value ? JSON.stringify(value, null, 2) : result.response ?? "",
    inputTokens: usage && usage.input_tokens + usage.cache_read_tokens,
    outputTokens: usage?.output_tokens,
  };
}
