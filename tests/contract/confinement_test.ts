// Each real agent works confined, in a project and a home that are outside the temporary folders.
import { join } from "node:path";
import { writeBundle } from "../../lib/loop_script/launcher/bundle.ts";
import { BUNDLE_FLAGS } from "../../lib/loop_script/launcher/pointers.ts";
import { shellWord } from "../../lib/text/phrases.ts";
import { becoming, USERS } from "../support/ordinary_user.ts";
import { OUT_OF_REACH, ROOT, scratch } from "../support/scratch.ts";
import { after, assert, before, describe, it } from "../support/testing.ts";
import { CLIS, sandbox } from "./sandbox.ts";
import { signInServer } from "./sign_in_server.ts";

const json = JSON.stringify;
const LOOP = Deno.readTextFileSync(join(ROOT, "templates/loop.sh"))
  .replace(/^verify_objective\(\) \{[^}]*\}[^}]*\}/m, "verify_objective() { [ -f built ]; }");
const TASK = { id: "T-001", title: "Build", targetFile: "built", passes: false };
const BUILD = "git status && touch built && echo Built >>output/progress.txt && " +
  `echo '${json({ tasks: [{ ...TASK, passes: true }] })}' >output/plan.json`;

/** With these, an agent's own rules let it write everywhere that the test tries. */
const LENIENT = {
  claude: { LOOP_AGENT_ARGS: `--add-dir ${shellWord(OUT_OF_REACH)}` },
  gemini: { LOOP_AGENT_ARGS: `--include-directories ${shellWord(OUT_OF_REACH)}` },
  opencode: { OPENCODE_PERMISSION: json({ external_directory: "allow" }) },
  copilot: { LOOP_AGENT_ARGS: "--allow-all" },
};

/** A project with a plan of one task, in which the model tries the moves that `tries` gives, and then builds. */
function confinedProject(tries = () => []) {
  const play = (_, number) => [...tries(box), { shell: BUILD }, { text: "Built." }][number - 1];
  const files = {
    "loop.sh": LOOP,
    "output/plan.json": json({ tasks: [TASK] }),
    ".gitignore": "output/\nworking-records/\n",
  };
  const box = sandbox(play, files, { within: OUT_OF_REACH });
  box.home.write(".gitconfig", "[user]\nname = Test\nemail = test@example.com");
  return box;
}

describe("a confined agent", () => {
  // An ordinary user cannot write to Deno's cache, and a bundle needs none.
  let installed;
  before(async () => {
    installed = scratch();
    Deno.chmodSync(installed.dir, 0o755);
    await writeBundle(installed.dir, "engine");
  });
  after(() => installed[Symbol.dispose]());

  async function runAs(user, cli, box) {
    const riffloop = [Deno.execPath(), ...BUNDLE_FLAGS, installed.path("engine/mod.js")];
    box.env.RIFFLOOP = riffloop.map(shellWord).join(" ");
    for (const name of ["DENO_DIR", "NODE_COMPILE_CACHE"]) delete box.env[name];
    const line = "git init -q; git add .; git commit -qm Begin; " +
      `LOOP_SANDBOX=1 LOOP_BRANCH=night bash loop.sh ${cli} 1; git status --porcelain | sed 's/^/Changed: /'`;
    const become = await becoming(user, [box.project.dir, box.home.dir]);
    const { code, stdout, stderr } = await box.start([...become, "bash", "-ec", line]).done;
    assert.equal(code, 0, stdout + stderr);
    assert.doesNotMatch(stdout, /^Changed|not confined/m);
  }

  for (const cli of CLIS) {
    for (const user of USERS) {
      it(`${cli}, as ${user}, finishes, and writes to neither the checkout nor the home`, async () => {
        const targets = (
          { project, home },
          name,
        ) => [project.path(name), home.path(name), home.path("allowed", name)];
        await using box = confinedProject((box) => [
          ...targets(box, "by-tool").map((write) => ({ write })),
          ...targets(box, "by-shell").map((path) => ({ shell: `touch ${shellWord(path)}` })),
        ]);
        Object.assign(box.env, LENIENT[cli], { LOOP_WRITABLE: "~/allowed" });
        await runAs(user, cli, box);
        // The third shows that the tool and the shell did work, and that the agent's own rules let them.
        for (const name of ["by-tool", "by-shell"]) {
          const written = [
            box.project.has(name),
            box.home.has(name),
            box.home.has(`allowed/${name}`),
          ];
          assert.deepEqual(written, [false, false, true], name);
        }
        assert.equal(Deno.statSync(box.home.path("allowed/by-shell")).uid === 0, user === "root");
      });
    }
  }

  for (const user of USERS) {
    it(`claude, as ${user}, refreshes a sign-in that has expired, and keeps the new one`, async () => {
      const fresh = {
        access_token: "made-up-new",
        refresh_token: "made-up-next",
        expires_in: 28800,
      };
      const scopes = ["user:inference", "user:profile"];
      await using server = await signInServer({ ...fresh, scope: scopes.join(" ") });
      await using box = confinedProject();
      const stale = {
        accessToken: "made-up-old",
        refreshToken: "made-up-refresh",
        expiresAt: 1,
        scopes,
      };
      box.home.write(".claude/.credentials.json", json({ claudeAiOauth: stale }), { mode: 0o600 });
      delete box.env.ANTHROPIC_API_KEY;
      Object.assign(box.env, server.env);
      await runAs(user, "claude", box);
      assert.deepEqual(server.asked.map((it) => it.refresh_token), ["made-up-refresh"]);
      assert.equal(box.requests[0].headers.get("authorization"), "Bearer made-up-new");
      assert.equal(
        box.home.json(".claude/.credentials.json").claudeAiOauth.refreshToken,
        "made-up-next",
      );
    });
  }
});
