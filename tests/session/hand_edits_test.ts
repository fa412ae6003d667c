import { cpSync } from "node:fs";
import { EngineError, openSession } from "../../mod.ts";
import { filesIn, project } from "../support/project.ts";
import { assert, describe, it } from "../support/testing.ts";

const SESSION = "sessions/s/session.md";
const REPLY = "sessions/s/calls/round-1-backend.reply.md";

async function finished(p, request = {}) {
  const rally = await p.rally({ rounds: 2, ...request });
  await rally.run();
  p.calls.length = 0;
  return rally;
}

describe("a session's files", () => {
  it("are unchanged by a second run, and hold no absolute path", async () => {
    using p = project({}, { "n.md": "notes" });
    const rally = await finished(p, { context: [p.path("n.md")], repo: true });
    p.edit(SESSION, (text) => `${text}\nMy notes\n---\nformat: 9\n`);
    const before = filesIn(p.dir);
    await rally.run({ retry: true, refresh: true });
    assert.deepEqual([filesIn(p.dir), p.calls], [before, []]);
    assert.ok(!JSON.stringify(before).includes(p.dir));
  });

  it("are unchanged, and not stale, in a checkout with CRLF and BOMs", async () => {
    using p = project({}, { "n.md": "a\nb\n" });
    const riff = await p.riff({ context: ["n.md"] });
    const { report } = await riff.run();
    for (const [path, text] of Object.entries(filesIn(p.dir))) {
      p.write(path, "\ufeff" + text.replaceAll("\n", "\r\n"));
    }
    const before = filesIn(p.dir);
    assert.equal((await riff.run({ refresh: true })).report, report);
    assert.deepEqual([filesIn(p.dir), p.calls.length], [before, 3]);
  });

  it("ask again for a reply that was deleted, and for no other", async () => {
    using p = project();
    const rally = await finished(p);
    p.remove(REPLY);
    assert.deepEqual([(await rally.run()).stale, p.kinds()], [[], ["b turn"]]);
  });

  it("refuse an edit that makes a reply unreadable, and pay for no correction", async () => {
    using p = project();
    const rally = await finished(p);
    p.edit(REPLY, (text) => text.replace("ANSWER", "ANSWR"));
    await assert.rejects(rally.run(), /round-1-backend.reply.md as it was edited.*Fix it/);
    assert.deepEqual(p.calls, []);
  });

  it("flag what follows an edited reply as stale, until a refresh", async () => {
    using p = project();
    const rally = await finished(p);
    p.write(REPLY, "ANSWER: Mine.\nQUESTION: Really?");
    const old = p.read("sessions/s/calls/round-2-host.reply.md");
    const { stale, report } = await rally.run();
    assert.deepEqual(stale, ["round-2-backend", "round-2-host", "summary-after-round-2"]);
    assert.match(report, /> Mine\.[^]*Stale:[^]*--refresh/);
    assert.equal(p.calls.length, 0);

    const refreshed = await rally.run({ refresh: true });
    assert.deepEqual([refreshed.stale, p.calls.length, refreshed.usage.costUsd], [[], 3, 2]);
    assert.match(p.calls[0].prompt, /Really\?/);
    assert.ok(Object.values(filesIn(p.path("sessions/s/calls/replaced"))).includes(old));
  });

  it("keep a stale reply when asking for it again fails, and refresh no further", async () => {
    using p = project();
    const rally = await finished(p);
    p.edit(SESSION, (text) => text.replace("Retries", "Timeouts"));
    p.scripts.a = () => Promise.reject(new EngineError("signed out", "Sign in."));
    const { status, error, report } = await rally.run({ refresh: true });
    assert.deepEqual([status, /still stands.*Sign in/.test(error)], ["failed", true]);
    assert.match(report, /Rounds completed: 2 of 2/);
    assert.deepEqual((await rally.run()).stale.length, 5);
    assert.deepEqual(p.kinds(), ["a turn"]);
  });

  it("do not go stale when a template is reworded or a round is added", async () => {
    using p = project();
    const rally = await finished(p);
    p.write("templates/prompts/rally-turn.md", "\ufeffMINE {{ question }}\r\nANSWER: QUESTION:");
    p.edit(SESSION, (text) => text.replace("rounds: 2", "rounds: 3"));
    assert.deepEqual([(await rally.run()).stale, p.calls.length], [[], 3]);
    assert.match(p.calls[0].prompt, /^MINE Question \w+\?\nANSWER/);
  });

  it("name the template that has an unknown placeholder, before any call", async () => {
    using p = project({}, {
      "templates/prompts/rally-serve.md": "{{#context}}{{topc}}{{/context}}",
    });
    const message = /rally-serve\.md: \{\{topc\}\} is not a placeholder\. Did you mean "topic"/;
    await assert.rejects((await p.rally()).run(), message);
    assert.equal(p.calls.length, 0);
  });

  it("carry on in a copy elsewhere, with the failed engine changed", async () => {
    const out = () => Promise.reject(new EngineError("signed out", "Sign in."));
    using here = project({ b: ({ nth }) => nth === 2 ? out() : undefined }, { "n.md": "NOTES" });
    await finished(here, { context: ["n.md"] });
    using there = project();
    cpSync(here.path("sessions"), there.path("sessions"), { recursive: true });
    there.edit(SESSION, (text) => text.replace("backend: b", "Backend: C"));
    const { report, stale } = await (await openSession("s", there.options)).run();
    assert.deepEqual([there.kinds(), stale], [["c turn", "a summary"], []]);
    assert.match(there.calls[0].prompt, /NOTES/);
    assert.match(report, /Backend: b, then c/);
  });

  const conflict = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n";
  const slips = [
    [
      SESSION,
      (t) => t.replace("backend:", "backnd:"),
      /session\.md: settings .*"backnd"\. Did you/,
    ],
    [SESSION, (t) => t.replace("rounds: 2", "rounds: two"), /settings\.rounds must be a number/],
    [SESSION, (t) => t.replace("  host", "\thost"), /session\.md: .*line 9.*Indent with spaces/],
    [SESSION, (t) => t.replace("format: 3", "format: 4\nnew: key"), /format 4.*Upgrade riffloop/],
    [SESSION, (t) => t.replace("kind: rally", "kind: raly"), /"raly".*Did you mean "rally"/],
    [SESSION, (t) => t.replace("context: []", "context: ../../x"), /context\[1\] .* not a path/],
    [SESSION, (t) => t.replace("host: a", "host: a@--flag"), /host must be ENGINE/],
    [SESSION, (t) => `Notes\n${t}`, /must start with its settings/],
    [SESSION, (t) => t + conflict, /session\.md: line 16 starts a git merge conflict/],
    [REPLY, (t) => conflict + t, /backend\.reply\.md: line 1 starts a git merge conflict/],
    [REPLY, () => "x".repeat(2 * 2 ** 20 + 1), /reply\.md: it is over the limit of 2 MiB/],
  ];
  for (const [file, change, message] of slips) {
    it(`are refused, and left alone, with ${message}`, async () => {
      using p = project();
      const rally = await finished(p);
      p.edit(file, change);
      const before = filesIn(p.dir);
      for (const go of [rally.read, rally.run]) {
        await assert.rejects(go(), { name: "InputError", message });
      }
      assert.deepEqual(filesIn(p.dir), before);
    });
  }

  it("keep a copy of a report that a person wrote in", async () => {
    using p = project();
    const rally = await finished(p);
    const original = p.read("sessions/s/report.md");
    p.write("sessions/s/report.md", `${original}My remark\n`);
    await rally.run();
    const reports = Object.entries(filesIn(p.path("sessions/s"))).filter(([name]) =>
      /^report/.test(name)
    );
    assert.deepEqual(reports.map(([, text]) => text), [`${original}My remark\n`, original]);
  });

  for (const mark of ['"reading": "Mine. ', "Mine, and no JSON"]) {
    it(`keep a copy of a merged.json that a person wrote ${mark} in`, async () => {
      using p = project();
      const riff = await p.riff();
      const { report } = await riff.run();
      const original = p.read("sessions/s/round-1/merged.json");
      const edited = original.replace('"reading": "', mark);
      p.write("sessions/s/round-1/merged.json", edited);
      await riff.run();
      assert.equal((await riff.run()).report, report);
      const merges = Object.entries(filesIn(p.path("sessions/s/round-1")))
        .filter(([name]) => name.startsWith("merged"));
      assert.deepEqual(merges.map(([, text]) => text).sort(), [edited, original].sort());
    });
  }

  it("keep a reply that was typed into the prompt by mistake", async () => {
    using p = project();
    const rally = await p.rally({ host: "manual" });
    p.edit((await rally.run()).waiting[0].prompt, (text) => `${text}My words`);
    await rally.run();
    assert.match(Object.values(filesIn(p.path("sessions/s/calls/replaced")))[0], /My words$/);
  });

  it("give a reply that is asked again a correction of its own", async () => {
    using p = project({ b: ({ nth }) => nth < 4 ? `bad ${nth}` : undefined });
    const rally = await finished(p, { rounds: 1 });
    p.scripts.b = ({ kind }) => kind === "turn" ? "bad again" : undefined;
    p.remove(REPLY);
    assert.equal((await rally.run()).status, "done");
  });

  it("let a model write about conflict markers", async () => {
    using p = project({ b: () => `ANSWER: Like this:\n${conflict}QUESTION: Seen it?` });
    assert.equal((await (await finished(p)).run()).status, "done");
  });
});
