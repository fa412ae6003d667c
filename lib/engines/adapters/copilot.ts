import { join } from "node:path";
import { jsonAt, jsonLinesIn } from "../../files/json.ts";
import { tempFolder } from "../../files/temp_folder.ts";
import * as z from "../../files/zod.ts";
import type { Environment } from "../../process/environment.ts";
import type { ProgramResult } from "../../process/run_program.ts";
import { type Activity, type Adapter, totalUsage, type Usage } from "../adapter.ts";
import type { EngineReply, EngineRequest } from "../engine.ts";
import { CallError, classified } from "../failure.ts";
import {
  agentPrompt,
  askAgentCli,
  onPath,
  type OutputFormat,
  runAgentCli,
  startupFailure,
  toolAction,
} from "./common/agent_cli.ts";
import { nearestDecision, type Places, placesOf, settingsAt } from "./common/trust.ts";

const ENV = { COPILOT_AUTO_UPDATE: "false" };
const USAGE_FILE = "usage.json";

const eventSchema = z.object({
  type: z.string(),
  data: z.object({
    content: z.string(),
    model: z.string(),
    message: z.string(),
    errorType: z.string(),
    statusCode: z.number(),
    toolCallId: z.string(),
    toolName: z.string(),
    arguments: z.unknown(),
    error: z.object({ code: z.string().optional() }),
  }).partial().catch({}),
});

const tokensSchema = z.object({ inputTokens: z.number(), outputTokens: z.number() });
const usageSchema = z.object({
  modelMetrics: z.record(z.string(), z.object({ usage: tokensSchema })),
});

const configSchema = z.object({ trustedFolders: z.array(z.string()) });

/** GitHub's Copilot CLI. */
export const copilot: Adapter = {
  ...onPath("copilot", ENV),
  install: "npm install -g @github/copilot",
  oldestVersion: "1.0.83",
  signIn: "copilot login",
  ownFolders: (environment) => [homeOf(environment)],
  ruleFiles: [
    ...["AGENTS.md", "CLAUDE.md", "GEMINI.md", ".mcp.json", ".agents/skills"],
    ...[".claude/settings.json", ".claude/settings.local.json", ".claude/hooks"],
    ...[
      "copilot",
      "copilot-instructions.md",
      "instructions",
      "hooks",
      "mcp.json",
      "agents",
      "skills",
    ]
      .map((name) => `.github/${name}`),
  ],
  retriesItself: true,
  isSignedIn: () => Promise.resolve(undefined),
  async ask(request) {
    using folder = tempFolder();
    const options = { ...request, format: formatFor(folder.path), cwd: folder.path };
    const flags = [...command(request, folder.path), ...askFlags(request)];
    return await askAgentCli(flags, { ...options, input: agentPrompt(request) });
  },
  async work(request) {
    using folder = tempFolder();
    const flags = [...command(request, folder.path), "--allow-all-tools", "--no-ask-user"];
    const places = await placesOf(request);
    const env = { ...request.env, ...places && await trustVariables(places) };
    const options = { format: formatFor(folder.path), env, input: request.prompt };
    return await runAgentCli([...flags, ...request.args], { ...request, ...options });
  },
};

function homeOf({ env, home }: Environment): string {
  return env.COPILOT_HOME || join(home, ".copilot");
}

/** Has Copilot trust the worktree, and so load its hooks and settings, if it trusts the checkout. */
async function trustVariables(places: Places): Promise<Record<string, string>> {
  const { worktree, checkout, env } = places;
  const file = join(homeOf(places), "config.json");
  const folders = (await settingsAt(file, configSchema))?.trustedFolders ?? [];
  const trustedAbove = (dir: string): string | undefined =>
    nearestDecision(dir, folders.map((folder) => [folder, folder]));
  if (env.COPILOT_ALLOW_ALL === "true" || [checkout.top, checkout.main].some(trustedAbove)) {
    // Beside --allow-all-tools, this adds only trust. --trust-folder needs version 1.0.100.
    return { COPILOT_ALLOW_ALL: "true" };
  }
  // Trust in a subfolder covers the repository's hooks, but not its MCP servers.
  if (trustedAbove(checkout.dir)) return { GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS: "true" };
  // Nothing takes trust away for one call.
  const folder = trustedAbove(worktree.dir);
  if (!folder) return {};
  const cause = `it trusts ${folder}, where the worktree is, but not ${checkout.dir}`;
  const advice = "Trust the project in Copilot, or set XDG_STATE_HOME to another folder.";
  throw new CallError("failed", `${cause}. ${advice}`);
}

/** Copilot gives its tokens only in a file, which it is told to write in `folder`. */
function command({ model }: { model?: string }, folder: string): string[] {
  return [
    ["copilot", "--output-format", "json", "--no-auto-update"],
    ["--usage-output-file", join(folder, USAGE_FILE)],
    model ? ["--model", model] : [],
  ].flat();
}

function askFlags({ repo }: EngineRequest): string[] {
  return [
    // An empty list would leave every tool on, so it names one that does not exist.
    [`--available-tools=${repo ? "view,grep,glob" : "none"}`],
    // With --add-dir, it could run the project's hooks.
    repo ? ["--allow-all-paths"] : [],
    ["--no-custom-instructions", "--disable-builtin-mcps"],
  ].flat();
}

/** The format for one call. A refusal names only the id of what was refused. */
function formatFor(folder: string): OutputFormat {
  const actions = new Map<string | undefined, string>();
  const activityOf = ({ type, data }: z.output<typeof eventSchema>): Activity[] => {
    if (type === "result") return [{ type: "finished" }];
    if (type === "assistant.message" && data.content) return [{ type: "said", text: data.content }];
    if (data.error?.code === "denied") {
      return [{ type: "refused", action: actions.get(data.toolCallId) ?? "a tool" }];
    }
    if (type !== "tool.execution_start") return [];
    const action = toolAction(data.toolName ?? "", data.arguments);
    actions.set(data.toolCallId, action);
    return [{ type: "tool", action }];
  };
  return {
    activityIn: (line) => jsonLinesIn(line, eventSchema).flatMap(activityOf),
    replyOf: (run) => ({ ...replyOf(run), ...usageIn(join(folder, USAGE_FILE)) }),
  };
}

function replyOf(run: ProgramResult): EngineReply {
  const events = jsonLinesIn(run.stdout, eventSchema);
  const last = events.findLast(({ type }) => ["assistant.message", "session.error"].includes(type));
  if (last?.type === "session.error") {
    const { message = "", statusCode: status, errorType: details } = last.data;
    throw classified(message, { status, details });
  }
  if (!last || run.code !== 0) throw startupFailure(run);
  return { text: last.data.content ?? "", model: last.data.model };
}

function usageIn(file: string): Usage {
  const stats = jsonAt(file, usageSchema);
  return totalUsage(Object.values(stats?.modelMetrics ?? {}).map(({ usage }) => usage));
}
