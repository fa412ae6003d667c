// What a person's own Codex settings change for riffloop.
import { homedir } from "node:os";
import { join } from "node:path";
import { exists } from "../files/exists.ts";
import { z } from "../files/zod.ts";
import { noResult } from "./cli_driver.ts";
import { jsonIn } from "./json_output.ts";
import { runProgram } from "./run_program.ts";

/** Features that bring in tools or commands from outside Codex's sandbox. */
export const NO_ADD_ONS = ["--disable", "apps", "--disable", "plugins", "--disable", "hooks"];

/** Flags that turn off each MCP server. Their tools can write, and no one flag covers them all. */
export async function withoutMcpServers(
  options: { cwd: string; signal: AbortSignal },
): Promise<string[]> {
  if (!settingsMention("mcp_servers")) return [];
  const run = await runProgram(["codex", "mcp", "list", "--json", ...NO_ADD_ONS], options);
  const servers = jsonIn(run.stdout, z.array(z.object({ name: z.string() })));
  if (!servers) throw noResult(run);
  const entries = servers.map(({ name }) => `${JSON.stringify(name)}={enabled=false}`);
  return ["-c", `mcp_servers={${entries.join(",")}}`];
}

/** Whether Codex is signed in. Its own answer leaves out a key variable and other providers. */
export async function isSignedIn(signal: AbortSignal): Promise<boolean | undefined> {
  if (Deno.env.get("CODEX_API_KEY")) return true;
  const { code } = await runProgram(["codex", "login", "status"], { cwd: "/", signal });
  if (code === 0) return true;
  return settingsMention("model_provider") ? undefined : false;
}

function settingsMention(key: string): boolean {
  return [Deno.env.get("CODEX_HOME") || join(homedir(), ".codex"), "/etc/codex"]
    .map((folder) => join(folder, "config.toml"))
    .some((path) => exists(path) && Deno.readTextFileSync(path).includes(key));
}
