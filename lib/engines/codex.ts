import { join } from "node:path";
import { z } from "../files/zod.ts";
import { agentPrompt } from "./agent_prompt.ts";
import { noResult, onPath } from "./cli_driver.ts";
import { isSignedIn, NO_ADD_ONS, withoutMcpServers } from "./codex_setup.ts";
import type { Driver } from "./driver.ts";
import { emptyFolder } from "./empty_folder.ts";
import type { EngineReply, EngineRequest } from "./engine.ts";
import { wordedFailure } from "./failure.ts";
import { jsonIn, jsonLinesIn } from "./json_output.ts";
import { type Run, runProgram } from "./run_program.ts";
import { strictSchema } from "./schema_dialects.ts";

const eventSchema = z.object({
  type: z.string(),
  message: z.string().optional(),
  error: z.object({ message: z.string() }).optional(),
  item: z.object({ type: z.string(), text: z.string().optional() }).optional(),
  usage: z.object({ input_tokens: z.number(), output_tokens: z.number() }).partial().optional(),
});

/** OpenAI's Codex CLI. */
export const codex: Driver = {
  ...onPath("codex"),
  install: "npm install -g @openai/codex",
  signIn: "codex login",
  retriesItself: true,
  isSignedIn,
  async ask(request) {
    using folder = emptyFolder();
    const options = { cwd: folder.path, signal: request.signal };
    const flags = [...await withoutMcpServers(options), ...schemaFlags(request, folder.path)];
    const input = agentPrompt(request);
    const onLine = stopIfSignedOut;
    return replyOf(await runProgram(command(request, flags), { ...options, input, onLine }));
  },
};

function command({ model, repo }: EngineRequest, flags: string[]): string[] {
  return [
    ["codex", "exec", "--json", "--ephemeral", "--skip-git-repo-check"],
    // A command that a person once chose always to allow would run outside the sandbox.
    ["-c", 'approval_policy="never"', "-s", "read-only", "--ignore-rules"],
    repo ? [] : ["--disable", "shell_tool"],
    ["--disable", "view_image", "--disable", "unbounded_connection_retries", ...NO_ADD_ONS],
    ["-c", 'web_search="disabled"', "-c", "agents.enabled=false", "-c", "project_doc_max_bytes=0"],
    model ? ["--model", model] : [],
    [...flags, "-"],
  ].flat();
}

function schemaFlags({ schema }: EngineRequest, folder: string): string[] {
  const strict = schema && strictSchema(schema);
  if (!strict) return [];
  const file = join(folder, "schema.json");
  Deno.writeTextFileSync(file, JSON.stringify(strict));
  return ["--output-schema", file];
}

/** Codex retries a refused key, and no setting stops that for its own provider. */
function stopIfSignedOut(line: string): void {
  const event = jsonIn(line, eventSchema);
  const cause = event?.type === "error" &&
    /unexpected status 401.*(?=\)$)/.exec(event.message ?? "");
  if (cause) throw wordedFailure(cause[0]);
}

function replyOf(run: Run): EngineReply {
  const events = jsonLinesIn(run.stdout, eventSchema);
  // Good runs have `error` events too, so only the end of the turn counts.
  const end = events.findLast(({ type }) => type === "turn.completed" || type === "turn.failed");
  if (end?.type === "turn.failed") throw wordedFailure(end.error?.message ?? "");
  if (!end || run.code !== 0) throw noResult(run);
  return {
    text: events.findLast(({ item }) => item?.type === "agent_message")?.item?.text ?? "",
    inputTokens: end.usage?.input_tokens,
    outputTokens: end.usage?.output_tokens,
  };
}
