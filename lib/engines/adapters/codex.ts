import { join, relative } from "node:path";
import { exists, isWithin } from "../../files/exists.ts";
import { isMapping } from "../../files/fields.ts";
import { jsonIn, jsonLinesIn } from "../../files/json.ts";
import { textIfAny } from "../../files/read_text.ts";
import { realPathOf } from "../../files/stat.ts";
import { tempFolder } from "../../files/temp_folder.ts";
import * as z from "../../files/zod.ts";
import { type Environment, environmentFrom } from "../../process/environment.ts";
import { type Channel, type ProgramResult, runProgram } from "../../process/run_program.ts";
import { duration } from "../../text/phrases.ts";
import type { Activity, Adapter, WorkRequest } from "../adapter.ts";
import type { EngineReply, EngineRequest } from "../engine.ts";
import { classified, SHORT_WAIT } from "../failure.ts";
import { strictSchema } from "../schema_dialects.ts";
import {
  agentPrompt,
  askAgentCli,
  noResult,
  onPath,
  type OutputFormat,
  runAgentCli,
} from "./common/agent_cli.ts";
import { type Places, placesOf } from "./common/trust.ts";

const EXEC = ["codex", "exec", "--json", "--ephemeral", "--skip-git-repo-check"];
const NEVER_ASK = ["-c", 'approval_policy="never"'];

/** Features that bring in tools or commands from outside Codex's sandbox. */
const NO_ADD_ONS = ["--disable", "apps", "--disable", "plugins", "--disable", "hooks"];

/** At a limit Codex waits as long as the server says, and only this part of its log tells how long. */
const RETRY_LOG = "codex_core::responses_retry=warn";
const RETRY = /responses_retry: .* delay=([\d.]+)s .*http_status_code=(\d+)/;

const eventSchema = z.object({
  type: z.string(),
  message: z.string().optional(),
  error: z.object({ message: z.string() }).optional(),
  item: z.object({
    type: z.string(),
    text: z.string().optional(),
    command: z.string().optional(),
    changes: z.array(z.object({ path: z.string() })).catch([]),
  }).optional(),
  usage: z.object({ input_tokens: z.number(), output_tokens: z.number() }).partial().optional(),
});

const tables = z.record(z.string(), z.record(z.string(), z.unknown())).catch({});
const trustSchema = z.object({
  projects: tables,
  hooks: z.object({ state: tables }).catch({ state: {} }),
});

const format: OutputFormat = { activityIn, replyOf };

/** OpenAI's Codex CLI. */
export const codex: Adapter = {
  ...onPath("codex"),
  install: "npm install -g @openai/codex",
  oldestVersion: "0.160.1",
  signIn: "codex login",
  ruleFiles: [
    ...["AGENTS.md", "AGENTS.override.md", ".agents/skills"],
    ...["config.toml", "hooks.json", "hooks", "rules", "agents", "skills"]
      .map((name) => `.codex/${name}`),
  ],
  retriesItself: true,
  ownFolders: (environment) => [homeOf(environment)],
  hasOwnSandbox: (args) =>
    !args.some((arg) => /bypass-approvals-and-sandbox|--yolo|danger-full-access/.test(arg)),
  blocksNetwork: true,
  isSignedIn,
  async ask(request) {
    using folder = tempFolder();
    const options = { ...request, cwd: folder.path };
    const flags = [...await withoutMcpServers(options), ...schemaFlags(request, folder.path)];
    const input = agentPrompt(request);
    return await askAgentCli(askCommand(request, flags), {
      ...options,
      format,
      input,
      env: logging(request.baseEnv),
    });
  },
  async work(request) {
    const places = await placesOf(request);
    const command = workCommand(request, places ? await trustFlags(places) : []);
    const env = { ...request.env, ...logging(request.baseEnv) };
    return await runAgentCli(command, { ...request, format, env, input: request.prompt });
  },
};

function homeOf({ env, home }: Environment): string {
  return env.CODEX_HOME || join(home, ".codex");
}

function logging({ RUST_LOG } = Deno.env.toObject()): Record<string, string> {
  return { RUST_LOG: `${RUST_LOG || "error"},${RETRY_LOG}` };
}

function askCommand({ model, repo }: EngineRequest, flags: string[]): string[] {
  return [
    EXEC,
    // A command that a person once chose always to allow would run outside the sandbox.
    [...NEVER_ASK, "-s", "read-only", "--ignore-rules"],
    repo ? [] : ["--disable", "shell_tool"],
    ["--disable", "view_image", "--disable", "image_generation"],
    ["--disable", "unbounded_connection_retries", ...NO_ADD_ONS],
    ["-c", 'web_search="disabled"', "-c", "agents.enabled=false", "-c", "project_doc_max_bytes=0"],
    model ? ["--model", model] : [],
    [...flags, "-"],
  ].flat();
}

function workCommand(
  { model, network, writable = [], args }: WorkRequest,
  flags: string[],
): string[] {
  return [
    [...EXEC, ...NEVER_ASK, "-s", "workspace-write", "--disable", "unbounded_connection_retries"],
    model ? ["-m", model] : [],
    network ? ["-c", "sandbox_workspace_write.network_access=true"] : [],
    writable.flatMap((folder) => ["--add-dir", folder]),
    [...flags, ...args, "-"],
  ].flat();
}

