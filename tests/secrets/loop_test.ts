import { gitProject } from "../branch/project.ts";
import { needs } from "../loop/project.ts";
import { assert, describe, it } from "../support/testing.ts";

const IN_FILE = "file-Zx81kqPw7mN2";
const IN_ENV = "env-Qr55tyUi9oP3";
const EITHER = /Zx81kq|Qr55ty|Pw7mN2|Ui9oP3/;
const ENV = { DEPLOY_TOKEN: IN_ENV };
const BOTH = '"$(cut -d= -f2 .env) $DEPLOY_TOKEN"';

const PLACES = {
  "on a branch": { LOOP_BRANCH: "night" },
  "in lanes": { LOOP_BRANCH: "night", LOOP_JOBS: "2" },
  "with commits in the checkout": { LOOP_COMMIT: "1" },
  "in the checkout": {},
};

async function withSecrets({ files, ...options }) {
  const loop = await gitProject({
    files: { ".gitignore": "output/\n.env\n", ...files },
    ...options,
  });
  loop.write(".env", `\ufeffAPI_KEY=${IN_FILE}\r\n`);
  return loop;
}

/** Both reports, from a shell that has neither secret. */
async function reportsOf(loop) {
  loop.remove(".env");
  await loop.riffloop(`loop report --html ${loop.home.path("page.html")}`);
  return loop.home.read("page.html") + (await loop.riffloop("loop report")).stdout;
}

describe("a secret that programs print", () => {
  for (const [where, env] of Object.entries(PLACES)) {
    it(`is in no prompt, log, event, commit message or report, ${where}`, async () => {
      using loop = await withSecrets({
        objective: `echo Refused: ${BOTH}; ${needs("A.txt")}`,
        top: 'on_finish() { cp "$LOOP_REPORT" ~/finished; echo "$DEPLOY_TOKEN"; }',
        agent: `on_plan() { sed "s/Write A/Use $DEPLOY_TOKEN/" ~/plan.json >output/plan.json; }
          build() { work; echo ${BOTH} >&2; echo Caveat: I used ${BOTH}; }`,
      });
      loop.hook("pre-commit", `echo ${BOTH}`);
      await loop.riffloop(["loop", "note", `The token is ${IN_ENV}`]);
      const shown = await loop.exits(0, ["custom", "--json"], { ...ENV, ...env });
      const kept = await loop.sh(`cat ${loop.home.path("prompt-*")} ~/finished; git log --all
        cd .git/riffloop/runs/* && cat loop.jsonl journal.jsonl logs/*`);
      const tried = (await loop.riffloop("loop check --gates", { env: ENV })).stdout;
      const reports = await reportsOf(loop);
      assert.doesNotMatch(shown + kept + tried + reports, EITHER);
      assert.match(loop.prompt(1), /Refused: \[API_KEY\]\s+\[DEPLOY_TOKEN\]/);
      assert.match(reports, /I used \[API_KEY\]/);
    });
  }

  it("is in no commit's subject, though the call that put it in a title was killed", async () => {
    using loop = await withSecrets({
      agent: `build() { sed -i "s/Write A/Use $DEPLOY_TOKEN/" output/plan.json; work
        kill -9 $PPID; hang; }`,
    });
    await loop.isKilled({ ...ENV, LOOP_BRANCH: "night" });
    await loop.night(0, ENV);
    assert.deepEqual(await loop.commits(), ["A: Use [DEPLOY_TOKEN] A.txt"]);
  });

  it("is masked before a long text is cut short", async () => {
    using loop = await withSecrets({
      agent: `build() { work; for _ in $(seq 999); do printf %s "$DEPLOY_TOKEN."; done; }`,
    });
    await loop.night(0, ENV);
    assert.doesNotMatch(
      await loop.sh("git log night; cat .git/riffloop/runs/*/*.jsonl"),
      /env-|oP3/,
    );
  });

  it("is known if the script exports it, or a .env in another folder has it", async () => {
    using loop = await withSecrets({
      files: { "web/index.js": "" },
      top: "export MAIL_PASSWORD=$(cat ~/password)",
      objective: `echo "$MAIL_PASSWORD"; cat web/.env.local; ${needs("A.txt")}`,
    });
    loop.home.write("password", IN_ENV);
    loop.write("web/.env.local", "SESSION_SECRET=other-Zx81kq");
    await loop.night(0);
    assert.match(loop.prompt(1), /\[MAIL_PASSWORD\]\nSESSION_SECRET=\[SESSION_SECRET\]/);
  });

  const copies = {
    "in a folder of which git tracks nothing": ["config/.env", {}],
    "in an ignored folder that .worktreeinclude lists": ["local/app.env.dev", {
      ".gitignore": "output/\nlocal/\n",
      ".worktreeinclude": "local/",
    }],
  };
  for (const [where, [path, files]] of Object.entries(copies)) {
    it(`is known if its file is ${where}`, async () => {
      using loop = await withSecrets({ files, objective: `cat ${path}; ${needs("A.txt")}` });
      loop.write(path, `OTHER_KEY=${IN_ENV}`);
      await loop.night(0);
      assert.match(loop.prompt(1), /OTHER_KEY=\[OTHER_KEY\]/);
    });
  }

  it("stays secret after a resume, though the agent has committed it in the checkout", async () => {
    const agent = `echo "$DEPLOY_TOKEN" | tee config; git add config; git commit -qm Own`;
    using loop = await withSecrets({ agent });
    await loop.exits(4, ["custom", "1"], ENV);
    assert.match(await loop.exits(0, ["custom"], ENV), /The changes to config show the secret/);
    assert.doesNotMatch(loop.read("working-records/loop.jsonl"), EITHER);
  });

  it("is left alone, and may be committed, if the starting commit has it", async () => {
    using loop = await withSecrets({
      files: { example: IN_ENV },
      agent: `build() { echo ${IN_ENV} | tee A.txt; mark; }`,
    });
    await loop.night(0, ENV);
    assert.match(await loop.sh("git log -1 -p night"), /Qr55ty[^]*\+env-Qr55ty/);
  });

  it("is masked in the reports of a run that did not know it", async () => {
    using loop = await gitProject({
      agent: `build() { echo ${IN_ENV} >A.txt; mark; echo Caveat: ${IN_ENV}; }`,
    });
    await loop.night(0);
    const report = (flags) => loop.riffloop(`loop report ${flags}`, { env: ENV });
    const { stdout } = await report(`--json --html ${loop.home.path("page.html")}`);
    for (const text of [stdout, loop.home.read("page.html"), (await report("")).stdout]) {
      assert.match(text, /DEPLOY.{1,2}TOKEN/);
      assert.doesNotMatch(text, EITHER);
    }
  });

  it("does not wait for a .env that is a pipe", async () => {
    using loop = await gitProject();
    await loop.sh("mkfifo .env");
    await loop.exits(0);
  });
});

