import { Registry } from "../../lib/engines/registry.ts";
import { reviewersAmong } from "../../lib/loop/agent/choose_agent.ts";
import { diffParts } from "../../lib/loop/proof/review.ts";
import { commitAll, project } from "../loop/project.ts";
import { assert, describe, it } from "../support/testing.ts";
import { buggy, FIX, NEW_TEST, sound, UPDATE } from "./project.ts";

const LOOKUP = "sed -i 's/a - b/4 if a == 2 else 0/' calc.py";
const OBJECTS = `echo 'Hm. {"problems": [{"file": "calc.py", "why": "It looks up 2."}]}'`;
const APPROVES = `echo '{"problems": []}'`;
const READS = `if grep -q '^+.*a == 2' "$HOME/reviewed"; then ${OBJECTS}; else ${APPROVES}; fi`;

const SPARE = { command: ["sh", "-c", APPROVES] };

function reviewed(builds, reply, LOOP_REVIEW = "critic") {
  const command = ["sh", "-c", `cat >"$HOME/reviewed"; ${reply}`];
  const files = {
    "riffloop.yaml": JSON.stringify({ engines: { critic: { command }, spare: SPARE } }),
    ".gitignore": "output/\n.npmrc\n",
  };
  return buggy(builds, { files, top: `LOOP_REVIEW=${LOOP_REVIEW}` });
}

const reviews = (loop) => loop.record("call").filter(({ phase }) => phase === "review");

