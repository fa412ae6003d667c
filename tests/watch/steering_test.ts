import { addStandingNote, standingNotesIn } from "../../lib/loop/run/inbox.ts";
import { gitProject } from "../branch/project.ts";
import { until } from "../support/processes.ts";
import { scratch } from "../support/scratch.ts";
import { assert, describe, it } from "../support/testing.ts";

const THREE = { A: null, B: null, C: null };

/** A run on a branch that waits in the call for `task`, and a way to type in a subfolder meanwhile. */
async function waitingIn(task, options) {
  const loop = await gitProject({
    tasks: THREE,
    agent:
      `build() { echo "Reading."; [ $LOOP_TASK != ${task} ] || await '[ -e $HOME/go ]'; work; }`,
    files: { "src/deep/a.ts": "" },
    ...options,
  });
  const done = loop.riffloop("loop run custom --branch night");
  await until(() => loop.home.has(`last-${task}`));
  return Object.assign(loop, {
    below: (args) => loop.riffloop(args, { cwd: loop.path("src/deep") }),
    finish: () => (loop.home.write("go", ""), done),
  });
}

describe("from a subfolder, while a loop runs", () => {
  it("loop note reaches every later call", async () => {
    using loop = await waitingIn("A");
    await loop.below("loop note Use tabs");
    assert.equal((await loop.finish()).code, 0);
    assert.deepEqual(
      Object.keys(THREE).map((id) => loop.lastPrompt(id).match(/Use tabs/g)?.length),
      [undefined, 1, 1],
    );
  });

  it("a note during the last call is delivered before Done", async () => {
    using loop = await waitingIn("C");
    await loop.below("loop note Use tabs");
    loop.home.write("plan.json", '{"tasks": []}');
    assert.equal((await loop.finish()).code, 0);
    assert.match(loop.phases(), /build replan$/);
    assert.match(loop.prompt(5), /Use tabs/);
  });

  it("loop stop lets the call finish, and begins no other", async () => {
    using loop = await waitingIn("A");
    assert.equal((await loop.below("loop stop")).code, 0);
    assert.deepEqual([(await loop.finish()).code, await loop.commits()], [3, ["A: Write A A.txt"]]);
    assert.match((await loop.below("loop stop")).stdout, /No loop is running/);
    await loop.night(0);
  });

  it("loop status and loop report say that it is not done", async () => {
    using loop = await waitingIn("B");
    assert.match(
      (await loop.below("loop status")).stdout,
      /Running[^]*Every file is written[^]*A.txt/,
    );
    assert.match((await loop.below("loop report")).stdout, /^# Not done yet[^]*1 of 3/);
    await loop.finish();
  });

  it("loop logs -f tells it in words, and ends with it", async () => {
    using loop = await waitingIn("B");
    const following = loop.shell('cd src/deep && eval "$RIFFLOOP" loop logs -f >"$HOME/logs"');
    await until(() => loop.home.has("logs") && /build B +│ Reading/.test(loop.home.read("logs")));
    await loop.finish();
    assert.equal((await following).code, 0);
    assert.match(
      loop.home.read("logs"),
      /│ Did C\.[^]*C is committed[^]*Done: .*\n$/,
    );
    assert.equal((await loop.below("loop logs")).stdout, loop.home.read("logs"));
  });
});

describe("a standing note", () => {
  it("waits for the next start, and ends with the objective", async () => {
    using loop = await gitProject();
    await loop.riffloop("loop note Use tabs");
    await loop.exits(0);
    assert.match(loop.lastPrompt("A"), /Standing notes\n\nUse tabs/);
    loop.edit("loop.sh", (text) => text.replace("Every file", "Each file"));
    await loop.exits(0);
    assert.doesNotMatch(loop.lastPrompt("A"), /Use tabs/);
  });

  it("keeps its lines, beside a note that is written by hand", () => {
    using folder = scratch({ "output/NOTES.md": "Just once" });
    const notes = ["One\n\n  two\nStanding note: three", "Four"];
    for (const note of notes) addStandingNote(folder.path("output/NOTES.md"), note);
    assert.deepEqual(standingNotesIn(folder.read("output/NOTES.md")), notes);
  });
});

describe("loop stop, beside a later run that has ended", () => {
  it("stops the one that is running", async () => {
    using loop = await gitProject({ agent: "build() { first_time && hang; work; }" });
    const { child, done } = await loop.startUntilHung(["custom"], { LOOP_BRANCH: "slow" });
    await loop.night(0);
    const { stdout } = await loop.riffloop("loop stop --json");
    child.kill("SIGTERM");
    await done;
    assert.deepEqual(JSON.parse(stdout), { stopping: true });
  });
});
