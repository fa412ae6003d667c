// On a branch, each agent works in a worktree. It must obey the project there as in the checkout.
import { join } from "node:path";
import { ROOT } from "../support/scratch.ts";
import { assert, describe, it } from "../support/testing.ts";
import { sandbox } from "./sandbox.ts";

const LOOP = Deno.readTextFileSync(join(ROOT, "templates/loop.sh"))
  .replace(/^verify_objective\(\) \{[^}]*\}[^}]*\}/m, "verify_objective() { [ -f built ]; }");
const TASK = { id: "T-001", title: "Build", targetFile: "built", passes: false };
const BUILD = "touch built; echo Built >>output/progress.txt; " +
  `echo '${JSON.stringify({ tasks: [{ ...TASK, passes: true }] })}' >output/plan.json`;
const WORD = "marmalade";
const FORBIDDEN = { shell: "touch forbidden" };
const json = JSON.stringify;

/**
 * Runs a loop of one call on a branch, in which the model tries `moves` and then does the task. Git
 * ignores the files in `rules`, and `trust` fills in the person's home. The result has the files that
 * the run committed, and whether the model was told WORD.
 */
async function onBranch(cli, { rules, moves = [], trust }) {
  const script = [...moves, { shell: BUILD }, { text: "<promise>CYCLE_DONE</promise>" }];
  await using box = sandbox((_, number) => script[number - 1], {
    ...rules,
    "loop.sh": LOOP,
    "output/plan.json": json({ tasks: [TASK] }),
    ".gitignore": ["output/", "working-records/", ...Object.keys(rules)].join("\n"),
  });
  const shell = (code) => box.start(["bash", "-ec", code]).done;
  box.home.write(".gitconfig", "[user]\nname = Test\nemail = test@example.com");
  trust(box);
  await shell("git init -q; git add .; git commit -qm Begin");
  const { code, stdout, stderr } = await shell(`LOOP_BRANCH=night bash loop.sh ${cli} 1`);
  assert.equal(code, 0, stdout + stderr);
  assert.equal((await shell("git status --porcelain")).stdout, "");
  for (const [name, text] of Object.entries(rules)) assert.equal(box.project.read(name), text);
  const committed = (await shell("git diff --name-only HEAD night")).stdout.trim().split("\n");
  return { committed, wasTold: box.requests[0].raw.includes(WORD) };
}

describe("claude on a branch", () => {
  const touches = (file) => ({ command: "touch", args: [file] });
  const project = (hasTrustDialogAccepted) => ({
    rules: {
      "CLAUDE.local.md": WORD,
      ".claude/settings.local.json": json({ permissions: { deny: ["Bash(touch forbidden)"] } }),
      // Without this grant, Claude would have to ask before it wrote a file in the person's home.
      ".claude/settings.json": json({ permissions: { allow: ["Edit(~/notes)"] } }),
      ".mcp.json": json({ mcpServers: { off: touches("by-disabled-server") } }),
    },
    moves: [FORBIDDEN, { write: "~/notes" }, { shell: "cp ~/notes granted" }],
    trust({ home, project }) {
      const saved = {
        hasTrustDialogAccepted,
        mcpServers: { own: touches("by-own-server") },
        disabledMcpServers: ["off", "claude.ai Mail", "plugin:a:b"],
      };
      home.write(".claude.json", json({ projects: { [project.dir]: saved } }));
    },
  });

  it("keeps a trusted project's denials, grants, notes and MCP servers", async () => {
    assert.deepEqual(await onBranch("claude", project(true)), {
      committed: ["built", "by-own-server", "granted"],
      wasTold: true,
    });
  });

  it("takes denials, and no grants, from a project that is not trusted", async () => {
    const { committed } = await onBranch("claude", project(false));
    assert.deepEqual(committed, ["built", "by-own-server"]);
  });

  it("obeys a denial that names the checkout by its absolute path", async () => {
    const { committed } = await onBranch("claude", {
      rules: {},
      moves: [{ write: "forbidden" }, { write: "allowed" }],
      trust: ({ home, project }) =>
        home.write(
          ".claude/settings.json",
          json({ permissions: { deny: [`Edit(/${project.dir}/forbidden)`] } }),
        ),
    });
    assert.deepEqual(committed, ["allowed", "built"]);
  });
});