describe("a secret that the agent writes in a file", () => {
  const ways = {
    "": 'echo "$DEPLOY_TOKEN" >config',
    ", in its name": 'touch "config-$DEPLOY_TOKEN"',
    ", however large the file": '{ head -c 3000000 /dev/zero; echo "$DEPLOY_TOKEN"; } >config',
  };
  for (const [where, env] of Object.entries(PLACES).slice(0, 3)) {
    for (const [how, code] of Object.entries(ways)) {
      it(`has its task sent back, ${where}${how}`, async () => {
        using loop = await withSecrets({
          agent: `build() { rm -f config*; first_time && ${code}; work; }`,
        });
        await loop.exits(0, ["custom"], { ...ENV, ...env });
        assert.match(
          loop.lastPrompt("A"),
          /config\S* holds the secret DEPLOY_TOKEN from the environment/,
        );
        assert.deepEqual(await loop.commits(env.LOOP_BRANCH ?? "HEAD"), ["A: Write A A.txt"]);
      });
    }
  }

  for (const [where, env] of Object.entries(PLACES).slice(0, 3)) {
    it(`is not committed if a git hook adds it, ${where}`, async () => {
      using loop = await withSecrets({});
      loop.hook("pre-commit", 'echo "$DEPLOY_TOKEN" >made; git add made; rm made');
      assert.match(
        await loop.exits(5, ["custom"], { ...ENV, ...env }),
        /git hooks, the commit holds the secret/,
      );
      assert.deepEqual(await loop.commits(env.LOOP_BRANCH ?? "HEAD"), []);
    });
  }

  it("is committed once the person has committed it, as it is then no secret", async () => {
    using loop = await withSecrets({ agent: 'build() { echo "$DEPLOY_TOKEN" >A.txt; mark; }' });
    await loop.night(5, ENV);
    await loop.sh(`echo ${IN_ENV} >example; git add example; git commit -qm Example`);
    await loop.night(0, ENV);
  });

  it("is not committed if a check puts it in a tracked file", async () => {
    using loop = await withSecrets({
      files: { "report.txt": "" },
      checks: 'echo "$DEPLOY_TOKEN" >report.txt',
    });
    assert.match(await loop.night(5, ENV), /report\.txt holds the secret DEPLOY_TOKEN/);
    assert.doesNotMatch(await loop.sh("git log -p night"), EITHER);
  });

  it("is kept from the reviewer and the page where nothing is committed, with a warning", async () => {
    using loop = await withSecrets({
      files: {
        "riffloop.yaml": "engines:\n  reader:\n    command: [sh, read.sh]\n",
        "read.sh": `cat >~/review; echo '{"problems": []}'`,
      },
      agent: `build() { echo ${BOTH} >config; work; }`,
    });
    const shown = await loop.exits(0, ["custom"], { ...ENV, LOOP_REVIEW: "reader" });
    assert.match(shown, /The changes to config show the secret/);
    assert.match(loop.home.read("review"), /\+\[API_KEY\]\s+\[DEPLOY_TOKEN\]/);
    const reports = await reportsOf(loop);
    assert.match(reports, /Not shown: it holds a secret/);
    assert.doesNotMatch(reports, EITHER);
  });
});
