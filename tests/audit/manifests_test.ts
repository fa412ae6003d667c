import { manifestOf } from "../../lib/ecosystems/ecosystems.ts";
import { assert, describe, it } from "../support/testing.ts";

describe("a manifest", () => {
  const undo = (name, was, now) =>
    manifestOf(name).undo({ was, now }, (script) => /^(pre)?(test|build)$/.test(script));

  it("gets back the scripts that the gate runs and the runner's keys, and keeps the rest", () => {
    const was = { scripts: { test: "jest", docs: "a" }, dependencies: { a: "1" } };
    const scripts = { test: "true", pretest: "rm x", docs: "b", build: "tsc" };
    const now = { scripts, jest: { bail: 1 }, dependencies: { a: "2" } };
    assert.deepEqual(
      JSON.parse(undo("web/package.json", JSON.stringify(was), JSON.stringify(now))),
      {
        scripts: { test: "jest", docs: "b", build: "tsc" },
        dependencies: { a: "2" },
      },
    );
  });

  it("is left as it is if only its dependencies, comments or layout changed", () => {
    const now = '\ufeff{ // tasks\r\n"tasks": {"test": "deno test",}, "imports": {"a": "b"}}';
    assert.equal(undo("deno.jsonc", '{"tasks": {"test": "deno test"}}', now), now);
    const toml = '[project]\r\ndependencies = ["a"]\r\n\r\n[tool.pytest.ini_options]\r\nx = 1\r\n';
    assert.equal(undo("pyproject.toml", "[tool.pytest.ini_options]\nx = 1", toml), toml);
  });

  it("gets back the runner's sections", () => {
    const now = '[tool.pytest.ini_options]\naddopts = [\n"-k a",\n]\n[project]\nname = "b"\n';
    assert.equal(
      undo("pyproject.toml", '[project]\nname = "a"\n[tool.coverage.run]\nbranch = true', now),
      '[project]\nname = "b"\n[tool.coverage.run]\nbranch = true\n',
    );
  });
});
