import { homedir } from "node:os";
import { join } from "node:path";
import askPolicy from "../../templates/engines/gemini_ask.toml" with { type: "text" };
import readPolicy from "../../templates/engines/gemini_read.toml" with { type: "text" };
import { formatJson } from "../files/json.ts";
import { writeText } from "../files/write_text.ts";
import { z } from "../files/zod.ts";
import { agentPrompt, refuseLongPrompt, withoutAttachments } from "./agent_prompt.ts";
import { noResult, onPath } from "./cli_driver.ts";
import type { Driver } from "./driver.ts";
import { emptyFolder } from "./empty_folder.ts";
import { EngineError, type EngineReply, type EngineRequest } from "./engine.ts";
import { httpFailure, UnknownModelError, wordedFailure } from "./failure.ts";
import { jsonIn } from "./json_output.ts";
import { exitCause, type Run, runProgram } from "./run_program.ts";

const ENV = {
  // The trust is for riffloop's own folder. With --skip-trust its settings would be ignored.
  GEMINI_CLI_TRUST_WORKSPACE: "true",
  GEMINI_CLI_NO_RELAUNCH: "true",
  // Signed out, it would offer to open a browser and take the prompt for the answer.
  NO_BROWSER: "true",
};
const SETTINGS = { general: { maxAttempts: 1 }, hooksConfig: { enabled: false } };
// It drops input beyond this.
const PROMPT_KIB = 8 * 1024;
const NO_SIGN_IN = 41;

const tokens = z.object({
  prompt: z.number(),
  candidates: z.number(),
  thoughts: z.number().default(0),
});
const statsSchema = z.object({ models: z.record(z.string(), z.object({ tokens })) });
const errorSchema = z.object({
  type: z.string().optional(),
  code: z.unknown().optional(),
  message: z.string().default("it gave no reason"),
});
const outputSchema = z.object({
  response: z.string().optional(),
  error: errorSchema.optional(),
  stats: statsSchema.optional().catch(undefined),
});

/** Google's Gemini CLI, asked with one model. */
export const gemini: Driver = {
  ...onPath("gemini", ENV),
  install: "npm install -g @google/gemini-cli",
  signIn: "gemini",
  isSignedIn: () => Promise.resolve(undefined),
  async ask(request) {
    // After a failure Gemini leaves a report, with the prompt in it, in its temporary folder.
    using temporary = emptyFolder();
    const env = { ...ENV, TMPDIR: temporary.path };
    const input = withoutAttachments(agentPrompt(request));
    refuseLongPrompt(input, { kibibytes: PROMPT_KIB, reader: "Gemini" });
    const options = { cwd: workspace(), env, input, signal: request.signal };
    return replyOf(await runProgram(command(request, temporary.path), options));
  },
};

/** Gemini keeps a record for each folder that it runs in, so every call shares this one. */
function workspace(): string {
  const folder = join(
    Deno.env.get("XDG_CACHE_HOME") || join(homedir(), ".cache"),
    "riffloop/gemini",
  );
  writeText(join(folder, ".gemini/settings.json"), formatJson(SETTINGS));
  writeText(join(folder, "ask.toml"), askPolicy);
  writeText(join(folder, "read.toml"), readPolicy);
  return folder;
}

function command({ model, repo }: EngineRequest, temporary: string): string[] {
  // Gemini splits a folder's path at commas, so it is given a link instead.
  const link = join(temporary, "project");
  if (repo) Deno.symlinkSync(repo, link);
  return [
    ["gemini", "-o", "json", "-e", "none", "--allowed-mcp-server-names", "none"],
    ["--policy", "ask.toml"],
    repo ? ["--policy", "read.toml", "--include-directories", link] : [],
    model ? ["--model", model] : [],
  ].flat();
}

function replyOf(run: Run): EngineReply {
  const output = lastObject(run.stdout) ?? (run.code === 0 ? undefined : lastObject(run.stderr));
  if (run.code === NO_SIGN_IN) {
    throw new EngineError("signed out", output?.error?.message ?? exitCause(run));
  }
  if (output?.error) throw failureOf(output.error, run);
  if (!output || run.code !== 0) throw noResult(run);
  const used = Object.values(output.stats?.models ?? {}).map((model) => model.tokens);
  const total = (counts: number[]) => counts.length ? counts.reduce((a, b) => a + b) : undefined;
  return {
    text: output.response ?? "",
    inputTokens: total(used.map(({ prompt }) => prompt)),
    outputTokens: total(used.map(({ candidates, thoughts }) => candidates + thoughts)),
  };
}

function failureOf({ type, code, message }: z.output<typeof errorSchema>, run: Run): EngineError {
  if (type === "INVALID_STREAM") {
    return new EngineError(message.includes("empty response") ? "empty" : "malformed", message);
  }
  // A 404 is the one status that is missing from the error object.
  if (/\bModelNotFoundError: /.test(run.stderr)) return new UnknownModelError(message);
  return typeof code === "number" && code > 400
    ? httpFailure(code, message)
    : wordedFailure(message);
}

/** The result is one object over many lines, and log lines may come before it. */
function lastObject(text: string): z.output<typeof outputSchema> | undefined {
  return jsonIn(text.slice(text.lastIndexOf("\n{") + 1, text.lastIndexOf("}") + 1), outputSchema);
}