/** Repeats, for the worktree, what the person has decided about the checkout's folders and hooks. */
async function trustFlags({ worktree, checkout, ...environment }: Places): Promise<string[]> {
  const { tablesIn } = await import("../../files/toml.ts");
  const text = textIfAny(join(homeOf(environment), "config.toml"));
  const { projects, hooks } = trustSchema.parse(tablesIn(text));
  // A hook's key is the path of its file, and then its place there.
  const moved = (table: z.output<typeof tables>, top: string): [string, object][] =>
    Object.entries(table).flatMap(([key, decision]) => {
      const path = realPathOf(key);
      return isWithin(path, top) ? [[join(worktree.top, relative(top, path)), decision]] : [];
    });
  return Object.entries({ projects, "hooks.state": hooks.state }).flatMap(([name, table]) => {
    const decisions = [checkout.main, checkout.top].flatMap((top) => moved(table, top));
    const value = inlineToml(Object.fromEntries(decisions));
    return decisions.length > 0 ? ["-c", `${name}=${value}`] : [];
  });
}

/** A value for `-c`, which would split a path at its dots if that were part of the name. */
function inlineToml(value: unknown): string {
  if (!isMapping(value)) return JSON.stringify(value);
  const pairs = Object.entries(value).map((pair) => pair.map(inlineToml).join("="));
  return `{${pairs.join(",")}}`;
}

function schemaFlags({ schema }: EngineRequest, folder: string): string[] {
  const strict = schema && strictSchema(schema);
  if (!strict) return [];
  const file = join(folder, "schema.json");
  Deno.writeTextFileSync(file, JSON.stringify(strict));
  return ["--output-schema", file];
}

function activityIn(line: string, channel: Channel): Activity[] {
  if (channel === "stderr") {
    const [, delay = 0, status] = RETRY.exec(line) ?? [];
    if (+delay > SHORT_WAIT) {
      const cause = `HTTP ${status}, and a wait of ${duration(+delay * 1000)}`;
      throw classified(cause, { resetsAt: Date.now() / 1000 + +delay });
    }
    // A refusal has no event of its own.
    const action = /tools::router: error=(.*\brejected\b.*)/.exec(line)?.[1];
    return action ? [{ type: "refused", action }] : [];
  }
  const [{ type, message = "", item } = { type: "" }] = jsonLinesIn(line, eventSchema);
  // Codex retries a refused key, and no setting stops that for its own provider.
  const signedOut = type === "error" && /unexpected status 401.*(?=\)$)/.exec(message);
  if (signedOut) throw classified(signedOut[0]);
  if (endsTurn(type)) return [{ type: "finished" }];
  if (item?.type === "agent_message" && item.text) return [{ type: "said", text: item.text }];
  if (type !== "item.started" || !item) return [];
  const actions = item.command
    ? [`Run ${item.command.replace(/^\S*sh -l?c (['"]?)(.*)\1$/s, "$2")}`]
    : item.changes.map(({ path }) => `Edit ${path}`);
  return actions.map((action) => ({ type: "tool", action }));
}

function endsTurn(type: string): boolean {
  return type === "turn.completed" || type === "turn.failed";
}

function replyOf(run: ProgramResult): EngineReply {
  const events = jsonLinesIn(run.stdout, eventSchema);
  // Good runs have `error` events too, so only the end of the turn counts.
  const end = events.findLast(({ type }) => endsTurn(type));
  if (end?.type === "turn.failed") throw classified(end.error?.message ?? "");
  const error = events.findLast(({ type }) => type === "error")?.message;
  if (!end && run.code !== 0 && error) throw classified(error);
  if (!end || run.code !== 0) throw noResult(run);
  return {
    text: events.findLast(({ item }) => item?.type === "agent_message")?.item?.text ?? "",
    inputTokens: end.usage?.input_tokens,
    outputTokens: end.usage?.output_tokens,
  };
}

/** Flags that turn off each MCP server. Their tools can write, and no one flag covers them all. */
async function withoutMcpServers(
  options: EngineRequest & { cwd: string },
): Promise<string[]> {
  if (!settingsMention("mcp_servers", options.baseEnv)) return [];
  const run = await runProgram(["codex", "mcp", "list", "--json", ...NO_ADD_ONS], options);
  const servers = jsonIn(run.stdout, z.array(z.object({ name: z.string() })));
  if (!servers) throw noResult(run);
  const entries = servers.map(({ name }) => `${JSON.stringify(name)}={enabled=false}`);
  return ["-c", `mcp_servers={${entries.join(",")}}`];
}

/** Whether Codex is signed in. Its own answer leaves out a key variable and other providers. */
async function isSignedIn(signal: AbortSignal): Promise<boolean | undefined> {
  if (Deno.env.get("CODEX_API_KEY")) return true;
  const { code } = await runProgram(["codex", "login", "status"], { cwd: "/", signal });
  if (code === 0) return true;
  return settingsMention("model_provider") ? undefined : false;
}

function settingsMention(key: string, env?: Record<string, string>): boolean {
  return [homeOf(environmentFrom(env)), "/etc/codex"]
    .map((folder) => join(folder, "config.toml"))
    .some((path) => exists(path) && Deno.readTextFileSync(path).includes(key));
}
