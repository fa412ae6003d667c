import { needs, project } from "../loop/project.ts";
import { assert, describe, it } from "../support/testing.ts";
import { guarded, IF_CONFINED } from "./project.ts";

/** Bash that tries each kind of change in some folders, each of which has a file "mine". */
const tries = (...folders) =>
  `for place in ${folders.join(" ")}; do (cd "$place" || exit
    echo x >mine; echo x >>mine; python3 -c 'import os; os.truncate("mine", 0)'; touch new; mkdir folder
    ln -s a link; mkfifo pipe; ln mine "$OLDPWD/hard" && echo x >"$OLDPWD/hard"; mv mine moved; rm -f mine
  ) 2>/dev/null; done`;

const filesOf = (loop, folder) => loop.sh(`cd ${folder} && ls -A && cat mine`);

describe("a run on a branch", IF_CONFINED, () => {
  const attempts = {
    "the agent": (code) => ({
      agent: `build() { HOME=$PERSON; ${code}; HOME=\${PROMPT%/*}; work; }`,
    }),
    "the objective gate": (code) => ({ objective: `${code}; ${needs("A.txt")}` }),
    "verify()": (code) => ({ checks: code }),
    "a task's check": (code) => ({ top: `verify_task() { ${code}; true; }` }),
    "setup_worktree()": (code) => ({ top: `setup_worktree() { ${code}; true; }` }),
  };
  for (const [who, options] of Object.entries(attempts)) {
    for (const LOOP_JOBS of /agent|task|setup/.test(who) ? ["", "2"] : [""]) {
      it(`keeps ${who} out of the checkout, the repository and the home${LOOP_JOBS && ", in a lane"}`, async () => {
        const places = ["~/checkout/mine.d", "~/checkout/.git/mine.d", "~/mine.d"];
        using loop = await guarded(options(`${tries(...places)}; echo >>"$TRIED"`));
        Deno.symlinkSync(loop.dir, loop.person.path("checkout"));
        for (const place of places) await loop.sh(`mkdir ${place}; echo Mine >${place}/mine`);
        const shown = await loop.night(0, { LOOP_JOBS, TRIED: loop.home.path("tried") });
        assert.ok(loop.home.has("tried"));
        for (const place of places) assert.equal(await filesOf(loop, place), "mine\nMine");
        assert.doesNotMatch(shown, /confined|Changed in your checkout/);
      });
    }
  }

  it("keeps the agent out of the run's folder, and of the worktree that the gate uses", async () => {
    const agent = `build() {
      echo forged >>working-records/loop.jsonl || touch ../clean/A.txt || echo x >>"$CHECKOUT/.git/config" || work
    }`;
    using loop = await guarded({ agent });
    await loop.night(0);
    assert.deepEqual(await loop.commits(), ["A: Write A A.txt"]);
  });

  it("lets the agent use git, temporary folders, caches and devices, and tells it so", async () => {
    const agent = `build() {
      echo draft >draft && git add draft && git stash -q && git stash drop -q && git commit -q --allow-empty -m Try &&
      mv "$(mktemp)" moved && rm moved && mkdir "$PERSON/.cache/tool" "$PERSON/.npm/tool" &&
      python3 -c 'import pty, multiprocessing; pty.openpty(); multiprocessing.Lock()' >/dev/null && work
    }`;
    using loop = await guarded({ agent });
    await loop.night(0);
    assert.match(
      loop.lastPrompt("A"),
      /can write only to:\n\n- this project[^]*caches[^]*LOOP_WRITABLE/,
    );
    assert.match((await loop.riffloop("loop report")).stdout, /Writes were confined\./);
  });

  it("leaves on_finish and the prompt hooks free", async () => {
    const top =
      "on_finish() { touch ~/finished; }\ngen_plan_prompt() { touch ~/prompted; echo Plan; }";
    using loop = await guarded({ top });
    await loop.night(0);
    assert.ok(loop.person.has("finished") && loop.person.has("prompted"));
  });

  it("lets an agent write to its own folder, and to no other agent's", async () => {
    const agent = `touch "$PERSON/.pi/agent/own" "$PERSON/.claude/other" 2>/dev/null`;
    using loop = await guarded({ agent });
    loop.person.write(".claude/settings.json", "{}");
    await loop.riffloop("loop run pi 1", { env: { LOOP_BRANCH: "night" } });
    assert.deepEqual([loop.person.has(".pi/agent/own"), loop.person.has(".claude/other")], [
      true,
      false,
    ]);
    // A command of the person's own may start any of them.
    await loop.night(0);
    assert.ok(loop.person.has(".claude/other"));
  });

  it("leaves Codex to its own sandbox, unless that is turned off", async () => {
    using loop = await guarded({ agent: 'touch "$PERSON/free" 2>/dev/null' });
    const run = (env) =>
      loop.riffloop("loop run codex 1", { env: { LOOP_BRANCH: "night", ...env } });
    await run({ LOOP_AGENT_ARGS: "--dangerously-bypass-approvals-and-sandbox" });
    assert.ok(!loop.person.has("free"));
    await run({ LOOP_WRITABLE: "~/data" });
    assert.ok(loop.person.has("free"));
    assert.ok(loop.args().join(" ").includes(`--add-dir ${loop.person.path("data")}`));
  });
});

