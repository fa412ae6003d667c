import { spawn } from "node:child_process";
import { once } from "node:events";
import { statSync } from "node:fs";
import { isLocked } from "../../lib/loop_script/running_loop.ts";
import { lockSession } from "../../lib/session/folder/lock.ts";
import { openSession, startRally } from "../../mod.ts";
import { cliProject, project } from "../support/project.ts";
import { assert, describe, it } from "../support/testing.ts";

describe("the session lock", () => {
  it("lets several processes run one session, making each call once", async () => {
    using p = cliProject();
    await p.riffloop("rally --topic x --host a --backend b --name s --start-only");
    const runs = await Promise.all([1, 2, 3].map(() => p.state("run s")));
    assert.deepEqual(runs.map(({ status }) => status), ["done", "done", "done"]);
    assert.equal(p.calls().length, 7);
  });

  it("is free once it is let go, though a program that was just started has its handle", async () => {
    using p = project();
    const lock = await lockSession(p.dir);
    const isHandle = ({ name }) =>
      statSync(`/dev/fd/${name}`, { throwIfNoEntry: false })?.ino === statSync(p.dir).ino;
    const handle = Number([...Deno.readDirSync("/dev/fd")].find(isHandle).name);
    const child = spawn("cat", { stdio: ["pipe", "ignore", handle] });
    const held = isLocked(p.dir);
    lock[Symbol.dispose]();
    const states = [held, isLocked(p.dir)];
    child.stdin.end();
    await once(child, "close");
    assert.deepEqual(states, [true, false]);
  });

  it("holds back a second writer, but not a reader or another session", async () => {
    const [held, release] = [Promise.withResolvers(), Promise.withResolvers()];
    using p = project({ b: () => (held.resolve(), release.promise) });
    const first = (await p.rally({ rounds: 1 })).run();
    await held.promise;

    const other = await startRally({ topic: "y", host: "a", backend: "c" }, {
      ...p.options,
      name: "t",
    });
    assert.equal((await other.run()).status, "done");
    const onEvent = ({ message }) => /Another riffloop/.test(message) && release.resolve();
    const second = await openSession("s", { ...p.options, onEvent });
    assert.equal((await second.read()).status, "running");
    assert.deepEqual(await second.run(), await first);
    assert.equal(p.kinds().filter((kind) => kind === "b turn").length, 1);
  });
});