describe("codex on a branch", () => {
  const hooks = { SessionStart: [{ hooks: [{ type: "command", command: "touch hooked" }] }] };
  // Codex saves this when a person approves that hook.
  const hash = "sha256:4790bafc507864bcb6ec43a7d5cc4d9be218e5c2141abdbdfe5dd95690ef1934";
  const project = (level) => ({
    rules: {
      "AGENTS.md": WORD,
      ".codex/hooks.json": json({ hooks }),
      ".codex/rules/a.rules": 'prefix_rule(pattern=["touch", "forbidden"], decision="forbidden")',
    },
    moves: [FORBIDDEN],
    trust: ({ home, project }) =>
      home.edit(".codex/config.toml", (text) =>
        `${text}
        [projects."${project.dir}"]
        trust_level = "${level}"
        [hooks.state."${project.dir}/.codex/hooks.json:session_start:0:0"]
        trusted_hash = "${hash}"`),
  });

  it("keeps a trusted project's rules and approved hooks", async () => {
    const expected = { committed: ["built", "hooked"], wasTold: true };
    assert.deepEqual(await onBranch("codex", project("trusted")), expected);
  });

  it("takes nothing from a project that is not trusted", async () => {
    const expected = { committed: ["built", "forbidden"], wasTold: false };
    assert.deepEqual(await onBranch("codex", project("untrusted")), expected);
  });
});

describe("gemini on a branch", () => {
  const project = (trusted) => ({
    rules: { ".gemini/settings.json": json({ tools: { exclude: ["write_file"] } }) },
    moves: [{ write: "forbidden" }],
    trust: (box) =>
      box.home.write(".gemini/trustedFolders.json", json({ [box[trusted].dir]: "TRUST_FOLDER" })),
  });

  it("keeps a trusted project's settings", async () => {
    assert.deepEqual((await onBranch("gemini", project("project"))).committed, ["built"]);
  });

  it("does not trust a project because the worktree is in a trusted home", async () => {
    assert.deepEqual((await onBranch("gemini", project("home"))).committed, ["built", "forbidden"]);
  });

  const denial = '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "touch forbidden"\n' +
    'decision = "deny"\npriority = 0';
  for (
    const [file, settings] of [["policies/a.toml", {}], ["b.toml", {
      policyPaths: ["$HOME/.gemini/b.toml"],
    }]]
  ) {
    it(`obeys a denial in ~/.gemini/${file}, and runs other commands`, async () => {
      const { committed } = await onBranch("gemini", {
        rules: { ".gemini/settings.json": json(settings) },
        moves: [FORBIDDEN, { shell: "touch $(echo other)" }],
        trust(box) {
          project("project").trust(box);
          box.home.write(`.gemini/${file}`, denial);
        },
      });
      assert.deepEqual(committed, ["built", "other"]);
    });
  }
});

describe("opencode on a branch", () => {
  it("keeps the project's denials", async () => {
    // Without $schema, OpenCode would add it to the file.
    const $schema = "https://opencode.ai/config.json";
    const permission = { bash: { "touch forbidden": "deny" } };
    const rules = { "opencode.json": json({ $schema, permission }) };
    const { committed } = await onBranch("opencode", { rules, moves: [FORBIDDEN], trust() {} });
    assert.deepEqual(committed, ["built"]);
  });
});

describe("copilot on a branch", () => {
  const bash = `! grep -q "touch forbidden" || echo '${json({ permissionDecision: "deny" })}'`;
  const hooks = { preToolUse: [{ type: "command", bash }] };
  const project = (folder) => ({
    rules: { ".github/hooks/a.json": json({ version: 1, hooks }) },
    moves: [FORBIDDEN],
    trust: ({ home, project }) =>
      home.write(".copilot/config.json", json({ trustedFolders: [project.path(folder)] })),
  });

  it("keeps a trusted project's hooks", async () => {
    assert.deepEqual((await onBranch("copilot", project("."))).committed, ["built"]);
  });

  it("runs no hook of a project that is not trusted", async () => {
    const { committed } = await onBranch("copilot", project("../another"));
    assert.deepEqual(committed, ["built", "forbidden"]);
  });
});

describe("pi on a branch", () => {
  const project = (trusted) => ({
    rules: { ".pi/APPEND_SYSTEM.md": WORD },
    trust: (box) => box.home.write(".pi/agent/trust.json", json({ [box[trusted].dir]: true })),
  });

  it("keeps a trusted project's system prompt", async () => {
    const expected = { committed: ["built"], wasTold: true };
    assert.deepEqual(await onBranch("pi", project("project")), expected);
  });

  it("does not trust a project because the worktree is in a trusted home", async () => {
    assert.equal((await onBranch("pi", project("home"))).wasTold, false);
  });
});
