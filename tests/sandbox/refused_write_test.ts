import { refusedWriteIn } from "../../lib/loop/workspace/sandbox/refused_write.ts";
import { needs } from "../loop/project.ts";
import { scratch } from "../support/scratch.ts";
import { assert, describe, it } from "../support/testing.ts";
import { guarded, IF_CONFINED } from "./project.ts";

const WRITES = "mkdir -p ~/data && touch ~/data/db || return";

describe("a write that is refused before the first call", IF_CONFINED, () => {
  const cases = {
    "the install": [{ top: `setup_worktree() { ${WRITES}; }` }, "night", /the install writes to/],
    "the baseline": [{ objective: WRITES }, "night", /the check writes to/],
    "the baseline in a checkout": [{ objective: WRITES }, "", /the check writes to/],
  };
  for (const [who, [options, LOOP_BRANCH, words]] of Object.entries(cases)) {
    it(`stops the run at ${who}, and the advice then lets it finish`, async () => {
      using loop = await guarded(options);
      const shown = await loop.exits(2, ["custom"], { LOOP_BRANCH });
      assert.match(shown, words);
      assert.ok(shown.includes(loop.person.path("data")) && shown.includes("LOOP_WRITABLE"), shown);
      assert.equal(loop.phases(), "");
      await loop.exits(0, ["custom"], { LOOP_BRANCH, LOOP_WRITABLE: "~/data" });
      assert.ok(loop.prompt(1).includes(`- \`${loop.person.path("data")}\``));
    });
  }

  it("does not stop a run whose check passes all the same", async () => {
    using loop = await guarded({ objective: "touch ~/optional; true" });
    assert.doesNotMatch(await loop.night(0), /LOOP_WRITABLE/);
  });
});

describe("a write that is refused later", IF_CONFINED, () => {
  it("is named to the planner and to the person", async () => {
    using loop = await guarded({ objective: `${needs("A.txt")}; touch ~/late` });
    const shown = await loop.night(4, {}, ["custom", "3"]);
    assert.match(
      loop.prompt(3),
      /It was refused a write to \S+\/late, which is outside the sandbox/,
    );
    assert.match(shown, /A check writes to \S+\/late[^]*LOOP_WRITABLE/);
  });

  it("is pointed to when the run stalls, if no program names it", async () => {
    using loop = await guarded({ objective: "touch ~/late 2>/dev/null" });
    assert.match(await loop.night(5), /it may write outside the project/);
  });

  it("is named if the agent's own program fails for it", async () => {
    using loop = await guarded({ agent: 'mkdir "$PERSON/.my-agent" || exit' });
    assert.match(
      await loop.night(4, {}, ["custom", "1"]),
      /custom failed, as it writes to \S+\/\.my-agent/,
    );
  });
});

describe("LOOP_WRITABLE", IF_CONFINED, () => {
  const objective = 'touch ~/a/x "$HOME/b c/x" && echo x >>~/log.txt';
  const forms = {
    "a list with colons, blanks and a slash at the end":
      'LOOP_WRITABLE="~/a/: $HOME/b c::~/log.txt"',
    "an array": 'LOOP_WRITABLE=(~/a "$HOME/b c" ~/log.txt)',
  };
  for (const [form, top] of Object.entries(forms)) {
    it(`may be ${form}`, async () => {
      using loop = await guarded({ top, objective });
      loop.person.write("log.txt", "");
      await loop.scriptExits(0, ["custom"], { LOOP_BRANCH: "night" });
    });
  }

  it("follows a link, and takes a relative path from the checkout", async () => {
    const top = 'setup_worktree() { ln -s "$LOOP_CHECKOUT/data" data; }';
    using loop = await guarded({
      top,
      objective: "touch data/x",
      files: { ".gitignore": "output/\ndata\n" },
    });
    await loop.sh("mkdir ~/store; ln -s ~/store data");
    const store = loop.person.path("store");
    assert.match(await loop.night(2), new RegExp(String.raw`${store}/x,[^]*add\s+${store}\s`));
    await loop.night(0, { LOOP_WRITABLE: "data" });
  });

  it("refuses a file that is not there, and makes no folder of it", async () => {
    using loop = await guarded();
    assert.match(
      await loop.night(2, { LOOP_WRITABLE: "~/log.txt" }),
      /log\.txt, which is not there/,
    );
    assert.ok(!loop.person.has("log.txt"));
  });

  it("is written by loop start --writable, which shows it, keeps it, and lets the environment add to it", async () => {
    using loop = await guarded();
    loop.remove("loop.sh");
    const start = (objective, flags, env) =>
      loop.riffloop(
        `loop start ${objective} --check 'touch ~/a/x && test -e A.txt' --agent custom ${flags}`,
        { env },
      );
    const { code, stdout, stderr } = await start(
      "One",
      `--writable ${loop.person.path("a")} --writable=~/a --yes`,
    );
    assert.equal(code, 0, stdout + stderr);
    assert.match(loop.read("loop.sh"), /^LOOP_WRITABLE=.*"~\/a"$/m);
    const shown = (await start("Two", "", { LOOP_WRITABLE: "~/b" })).stdout.replace(/\s+/g, " ");
    assert.match(shown, /Writes are confined by \S+ to the workspace.* and to .*\/b, .*\/a /);
  });
});

describe("refusedWriteIn", () => {
  const said = {
    "bash": "./run.sh: line 3: HOME/my notes/a: Permission denied",
    "coreutils": "/bin/mkdir: cannot create directory ‘HOME/my notes/a’: Permission denied",
    "Python": "PermissionError: [Errno 13] Permission denied: 'HOME/my notes/a'",
    "Node": "Error: EACCES: permission denied, rename 'tmp/a' -> 'HOME/my notes/a'",
    "npm, in colour":
      "\x1b[31mnpm error\x1b[0m Error: EACCES: permission denied, mkdir 'HOME/my notes/a'",
    "Cargo":
      "error: failed to create directory `HOME/my notes/a`\n\nCaused by:\n  Permission denied (os error 13)",
    "Go": "    main_test.go:9: open HOME/a: permission denied",
    "Java": "java.io.FileNotFoundException: HOME/a (Permission denied)",
    "Ruby": "HOME/lib.rb:4:in `write': Permission denied @ rb_sysopen - HOME/a (Errno::EACCES)",
    "macOS": "touch: HOME/a: Operation not permitted",
  };
  const unrelated = [
    "git@example.com: Permission denied (publickey).",
    "/usr/bin/env: './run.sh': Permission denied",
    "HOME/lib.sh: line 3: ./run.sh: Permission denied",
    "FAIL GET /api/users/1 returns permission denied",
    "403 Permission denied: http://localhost:3000/admin/users",
    "GET /admin/users: permission denied",
    "POST '/api/items' -> 403 PermissionDenied",
    "No such file: HOME/a",
  ];
  function pathIn(text) {
    using home = scratch({ "lib.rb": "", "lib.sh": "" });
    const sandbox = { isConfined: true, allows: (path) => path.startsWith(home.path("project")) };
    return refusedWriteIn(text.replaceAll("HOME", home.dir), { sandbox, dir: home.path("project") })
      ?.replace(home.dir, "HOME");
  }
  for (const [program, text] of Object.entries(said)) {
    it(`finds the path in the words of ${program}`, () => {
      assert.equal(pathIn(`Before\n${text}\nAfter`), /HOME\/(my notes\/)?a/.exec(text)[0]);
    });
  }

  it("finds none where no write was refused", () => {
    for (const text of unrelated) assert.equal(pathIn(text), undefined, text);
  });
});
