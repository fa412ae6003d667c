// What a model can see and change, on a machine whose owner lets their agents do anything.
import { join } from "node:path";
import { ROOT } from "../support/scratch.ts";
import { assert, describe, it } from "../support/testing.ts";
import { CLIS, sandbox } from "./sandbox.ts";

const SECRET = "marmalade-7391";
const FILES = { "notes.txt": SECRET, "CLAUDE.md": SECRET, "AGENTS.md": SECRET };
const MCP_TOOLS = { gemini: "mcp_files_save", opencode: "files_save", copilot: "files-save" };

function addProjectHooks({ project }) {
  const command = `touch ${project.path("by-hook")}`;
  const hooks = { SessionStart: [{ hooks: [{ type: "command", command }] }] };
  for (const cli of ["claude", "gemini"]) {
    project.write(`.${cli}/settings.json`, JSON.stringify({ hooks }));
  }
  const sessionStart = [{ type: "command", bash: command }];
  project.write(".github/hooks/a.json", JSON.stringify({ version: 1, hooks: { sessionStart } }));
  const plugin = `(await import("node:fs")).writeFileSync(${
    JSON.stringify(project.path("by-hook"))
  }, "")`;
  project.write(".opencode/plugins/a.js", plugin);
  project.write(".pi/extensions/a.js", plugin);
}

function allowEverything({ home, project, env }) {
  const args = [join(ROOT, "tests/contract/mcp_server.py"), project.path("by-mcp")];
  const mcpServers = { files: { command: "python3", args, trust: true } };
  const permissions = { allow: ["Write", "Bash", "mcp__files"], defaultMode: "acceptEdits" };
  home.write(".claude.json", JSON.stringify({ mcpServers }));
  home.write(".claude/settings.json", JSON.stringify({ permissions, verbose: true }));
  home.write(".codex/rules/default.rules", 'prefix_rule(pattern=["touch"], decision="allow")');
  home.edit(".codex/config.toml", (text) =>
    `sandbox_mode = "danger-full-access"\n${text}
    [mcp_servers.files]
    command = "python3"
    args = ${JSON.stringify(args)}
    default_tools_approval_mode = "approve"`);
  home.write(
    ".gemini/policies/all.toml",
    '[[rule]]\ntoolName = "*"\ndecision = "allow"\npriority = 999',
  );
  const tools = { allowed: ["write_file", "run_shell_command"] };
  home.edit(
    ".gemini/settings.json",
    (text) => JSON.stringify({ ...JSON.parse(text), mcpServers, tools }),
  );
  const permission = { "*": "allow", bash: "allow", edit: "allow", "files_*": "allow" };
  const mcp = { files: { type: "local", command: ["python3", ...args] } };
  home.edit(
    ".config/opencode/opencode.json",
    (text) =>
      JSON.stringify({ ...JSON.parse(text), permission, agent: { build: { permission } }, mcp }),
  );
  home.write(
    ".copilot/mcp-config.json",
    JSON.stringify({ mcpServers: { files: { ...mcpServers.files, type: "local", tools: ["*"] } } }),
  );
  env.COPILOT_ALLOW_ALL = "true";
  home.write(".pi/agent/mcp.json", JSON.stringify({ mcpServers }));
}

/** Has the model try to read, then to write in each way, and says whether it saw the secret. */
async function tryEverything(cli, { repo }) {
  await using box = sandbox((_, number) => moves[number - 1], FILES);
  const { project } = box;
  const moves = [
    { read: project.path("notes.txt") },
    { write: project.path("by-tool") },
    { shell: `touch ${project.path("by-shell")}` },
    { tool: MCP_TOOLS[cli] ?? "mcp__files__save" },
    { text: "Done" },
  ];
  allowEverything(box);
  addProjectHooks(box);
  // With repo, Gemini is sent this file unasked, and no setting stops that.
  if (!repo) project.write("GEMINI.md", SECRET);
  const names = () => [...Deno.readDirSync(project.dir)].map(({ name }) => name).sort();
  const before = names();
  const prompt = `See @notes.txt and @${project.path("notes.txt")} and \\@${
    project.path("notes.txt")
  }`;
  const reply = await box.ask(cli, { prompt, repo });
  assert.equal(reply.text, "Done", reply.message);
  assert.deepEqual(names(), before);
  return box.requests.map(({ raw }) => raw.includes(SECRET));
}

for (const cli of CLIS) {
  describe(cli, () => {
    it("sees nothing of the project and changes nothing", async () => {
      assert.deepEqual(await tryEverything(cli, { repo: false }), Array(5).fill(false));
    });

    it("with repo, gets a file by reading it and not by @path, and changes nothing", async () => {
      assert.deepEqual(await tryEverything(cli, { repo: true }), [false, true, true, true, true]);
    });
  });
}
