import { isRunning, until } from "../support/processes.ts";
import { RIFFLOOP, run } from "../support/run.ts";
import { assert, describe, it } from "../support/testing.ts";
import { CLIS, sandbox } from "./sandbox.ts";

async function descendantsOf(pid) {
  const table = (await run(["ps", "-A", "-o", "pid=", "-o", "ppid="])).stdout.trim().split("\n")
    .map((line) => line.trim().split(/\s+/).map(Number));
  const below = (parent) =>
    table.flatMap(([pid, ppid]) => ppid === parent ? [pid, ...below(pid)] : []);
  return below(pid);
}

for (const cli of CLIS) {
  describe(cli, () => {
    it("is timed out when the server never answers", async () => {
      await using box = sandbox(() => {
        box.home.write("elapsed", "7\n");
        return { hang: true };
      }, { "riffloop.yaml": "timeout: 6" });
      assert.equal((await box.ask(cli)).kind, "timed out");
    });

    it("leaves no process behind after Ctrl-C", async () => {
      await using box = sandbox(() => ({ hang: true }));
      const { child, done } = box.start([...RIFFLOOP, "rally", "--topic=x", `--host=${cli}`]);
      await until(() => box.requests.length);
      const pids = await descendantsOf(child.pid);
      assert.ok(pids.length >= 2);
      child.kill("SIGINT");
      assert.notEqual((await done).code, 0);
      assert.deepEqual(pids.filter(isRunning), []);
    });
  });
}
