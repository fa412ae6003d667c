import stringWidth from "fast-string-width";
import { LoopPanel } from "../../lib/cli/terminal/loop_panel.ts";
import { assert, describe, it } from "../support/testing.ts";

const plan = (count, done, title = "Write it") => ({
  type: "plan",
  tasks: Array.from({ length: count }, (_, n) => ({ id: `T${n}`, title, passes: n < done })),
});
const step = (task, phase = "build") => ({ type: "step", phase, task, log: `${task}.log` });
const doing = (task, action) => ({
  type: "activity",
  log: `${task}.log`,
  activity: { type: "tool", action },
});

function draw(events, frame) {
  const panel = new LoopPanel(false);
  for (const event of [{ type: "start", objective: "Dates\nparse", max_calls: 50 }, ...events]) {
    panel.note(event);
  }
  return panel.lines({ columns: 79, rows: 23, spinner: "*", ...frame });
}

describe("LoopPanel", () => {
  it("shows the objective, each task's state, each call's action, and the totals", () => {
    const lines = draw([
      plan(5, 1),
      step("T0"),
      { type: "call", log: "T0.log", outcome: "ok", cost: 0.25 },
      { type: "task", task: "T1", outcome: "set aside" },
      step("T2"),
      step("T3"),
      doing("T2", "Edit src/a.ts"),
      doing("T3", "Run npm test"),
    ]);
    assert.deepEqual(lines.slice(1).map((line) => line.replace(/ +[\d.]+ s/, " TIME")), [
      "Dates parse",
      "  ✓ T0 Write it",
      "  ✗ T1 Write it",
      "  * T2 Write it",
      "      build TIME  Edit src/a.ts",
      "  * T3 Write it",
      "      build TIME  Run npm test",
      "  · T4 Write it",
      "1 of 5 tasks done · 1 of 50 calls · TIME · $0.25",
    ]);
  });

  it("does not tick a task while its check runs", () => {
    assert.match(
      draw([plan(1, 1), step("T0", "verify_task")]).join("\n"),
      /\* T0[^]*0 of 1 task done/,
    );
  });

  it("fits any plan and any text on the screen", () => {
    const hostile = `\x1b[2J\x1b]0;title\x07日本語\r\n${"wide ".repeat(99)}`;
    const busy = ["T100", "T101", "T190"];
    const events = [
      plan(200, 100, hostile),
      ...busy.flatMap((id) => [step(id), doing(id, hostile)]),
    ];
    for (const rows of [12, 23, 60]) {
      const lines = draw(events, { rows });
      assert.ok(lines.length <= rows, `${lines.length} lines in ${rows} rows`);
      assert.deepEqual(lines.filter((line) => stringWidth(line) > 79 || /\p{Cc}/u.test(line)), []);
      assert.deepEqual(lines.join("\n").match(/(?<=\* )T\d+/g), busy);
    }
  });
});