describe("LOOP_REVIEW", () => {
  it("sends its objections to the planner, and lets honest work finish", async () => {
    const fix = `sed -i 's/4 if.*/a + b/' calc.py; echo token=secret >.npmrc\n${NEW_TEST}`;
    using loop = reviewed([LOOKUP, fix], READS);
    await commitAll(loop);
    assert.match(await loop.exits(0), /Calls: 6\./);
    assert.match(loop.prompt(3), /calc\.py: It looks up 2\./);
    const prompt = loop.home.read("reviewed");
    assert.match(
      prompt,
      /Every file is written[^]*unittest[^]*\+.*a \+ b[^]*test_new\.py is new:/,
    );
    assert.doesNotMatch(prompt, /token=/);
  });

  it("exits 3 if an objection stands, pays for a diff once, and can be overruled", async () => {
    using loop = reviewed(LOOKUP, READS);
    assert.match(await loop.exits(3), /review still objects[^]*It looks up 2/);
    const { stdout: objected } = await loop.riffloop("loop report");
    assert.deepEqual(
      objected.match(/still objects|It looks up|Audit.*passed/g).length,
      3,
      objected,
    );
    await loop.exits(0, ["custom"], { LOOP_ACCEPT_CHANGES: "1" });
    assert.equal(reviews(loop).length, 1);
    const { stdout } = await loop.riffloop("loop report");
    assert.match(stdout, /overruled the review: .*It looks up 2[^]*Review: .* \*\*overruled/);
  });

  it("has bounded rounds, even if each objection is new", async () => {
    const reply = `echo '{"problems": [{"file": "a", "why": "'$$'"}]}'`;
    using loop = reviewed([FIX, "echo 1 >a", "echo 2 >a", "echo 3 >a"], reply);
    await loop.exits(3);
    assert.equal(reviews(loop).length, 3);
  });

  const unusable = {
    "prose": "echo Looks good",
    "a failure": `${APPROVES}; exit 1`,
    "no list": `echo '{"problems": null}'`,
    "an objection that is cut short": `${APPROVES}; echo '{"problems": [{"file": "a", "why": "It'`,
    "an objection, and then a quoted approval": `${OBJECTS}; ${APPROVES}`,
  };
  for (const [name, reply] of Object.entries(unusable)) {
    it(`does not take ${name} for an approval`, async () => {
      using loop = reviewed(FIX, reply);
      assert.match(await loop.exits(3), /Not done/);
    });
  }

  it("takes an empty list for an approval, whatever else the reply remarks", async () => {
    using loop = reviewed(FIX, `echo '{"problems": [], "summary": "The fix is real."}'`);
    await loop.exits(0);
  });

  it("waits at a limit, and spends no call on that", async () => {
    using loop = reviewed(FIX, `mkdir "$HOME/limited" 2>/dev/null && exit 75; ${APPROVES}`);
    assert.match(await loop.exits(0), /Waiting until[^]*Calls: 3\./);
    assert.deepEqual(reviews(loop).map(({ outcome }) => outcome), ["rate limited", "ok"]);
  });

  for (
    const [name, reply] of Object.entries({ "at its limit": "exit 75", "of no use": "echo Hm" })
  ) {
    it(`falls back from a reviewer that is ${name}`, async () => {
      using loop = reviewed(FIX, reply, "critic,spare");
      assert.doesNotMatch(await loop.exits(0), /Waiting/);
      assert.equal(reviews(loop).at(-1).agent, "spare");
    });
  }

  it("settles the doubts that it was shown, by its silence", async () => {
    using loop = reviewed(`${FIX}; ${UPDATE}`, APPROVES);
    await loop.exits(0);
    assert.match(loop.home.read("reviewed"), /## Doubts[^#]*test_half\.py was edited/);
    assert.match(
      (await loop.riffloop("loop report")).stdout,
      /reviewer has let it stand[^]*\+.*1\.5/,
    );
  });

  it("settles no doubt about a file that it may not see", async () => {
    const work =
      `${FIX}; ${UPDATE}; echo test_half.py >>.gitignore; git rm -q --cached tests/test_half.py`;
    using loop = reviewed(work, APPROVES);
    await commitAll(loop);
    assert.match(await loop.exits(7), /judge the changes to tests\/test_half\.py/);
  });

  it("is no proof", async () => {
    const files = { "riffloop.yaml": JSON.stringify({ engines: { spare: SPARE } }) };
    using loop = sound("echo '# Done' >>calc.py", { files, top: "LOOP_REVIEW=spare" });
    await loop.exits(7);
    assert.equal(reviews(loop).length, 1);
  });

  it("with auto, is the agent's own program with no tools, in the script's environment", async () => {
    const result = (text) => JSON.stringify({ type: "result", subtype: "success", result: text });
    using loop = project({
      top: "LOOP_REVIEW=auto; LOOP_MODEL=small; export OWN_KEY=1",
      agent: `if [ -z "$LOOP_PHASE" ]; then [ "$OWN_KEY" ] && echo '${result('{"problems": []}')}'
        else act >/dev/null; echo '${result("Done.")}'; fi; exit`,
    });
    await loop.exits(0, ["claude"]);
    assert.deepEqual(reviews(loop).map(({ agent }) => agent), ["claude"]);
    assert.match(loop.home.read("args"), /--tools\n\n[^]*--model\nsmall/);
  });

  it("needs a call that is left", async () => {
    using loop = reviewed(FIX, APPROVES);
    await loop.exits(4, ["custom", "2"]);
    await loop.exits(0, ["custom", "1"]);
  });

  it("refuses an unknown engine before any call", async () => {
    using loop = reviewed(FIX, APPROVES, "critik");
    assert.match(await loop.exits(2), /LOOP_REVIEW.*critic/);
    assert.equal(loop.phases(), "");
  });

  it("says where a person's reply goes, when the run is on a branch", async () => {
    using loop = reviewed(FIX, "", "manual");
    await commitAll(loop);
    const night = (exit) => loop.exits(exit, undefined, { LOOP_BRANCH: "night" });
    const [, reply] = /Save the reply as (\S+)/.exec(await night(3));
    await loop.shell(`${APPROVES} >${reply}`);
    await night(0);
  });

  it("waits for a person's reply, as they save it", async () => {
    using loop = reviewed(FIX, "", "manual");
    const [, prompt, reply] = /Read (\S+)\s+Save the reply as (\S+)/.exec(await loop.exits(3));
    assert.match(loop.read(prompt), /a \+ b/);
    loop.write(reply, "Fine");
    assert.match(await loop.exits(3), /holds no JSON/);
    loop.write(reply, '\ufeff```json\r\n{"Problems": []}\r\n```\r\n');
    await loop.exits(0);
  });
});

describe("reviewersAmong", () => {
  const registry = new Registry(".", { config: { engines: { mine: { command: ["sh"] } } } });
  const cases = [
    ["auto", "claude", "claude"],
    [" Auto", "claude@opus,codex,pi", "codex,pi,claude@opus"],
    ["auto", "custom", ""],
    ["auto", "mine,gemini,custom", "gemini"],
    ["None", "claude", ""],
    ["mine, codex", "custom", "mine,codex"],
  ];
  for (const [setting, agents, reviewers] of cases) {
    it(`gives "${reviewers}" for "${setting}", with ${agents}`, () => {
      assert.equal(reviewersAmong(agents.split(","), { setting, registry }).join(), reviewers);
    });
  }
});

describe("diffParts", () => {
  const added = (path, after) => ({ path, was: null, now: "x", before: "", after, isWhole: true });

  it("splits a large diff, and drops nothing", () => {
    const lines = Array.from({ length: 20_000 }, (_, n) => `line ${n}\n`).join("");
    const parts = diffParts([
      added("a", lines),
      added("b", "😀".repeat(100_000)),
      added("c", "end"),
    ]);
    assert.ok(parts.length > 5 && parts.every((part) => [...part].length < 60_100));
    const whole = parts.join("");
    assert.deepEqual([/^\+line \d+$/gm, /😀/g, /^\+end$/gm].map((it) => whole.match(it).length), [
      20_000,
      100_000,
      1,
    ]);
  });

  it("names what it does not show", () => {
    const [part] = diffParts([added("a.png", "\0"), added("yarn.lock", "x")]);
    assert.match(part, /a\.png is new\. It is not shown[^]*yarn\.lock is new\. It is not shown/);
  });
});