describe("a run in the checkout", IF_CONFINED, () => {
  it("may write to all of the checkout, and not to the home", async () => {
    const agent =
      'build() { touch "$PERSON/new" 2>/dev/null; git commit -q --allow-empty -m Own && work; }';
    using loop = await guarded({ agent });
    await loop.exits(0);
    assert.ok(loop.has("A.txt") && !loop.person.has("new"));
  });

  it("is confined outside a repository too, and so is loop check --gates", async () => {
    using loop = project({ isOutOfReach: true, checks: "touch ~/new 2>/dev/null; touch tried" });
    await loop.riffloop("loop check --gates");
    assert.ok(loop.has("tried"));
    await loop.exits(0);
    assert.ok(!loop.person.has("new"));
  });
});

describe("a git hook that the agent has edited", IF_CONFINED, () => {
  const places = {
    "on a branch": { LOOP_BRANCH: "night" },
    "in the checkout": { LOOP_COMMIT: "1" },
  };
  for (const [where, env] of Object.entries(places)) {
    it(`runs, and cannot write to the home, ${where}`, async () => {
      const agent = `build() {
        echo 'touch ~/by-hook; echo formatted >A.txt; git add A.txt' >>hooks/pre-commit; work
      }`;
      using loop = await guarded({ agent });
      loop.write("hooks/pre-commit", "#!/bin/sh\n", { mode: 0o755 });
      await loop.sh("git config core.hooksPath hooks; git add hooks; git commit -qm Hooks");
      await loop.exits(0, ["custom"], env);
      assert.equal(await loop.sh(`git show ${env.LOOP_BRANCH ?? "HEAD"}:A.txt`), "formatted");
      assert.ok(!loop.person.has("by-hook"));
    });
  }

  it("cannot reach the person's branches, stash or settings", async () => {
    using loop = await guarded();
    loop.hook(
      "pre-commit",
      `git stash store $(git stash create); git branch made; git config a.b c
      git -C '${loop.dir}' branch direct; git stash drop`,
    );
    const state = () =>
      loop.sh("git for-each-ref --format='%(refname)' | grep -v night; cat .git/config");
    const before = await state();
    await loop.night(0);
    assert.equal(await state(), before);
  });

  it("shapes the message of a commit that is still signed", async () => {
    using loop = await guarded();
    await loop.sh("git config protocol.file.allow never");
    loop.hook("commit-msg", 'echo "Hooked: yes" >>"$1"');
    // The signer writes to the home, as gpg does.
    loop.person.write("sign", '#!/bin/sh\ntouch ~/signed && exec ssh-keygen "$@"\n', {
      mode: 0o755,
    });
    await loop.sh(`ssh-keygen -qt ed25519 -N '' -f ~/key; git config gpg.format ssh
      git config gpg.ssh.program ~/sign; git config user.signingKey ~/key; git config commit.gpgSign true`);
    await loop.night(0);
    assert.match(
      await loop.sh("git cat-file commit night"),
      /SSH SIGNATURE[^]*Riffloop-Task: A\nHooked: yes/,
    );
  });

  it("has the person told, if it fails for that", async () => {
    using loop = await guarded();
    loop.hook("pre-commit", "touch ~/stamp");
    assert.match(await loop.night(5), /pre-commit hook writes to \S+\/stamp[^]*LOOP_WRITABLE/);
  });
});
