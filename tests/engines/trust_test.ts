// What each adapter reads in a person's settings, and passes on to its program in a worktree.
import { BUILT_INS } from "../../lib/engines/built_ins.ts";
import { run } from "../support/run.ts";
import { assert, describe, it } from "../support/testing.ts";
import { machine } from "./stand_ins.ts";

const json = JSON.stringify;
/** Keeps the files that are removed after a call. */
const PROGRAM = `cp "$GEMINI_CLI_TRUSTED_FOLDERS_PATH" "$HOME/given"
  while shift; do [ "$1" != --mcp-config ] || cp "$2" "$HOME/given"; [ $# -gt 1 ] || break; done`;
const REPOSITORY = "git init -q; git -c user.name=a -c user.email=a@b commit -q --allow-empty -m a";

/**
 * How `cli` is started in state/tree/app, which stands in for `checkout`. In `files` and `env`, and in
 * the result, ROOT is the folder that holds those and home/.
 */
async function started(cli, files, { checkout = "project/app", env = {} } = {}) {
  using box = machine({ [cli]: PROGRAM }, { files: { "state/tree/app/a": "" } });
  const rooted = (value) => JSON.parse(json(value).replaceAll("ROOT", box.dir));
  const linked = "git worktree add -q ../linked; mkdir app ../linked/app; ln -s project ../alias";
  await run(["sh", "-ec", `${REPOSITORY}; ${linked}`], { cwd: box.project });
  for (const [name, text] of Object.entries(rooted(files))) box.write(name, text);
  const { message } = await BUILT_INS.get(cli).work({
    ...{ prompt: "Work", scratch: ".", ignoredFolders: [], args: [], onActivity() {} },
    cwd: box.path("state/tree/app"),
    checkout: checkout && box.path(checkout),
    baseEnv: { PATH: box.path("bin"), HOME: box.path("home"), ...rooted(env) },
  }).catch((error) => error);
  const given = box.has("home/given") ? box.json("home/given") : undefined;
  return JSON.parse(json({ ...box.calls()[0], given, message }).replaceAll(box.dir, "ROOT"));
}

describe("claude in a worktree", () => {
  const flags = ({ args }) => args.filter((arg) => /Tools=/.test(arg));
  const permissions = { allow: ["WebFetch"], deny: ["Read(/a b)"], additionalDirectories: ["/x"] };

  it("gets a trusted project's grants, and its own servers in a file", async () => {
    const mcpServers = { db: { command: "db", env: { TOKEN: "made-up" } } };
    const saved = { hasTrustDialogAccepted: true, mcpServers, disabledMcpjsonServers: ["off"] };
    const call = await started("claude", {
      "other/.claude.json": json({ projects: { "ROOT/project": saved } }),
      "project/app/.claude/settings.json": json({ permissions }),
    }, { env: { CLAUDE_CONFIG_DIR: "ROOT/other" } });
    assert.deepEqual([flags(call), call.given], [["--allowedTools=WebFetch"], { mcpServers }]);
    assert.deepEqual(JSON.parse(call.args[call.args.indexOf("--settings") + 1]), {
      permissions: { additionalDirectories: ["/x"] },
      deniedMcpServers: [],
      disabledMcpjsonServers: ["off"],
    });
  });

  it("gets the main worktree's local rules, if the checkout is a linked one", async () => {
    const files = { "project/.claude/settings.local.json": json({ permissions }) };
    assert.deepEqual(flags(await started("claude", files, { checkout: "linked/app" })), [
      "--allowedTools=WebFetch",
      "--disallowedTools=Read(/a b)",
    ]);
  });
});

describe("codex in a worktree", () => {
  const overrides = async (config, options) =>
    (await started("codex", { "home/.codex/config.toml": config }, options)).args
      .filter((arg) => /^(projects|hooks)/.test(arg));
  const CONFIG = `[projects]
    'ROOT/alias' = { trust_level = "trusted" }
    "ROOT/project-2".trust_level = "trusted"
    # "ROOT/project/app".trust_level = "trusted"`;
  const TRUSTED = ['projects={"ROOT/state/tree"={"trust_level"="trusted"}}'];

  it("gets the decisions about this project alone, however they are written", async () => {
    assert.deepEqual(await overrides(CONFIG), TRUSTED);
  });

  it("goes by the main worktree, unless a linked checkout has a decision of its own", async () => {
    const options = { checkout: "linked/app" };
    assert.deepEqual(await overrides(CONFIG, options), TRUSTED);
    const [own] = await overrides(`${CONFIG}\n"ROOT/linked".trust_level = "untrusted"`, options);
    assert.equal(own, TRUSTED[0].replace('"trusted"', '"untrusted"'));
  });

  it("gets none from a broken file, or in a checkout", async () => {
    assert.deepEqual(await overrides(`${CONFIG}\n[`), []);
    assert.deepEqual(await overrides(CONFIG, { checkout: null }), []);
  });
});

describe("gemini in a worktree", () => {
  const level = async (text) =>
    (await started("gemini", { "home/.gemini/trustedFolders.json": text }))
      .given?.["ROOT/state/tree/app"];

  it("goes by the nearest decision above the checkout", async () => {
    const parent = `{ "ROOT/project/other": "TRUST_PARENT" /* mine */, "ROOT": "DO_NOT_TRUST" }`;
    assert.equal(await level(parent), "TRUST_FOLDER");
    const refused = json({ ROOT: "TRUST_FOLDER", "ROOT/project": "DO_NOT_TRUST" });
    assert.equal(await level(refused), "DO_NOT_TRUST");
    assert.equal(await level(json({ "ROOT/proj": "TRUST_FOLDER" })), "DO_NOT_TRUST");
  });

  it("is left to read a broken list itself", async () => {
    assert.equal(await level("{"), undefined);
  });
});

describe("copilot in a worktree", () => {
  const trusting = (folder, options) =>
    started("copilot", {
      "home/.copilot/config.json": `// Managed.\n${json({ trustedFolders: [folder] })}`,
    }, options);
  const variables = ({ env }) => Object.keys(env).filter((name) => name.includes("COPILOT"));

  it("trusts it if it trusts the checkout's main worktree", async () => {
    const call = await trusting("ROOT/project", { checkout: "linked/app" });
    assert.deepEqual(variables(call), ["COPILOT_ALLOW_ALL"]);
  });

  it("loads only the hooks if it trusts only a subfolder", async () => {
    const call = await trusting("ROOT/project/app");
    assert.deepEqual(variables(call), ["GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS"]);
  });

  it("is not started if it would trust the worktree and not the checkout", async () => {
    const { args, message } = await trusting("ROOT/state");
    assert.equal(args, undefined);
    assert.match(message, /it trusts ROOT\/state, where the worktree is, but not ROOT\/project/);
  });
});

describe("pi in a worktree", () => {
  const flags = async (trust, settings = {}) =>
    (await started("pi", {
      "home/pi/trust.json": json(trust),
      "home/pi/settings.json": json(settings),
    }, { env: { PI_CODING_AGENT_DIR: "~/pi" } })).args.filter((arg) => /approve/.test(arg));

  it("goes by the nearest decision, or else by its default", async () => {
    assert.deepEqual(await flags({ "ROOT/project": true, "ROOT/project/app": null }), [
      "--approve",
    ]);
    const always = { defaultProjectTrust: "always" };
    assert.deepEqual(await flags({ "ROOT/project": false }, always), ["--no-approve"]);
    assert.deepEqual(await flags({}, always), []);
  });
});
