// A round of 36 ideas among 50,000 files, each with a quote, a `path:line` and a path that is new.
import { setTimeout as sleep } from "node:timers/promises";
import { lookUp } from "../../lib/riff/evidence/look_up.ts";
import { momentIn } from "../../lib/session/moment.ts";
import { commitAll, project } from "../loop/project.ts";
import { run } from "../support/run.ts";
import { medians, ratio } from "./measure.ts";

export default async function () {
  using p = project();
  for (let folder = 0; folder < 500; folder++) {
    for (let file = 0; file < 100; file++) {
      const lines = file === 7 ? 300 : 1;
      const text = Array.from({ length: lines }, (_, n) => `value_${n} = ${folder}\n`).join("");
      p.write(`src/${folder}/m${folder}_${file}.py`, text);
    }
  }
  // Git reads a file again if it is only a moment old.
  await sleep(2000);
  await commitAll(p);

  const statements = Array.from({ length: 36 }, (_, n) => ({
    texts: [`Move m${n + 99}_7.py:250 to src/new/${n}.py, e.g. by os.rename`],
    evidence: [{ path: `src/${n}/m${n}_7.py`, quote: `value_280 = ${n}` }],
  }));
  const grounds = { dir: p.dir, session: p.path("sessions/s"), context: [], repo: true };
  async function check() {
    const findings = await lookUp(statements, { ...grounds, ...await momentIn(p.dir) });
    const shown = findings.flatMap(({ citations }) => citations).filter(({ lines }) => lines);
    if (shown.length !== 72) throw new Error(`Only ${shown.length} citations were found`);
  }
  const times = await medians([check, () => run(["git", "status"], { cwd: p.dir })], {
    rounds: 11,
  });
  return [ratio("looking up 36 ideas' citations among 50,000 files, against git status", times, 3)];
}
