import { signalIn } from "../../lib/loop/agent/signals.ts";
import { assert, describe, it } from "../support/testing.ts";

const [BLOCKED, DONE] = ["BLOCKED", "CYCLE_DONE"].map((name) => `<promise>${name}</promise>`);

describe("signalIn", () => {
  const cases = [
    [["~~~", BLOCKED, "~~~"], undefined],
    [["````md", "```", BLOCKED, "```", "````"], undefined],
    [["```", "~~~", BLOCKED], undefined],
    [["~~~sh", BLOCKED, "~~~~", DONE], "CYCLE_DONE"],
    [["```a``` is code", DONE], "CYCLE_DONE"],
    [[BLOCKED, DONE], "BLOCKED"],
  ];
  for (const [lines, signal] of cases) {
    it(`finds ${signal} in ${lines.join(" / ")}, with either line end`, () => {
      for (const end of ["\n", "\r\n"]) assert.equal(signalIn(lines.join(end)), signal);
    });
  }
});
