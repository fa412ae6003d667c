import { cpSync } from "node:fs";
import { openSession, startInterview } from "../../mod.ts";
import { filesIn, project, timeless } from "../support/project.ts";
import { run } from "../support/run.ts";
import { ROOT } from "../support/scratch.ts";
import { assert, describe, it } from "../support/testing.ts";

const ANSWERS = { objective: "A report exists", objective_checks: [{ file: "report.md" }] };

const STARTS = {
  rally: (p) => p.rally({ rounds: 1 }),
  async riff(p) {
    await p.riff();
    p.write("sessions/s/dialogue.json", '[{"reply": "Go on"}]');
  },
  async "riff that is being refreshed"(p) {
    await (await p.riff({ engines: ["a"] })).run();
    p.edit("sessions/s/session.md", (text) => text.replace("Slow", "Fast"));
  },
  async interview(p) {
    p.write("loop.sh", Deno.readTextFileSync(`${ROOT}/templates/loop.sh`));
    p.write("output/progress.txt", "old notes");
    await startInterview({ answers: ANSWERS }, p.options);
  },
};

/** Kills a run at its Nth chance, then runs again. Returns nothing if there was no Nth chance. */
async function killAndResume(start, chance) {
  using p = project();
  cpSync(start.dir, p.dir, { recursive: true });
  const script = `${ROOT}/tests/session/killed_run.ts`;
  const { code, stderr } = await run([Deno.execPath(), "run", "-A", script, p.dir, `${chance}`]);
  assert.ok(code === 0 || code === 137, stderr);
  const saved = p.has("calls.log") ? p.read("calls.log").match(/(?<=replied ).*/g) ?? [] : [];
  const asked = [];
  const onEvent = ({ call }) => asked.push(call);
  const state = await (await openSession("s", { ...p.options, onEvent })).run({
    yes: true,
    refresh: true,
  });
  assert.deepEqual(asked.filter((call) => saved.includes(call)), []);
  return { killed: code !== 0, state, files: filesIn(p.dir) };
}

describe("a killed run", () => {
  for (const [name, begin] of Object.entries(STARTS)) {
    it(`(${name}) is finished by the next, at whatever point it was killed`, async () => {
      using start = project();
      await begin(start);
      const undisturbed = await killAndResume(start, 0);
      const plain = ({ state }) => timeless(state.report);
      let chance = 1;
      for (let result; (result = await killAndResume(start, chance)).killed; chance++) {
        const where = `killed at chance ${chance}`;
        assert.equal(plain(result), plain(undisturbed), where);
        assert.equal(result.files["loop.sh"], undisturbed.files["loop.sh"], where);
        const inSession = ({ files }) =>
          Object.keys(files).filter((f) => f.startsWith("sessions/"));
        assert.deepEqual(inSession(result), inSession(undisturbed), where);
        if (name === "interview") {
          assert.ok(Object.values(result.files).includes("old notes"), where);
        }
      }
      assert.ok(chance > 5, `only ${chance} chances`);
    });
  }
});

describe("a disk that takes no more", () => {
  async function withFullDisk(isFull, act) {
    const write = Deno.writeTextFileSync;
    Deno.writeTextFileSync = (path, text, options) => {
      write(path, isFull() ? text.slice(0, 2) : text, options);
      if (isFull()) throw new Error(`No space left on device (os error 28): writefile '${path}'`);
    };
    try {
      await act();
    } finally {
      Deno.writeTextFileSync = write;
    }
  }

  it("is reported before a call is paid for, with the old files whole", async () => {
    using p = project();
    const rally = await p.rally();
    await rally.step();
    const before = filesIn(p.dir);
    const message = /Cannot write .*calls: no space left on device\. Check the folder/;
    await withFullDisk(() => true, () => assert.rejects(rally.run(), message));
    assert.deepEqual([filesIn(p.dir), p.calls.length], [before, 1]);
  });

  it("gives the person a reply that arrived after it filled", async () => {
    using p = project({ a: () => "ANSWER: precious\nQUESTION: q" });
    const rally = await p.rally();
    const message = /put it in the session's calls\/round-1-host\.reply\.md:\n\nANSWER: precious/;
    await withFullDisk(() => p.calls.length > 0, () => assert.rejects(rally.run(), message));
  });
});

describe("a cancelled run", () => {
  it("leaves no record of the call in flight, and keeps the one that had answered", async () => {
    const controller = new AbortController();
    using p = project({ b: () => new Promise(() => {}) });
    await p.riff();
    const onEvent = ({ type }) => type === "replied" && controller.abort(new Error("stop"));
    const riff = await openSession("s", { ...p.options, onEvent });
    await assert.rejects(riff.run({ signal: controller.signal }), /stop/);
    const calls = Object.keys(filesIn(p.path("sessions/s/calls")));
    assert.deepEqual(calls.filter((file) => file.includes("ideas-b")), []);
    assert.ok(calls.includes("round-1-ideas-a.reply.md"));
  });
});
