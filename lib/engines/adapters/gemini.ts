import { join } from "node:path";
import askPolicy from "../../../templates/engines/gemini_ask.toml" with { type: "text" };
import readPolicy from "../../../templates/engines/gemini_read.toml" with { type: "text" };
import workPolicy from "../../../templates/engines/gemini_work.toml" with { type: "text" };
import { type EngineError, InputError } from "../../errors.ts";
import { exists } from "../../files/exists.ts";
import { formatJson, jsonIn } from "../../files/json.ts";
import { readText } from "../../files/read_text.ts";
import { tempFolder } from "../../files/temp_folder.ts";
import { writeText } from "../../files/write_text.ts";
import * as z from "../../files/zod.ts";
import { environmentFrom } from "../../process/environment.ts";
import { type Channel, exitCause, type ProgramResult } from "../../process/run_program.ts";
import { type Activity, type Adapter, totalUsage, type WorkRequest } from "../adapter.ts";
import type { EngineReply, EngineRequest } from "../engine.ts";
import { CallError, FAILURES, reasonOf } from "../failure.ts";
import {
  agentPrompt,
  askAgentCli,
  escapeAttachments,
  noResult,
  onPath,
  type OutputFormat,
  refuseLongPrompt,
  runAgentCli,
  withoutAttachments,
} from "./common/agent_cli.ts";
import { placesOf } from "./common/trust.ts";
import { homeFile, ownPolicies, trustVariables } from "./gemini_settings.ts";
import { apiFailure, NO_SIGN_IN, streamFormat } from "./gemini_stream.ts";

/** The models that a question tries, in order, unless riffloop.yaml gives others. */
const MODELS = ["gemini-2.5-flash", "gemini-2.5-pro", "gemini-2.5-flash-lite"];
const ALIAS = /^(auto(-.*)?|pro|flash|flash-lite)$/i;

// Relaunched, it would leave its running command alive when it is ended.
const NO_RELAUNCH = { GEMINI_CLI_NO_RELAUNCH: "true" };
const ENV = {
  ...NO_RELAUNCH,
  // The trust is for riffloop's own folder. With --skip-trust its settings would be ignored.
  GEMINI_CLI_TRUST_WORKSPACE: "true",
  // Signed out, it would offer to open a browser and take the prompt for the answer.
  NO_BROWSER: "true",
};
const SETTINGS = { general: { maxAttempts: 1 }, hooksConfig: { enabled: false } };
// It drops input beyond this.
const PROMPT_KIB = 8 * 1024;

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

const format: OutputFormat = { activityIn, replyOf };

/** Google's Gemini CLI. */
export const gemini: Adapter = {
  ...onPath("gemini", ENV),
  install: "npm install -g @google/gemini-cli",
  oldestVersion: "0.58.0",
  signIn: "gemini",
  ownFolders: (environment) => [homeFile(".", environment)],
  ruleFiles: [
    ...["GEMINI.md", ".geminiignore", ".agents/skills"],
    ...["settings.json", "system.md", "policies", "hooks", "agents", "skills"]
      .map((name) => `.gemini/${name}`),
  ],
  escape: escapeAttachments,
  withModels: inModelOrder,
  isSignedIn: () => Promise.resolve(undefined),
  async ask(request) {
    // After a failure Gemini leaves a report, with the prompt in it, in its temporary folder.
    using temporary = tempFolder();
    const env = { ...ENV, TMPDIR: temporary.path };
    const input = withoutAttachments(agentPrompt(request));
    refuseLongPrompt(input, { kibibytes: PROMPT_KIB, reader: "Gemini" });
    const options = { ...request, format, cwd: workspace(), env, input };
    return await askAgentCli(askCommand(request, temporary.path), options);
  },
  async work(request) {
    using folder = tempFolder();
    const places = await placesOf(request);
    const trust = places && await trustVariables(places, folder.path);
    using readable = unignore(request);
    const policy = join(request.scratch, "gemini-policy.toml");
    writeText(join(request.cwd, policy), workPolicy);
    const env = { ...request.env, ...NO_RELAUNCH, ...trust };
    // Of two rules with the same priority, the one that is loaded first wins.
    const policies = [...await ownPolicies({ ...request, env }), policy];
    // It has read the file by its first event. Later, the agent could commit it or edit it.
    const onOutput: WorkRequest["onOutput"] = (bytes, channel) => {
      if (channel === "stdout") readable.dispose();
      request.onOutput?.(bytes, channel);
    };
    const options = { format: streamFormat(), env, onOutput, input: request.prompt };
    return await runAgentCli(workCommand(request, policies), { ...request, ...options });
  },
};

