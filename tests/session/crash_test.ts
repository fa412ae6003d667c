import { cpSync } from "node:fs";
import { namesIn } from "../../lib/files/exists.ts";
import { openSession, startInterview } from "../../mod.ts";
import { models } from "../support/model.ts";
import { filesIn, project, timeless } from "../support/project.ts";
import { DENO_RUN, run } from "../support/run.ts";
import { ROOT, scratch } from "../support/scratch.ts";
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

/** Runs the session of `start` in a process of its own, and leaves its folder as `copies/end`. */
async function runApart(start, { copies, killedAt = 0 }) {
  const dir = copies.path("end");
  cpSync(start.dir, dir, { recursive: true });
  const script = `${ROOT}/tests/session/killed_run.ts`;
  const { code, stderr } = await run([...DENO_RUN, script, dir, copies.dir, `${killedAt}`]);
  assert.equal(code, killedAt ? 137 : 0, stderr);
}

/** Finishes the session in `dir`, with no call whose reply had come. Gives what must be the same each time. */
async function resume(dir) {
  const saved = filesIn(dir)["calls.log"]?.match(/(?<=replied ).*/g) ?? [];
  const asked = [];
  const { engines } = models({ a: null, b: null });
  const session = await openSession("s", { dir, engines, onEvent: ({ call }) => asked.push(call) });
  const { report } = await session.run({ yes: true, refresh: true });
  assert.deepEqual(asked.filter((call) => saved.includes(call)), []);
  const files = filesIn(dir);
  return {
    report: timeless(report),
    script: files["loop.sh"],
    inSession: Object.keys(files).filter((path) => path.startsWith("sessions/")),
    hasOldNotes: Object.values(files).includes("old notes"),
  };
}

describe("a killed run", () => {
  for (const [name, begin] of Object.entries(STARTS)) {
    it(`(${name}) is finished by the next, at whatever point it was killed`, async () => {
      using start = project(), copies = scratch(), killed = scratch();
      await begin(start);
      await runApart(start, { copies });
      const undisturbed = await resume(copies.path("end"));
      assert.equal(undisturbed.hasOldNotes, name === "interview");

      const chances = namesIn(copies.dir).filter(Number);
      assert.ok(chances.length > 5, `only ${chances.length} chances`);
      for (const chance of chances) {
        assert.deepEqual({ chance, ...await resume(copies.path(chance)) }, {
          chance,
          ...undisturbed,
        });
      }
      // A copy has the files that a kill would leave, but no lock that the system has to free.
      await runApart(start, { copies: killed, killedAt: Math.ceil(chances.length / 2) });
      assert.deepEqual(await resume(killed.path("end")), undisturbed);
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
