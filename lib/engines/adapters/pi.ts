import { join } from "node:path";
import { jsonLinesIn } from "../../files/json.ts";
import { tempFolder } from "../../files/temp_folder.ts";
import * as z from "../../files/zod.ts";
import { type Environment, withHome } from "../../process/environment.ts";
import { type ProgramResult, runProgram } from "../../process/run_program.ts";
import type { Activity, Adapter } from "../adapter.ts";
import type { EngineReply, EngineRequest } from "../engine.ts";
import { CallError, classified } from "../failure.ts";
import {
  agentPrompt,
  askAgentCli,
  onPath,
  type OutputFormat,
  runAgentCli,
  spentIn,
  startupFailure,
  toolAction,
} from "./common/agent_cli.ts";
import { nearestDecision, type Places, placesOf, settingsAt } from "./common/trust.ts";

const usageSchema = z.object({
  input: z.number(),
  output: z.number(),
  cacheRead: z.number().default(0),
  cacheWrite: z.number().default(0),
  cost: z.object({ total: z.number() }).optional(),
}).transform(({ input, output, cacheRead, cacheWrite, cost }) => (
  { inputTokens: input + cacheRead + cacheWrite, outputTokens: output, costUsd: cost?.total }
)).optional().catch(undefined);

const messageSchema = z.object({
  role: z.literal("assistant"),
  content: z.array(z.object({ text: z.string().default("") })),
  model: z.string().optional(),
  stopReason: z.string(),
  errorMessage: z.string().optional(),
  usage: usageSchema,
}).transform((message) => ({ ...message, text: message.content.map(({ text }) => text).join("") }));

const eventSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal(["message_end", "turn_end"]), message: messageSchema }),
  z.object({ type: z.literal("tool_execution_start"), toolName: z.string(), args: z.unknown() }),
  z.object({ type: z.literal("compaction_end"), result: z.object({ usage: usageSchema }) }),
  z.object({ type: z.literal("agent_settled") }),
]);

const trustSchema = z.record(z.string(), z.boolean().nullable());
const trustsAllSchema = z.object({ defaultProjectTrust: z.literal("always") });

const format: OutputFormat = {
  activityIn: (line) => jsonLinesIn(line, eventSchema).flatMap(activityOf),
  replyOf,
};

const program = onPath("pi");

/** The pi coding agent. */
export const pi: Adapter = {
  ...program,
  // On an older Node it crashes as it loads.
  version: (signal) =>
    program.version(signal).catch((error) => {
      if (!/SyntaxError/.test(error.message)) throw error;
      throw new CallError("failed", error.message, { advice: "It needs Node 22.19 or later." });
    }),
  install: "npm install -g @earendil-works/pi-coding-agent",
  oldestVersion: "0.85.1",
  signIn: "pi auth login PROVIDER",
  ownFolders: (environment) => [homeOf(environment)],
  ruleFiles: [
    ...["AGENTS.md", "AGENTS.override.md", "CLAUDE.md", ".agents/skills"],
    ...["settings.json", "mcp.json", "SYSTEM.md", "APPEND_SYSTEM.md", "extensions", "skills"]
      .map((name) => `.pi/${name}`),
  ],
  reportsCost: true,
  retriesItself: true,
  // It lists only the models for which it has a key.
  async isSignedIn(signal) {
    const { stdout } = await runProgram(["pi", "--offline", "--list-models"], { cwd: "/", signal });
    return /^provider\s+model\b/m.test(stdout);
  },
  async ask(request) {
    using folder = tempFolder();
    const options = { format, cwd: folder.path, input: agentPrompt(request) };
    return await askAgentCli(askCommand(request), { ...request, ...options });
  },
  async work(request) {
    const places = await placesOf(request);
    const flags = [...places ? await trustFlags(places) : [], ...request.args];
    const options = { ...request, format, input: request.prompt };
    return await runAgentCli([...command(request), ...flags], options);
  },
};

function homeOf({ env, home }: Environment): string {
  return withHome(env.PI_CODING_AGENT_DIR || "~/.pi/agent", home);
}

function command({ model }: { model?: string }): string[] {
  return ["pi", "-p", "--mode", "json", "--no-session", ...model ? ["--model", model] : []];
}

/** Has pi trust the worktree as it does the checkout. Where the two agree already, it is left to decide. */
async function trustFlags({ worktree, checkout, ...environment }: Places): Promise<string[]> {
  const folder = homeOf(environment);
  const saved = await settingsAt(join(folder, "trust.json"), trustSchema) ?? {};
  const trustsAll = await settingsAt(join(folder, "settings.json"), trustsAllSchema);
  const decisions = Object.entries(saved).filter(([, decision]) => decision !== null);
  const isTrusted = (dir: string): boolean => nearestDecision(dir, decisions) ?? Boolean(trustsAll);
  if (isTrusted(checkout.dir) === isTrusted(worktree.dir)) return [];
  return [isTrusted(checkout.dir) ? "--approve" : "--no-approve"];
}

function askCommand(request: EngineRequest): string[] {
  return [
    command(request),
    request.repo ? ["--tools", "read,grep,find,ls"] : ["--no-tools"],
    // MCP is one of its extensions.
    ["--no-extensions", "--no-skills", "--no-context-files"],
  ].flat();
}

function activityOf(event: z.output<typeof eventSchema>): Activity[] {
  switch (event.type) {
    case "tool_execution_start":
      return [{ type: "tool", action: toolAction(event.toolName, event.args) }];
    case "message_end":
      return event.message.text ? [{ type: "said", text: event.message.text }] : [];
    case "turn_end": {
      const { usage = {}, stopReason } = event.message;
      return [{ type: "spent", usage, willGoOn: stopReason === "toolUse" }];
    }
    case "compaction_end":
      return [{ type: "spent", usage: event.result.usage ?? {}, willGoOn: false }];
    case "agent_settled":
      return [{ type: "finished" }];
  }
}

function replyOf(run: ProgramResult): EngineReply {
  const events = jsonLinesIn(run.stdout, eventSchema);
  const last = events.flatMap((event) => event.type === "turn_end" ? event.message : []).at(-1);
  // It exits 0 after an error too.
  if (last?.errorMessage) throw classified(last.errorMessage);
  // After an error it prints the paths of its docs, indented. Those are dropped.
  if (!last || run.code !== 0) {
    throw startupFailure({ ...run, stderr: run.stderr.replace(/^ +\/.*/gm, "") });
  }
  const { stopReason, text, model } = last;
  if (stopReason !== "stop") {
    throw new CallError("malformed", `its turn was cut short (${stopReason})`);
  }
  return { text, model, ...spentIn(events.flatMap(activityOf)) };
}