/** Gemini's tools refuse a file that git ignores. Until this is disposed of, .geminiignore overrules that. */
function unignore({ cwd, ignoredFolders }: WorkRequest): DisposableStack {
  const file = join(cwd, ".geminiignore");
  const rules = ignoredFolders.map((folder) => `!/${folder}/\n!/${folder}/**\n`).join("");
  const before = exists(file) ? readText(file, { verbatim: true }) : undefined;
  const during = `${before ?? ""}\n# Added by riffloop while Gemini starts.\n${rules}`;
  writeText(file, during);
  const undo = new DisposableStack();
  undo.defer(() => {
    const isEdited = !exists(file) || readText(file, { verbatim: true }) !== during;
    if (!isEdited) before === undefined ? Deno.removeSync(file) : writeText(file, before);
  });
  return undo;
}

/** Gemini keeps a record for each folder that it runs in, so every call shares this one. */
function workspace(): string {
  const folder = join(
    environmentFrom().xdg.cache,
    "riffloop/gemini",
  );
  writeText(join(folder, ".gemini/settings.json"), formatJson(SETTINGS));
  writeText(join(folder, "ask.toml"), askPolicy);
  writeText(join(folder, "read.toml"), readPolicy);
  return folder;
}

function askCommand({ model, repo }: EngineRequest, temporary: string): string[] {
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

function workCommand({ model, args }: WorkRequest, policies: string[]): string[] {
  return [
    ["gemini", "--skip-trust", ...model ? ["-m", model] : [], "-o", "stream-json"],
    ["--approval-mode", "auto_edit", ...policies.flatMap((path) => ["--policy", path]), ...args],
  ].flat();
}

/** With `-o json`, nothing reaches stdout until the result, whose last line is its closing brace. */
function activityIn(line: string, channel: Channel): Activity[] {
  return channel === "stdout" && line === "}" ? [{ type: "finished" }] : [];
}

function replyOf(run: ProgramResult): EngineReply {
  const output = lastObject(run.stdout) ?? (run.code === 0 ? undefined : lastObject(run.stderr));
  if (run.code === NO_SIGN_IN) {
    throw new CallError("signed out", output?.error?.message ?? exitCause(run));
  }
  if (output?.error) throw failureOf(output.error, run);
  if (!output || run.code !== 0) throw noResult(run);
  const used = Object.values(output.stats?.models ?? {}).map(({ tokens }) => (
    { inputTokens: tokens.prompt, outputTokens: tokens.candidates + tokens.thoughts }
  ));
  return { text: output.response ?? "", ...totalUsage(used) };
}

function failureOf(
  { type, code, message }: z.output<typeof errorSchema>,
  run: ProgramResult,
): EngineError {
  const failure = apiFailure(
    message,
    run,
    typeof code === "number" && code >= 400 ? code : undefined,
  );
  const isCut = type === "INVALID_STREAM" && failure.reason !== "empty";
  return isCut ? new CallError("malformed", message) : failure;
}

/** The result is one object over many lines, and log lines may come before it. */
function lastObject(text: string): z.output<typeof outputSchema> | undefined {
  return jsonIn(text.slice(text.lastIndexOf("\n{") + 1, text.lastIndexOf("}") + 1), outputSchema);
}

/** Refuses an alias, which lets the CLI pick the model, at times by a further paid request. */
function refuseAlias(model: string): void {
  if (!ALIAS.test(model)) return;
  throw new InputError(
    `Cannot use Gemini model "${model}": it is an alias. ` +
      `Give a full name, such as ${MODELS[0]}.`,
  );
}

/**
 * A question moves to the next model when one is unknown or must be waited for. Work keeps to the
 * first that a person has chosen, or else is left to Gemini's own choice.
 */
function inModelOrder(adapter: Adapter, chosen?: string[]): Adapter {
  const models = chosen ?? MODELS;
  models.forEach(refuseAlias);
  return {
    ...adapter,
    work: adapter.work && ((request) => adapter.work!({ ...request, model: chosen?.[0] })),
    retriesItself: adapter.retriesItself || models.length > 1,
    async ask(request) {
      const failures: EngineError[] = [];
      for (const model of models) {
        try {
          return { ...await adapter.ask({ ...request, model }), model };
        } catch (error) {
          if (models.length === 1 || !isModelsFault(error)) throw error;
          failures.push(error);
        }
      }
      // A limit on a model that exists says more than the retirement of another.
      const tried = `tried ${models.join(", ")}`;
      const real = failures.find((failure) => reasonOf(failure) !== "unknown model");
      if (real) throw new CallError(reasonOf(real), `${tried}: ${real.message}`);
      const advice = "List current models under engines.gemini.models in riffloop.yaml.";
      throw new CallError("unknown model", `${tried}: ${failures[0]?.message}`, { advice });
    },
  };
}

function isModelsFault(error: unknown): error is EngineError {
  return reasonOf(error) === "unknown model" || FAILURES[reasonOf(error)].needs === "time";
}
