// A real run among 50,000 protected files. Each build call runs `git status`, so the two take turns.
import { setTimeout as sleep } from "node:timers/promises";
import { runLoop } from "../../mod.ts";
import { commitAll, project } from "../loop/project.ts";
import { median, ratio } from "./measure.ts";

// The last call changes a file, and keeps its size and its mtime.
const AGENT = `on_plan() { write_plan 1 2 3 4 5 6 7 8 9; }
on_build() {
  TIMEFORMAT=%3R; { time git status >/dev/null; } 2>>"$HOME/seconds"
  [ "$(task)" != 9 ] || { cp -p tests/7/7 "$HOME"; echo 7 8 >tests/7/7; touch -r "$HOME/7" tests/7/7; }
  work
}`;

export default async function () {
  using loop = project({ top: "PROTECTED_PATHS=(tests/)", agent: AGENT });
  for (let folder = 0; folder < 500; folder++) {
    for (let file = 0; file < 100; file++) {
      loop.write(`tests/${folder}/${file}`, `${folder} ${file}\n`);
    }
  }
  // Git and riffloop both read a file again if it is only a moment old.
  await sleep(2000);
  await commitAll(loop);

  const checks = [];
  let called;
  const { exit, detail } = await runLoop({
    file: loop.path("loop.sh"),
    agent: "custom",
    env: { HOME: loop.home.dir, LOOP_AGENT: loop.home.path("bin/agent") },
    onEvent({ type }) {
      if (type === "call") called = performance.now();
      if (type === "step" && called) checks.push(performance.now() - called);
    },
  });
  const status = loop.home.read("seconds").trim().split("\n").map((seconds) => seconds * 1000);
  const isCaught = exit === 6 && detail.startsWith("tests/7/7 was changed");
  return [
    ratio(
      "from one call to the next with 50,000 protected files, against git status",
      [median(checks), median(status)],
      3,
    ),
    {
      work: "an edit to one of them that keeps its size and mtime",
      measured: isCaught ? "caught" : `exit ${exit}`,
      target: "caught",
      ok: isCaught,
    },
  ];
}
