// Runs that earlier releases stored, each with what its release showed of it and did next. Never edit
// one to pass these tests.
import { join } from "node:path";
import { namesIn } from "../../lib/files/exists.ts";
import { RUN_FORMAT } from "../../lib/loop/run/run_folder.ts";
import { claimWorkspace } from "../../lib/loop/workspace/claim_workspace.ts";
import { findRun } from "../../lib/loop/workspace/find_run.ts";
import { ROOT } from "../support/scratch.ts";
import { assert, describe, it } from "../support/testing.ts";
import { carryOn, thaw, viewsOf } from "./project.ts";

// What the next call must still be told, though only the stored files know it.
const REMEMBERED = {
  "stopped-in-a-checkout": ["D", /not ok \d tests\/d_test\.sh[^]*Use capitals/],
  "stopped-on-a-branch": ["B", /Which B\?[^]*Use capitals/],
  "stopped-without-git": ["B", /Which B\?[^]*Use capitals/],
};

/** `value` without the fields that later releases have added to `old`. A list keeps every entry. */
function withFieldsOf(old, value) {
  if (Object(old) !== old || Object(value) !== value) return value;
  if (Array.isArray(value)) return value.map((entry, index) => withFieldsOf(old[index], entry));
  return Object.fromEntries(
    Object.keys(old).map((key) => [key, withFieldsOf(old[key], value[key])]),
  );
}

/** Converts the run as a start would, without starting it. A cleaned one has no worktree to lock. */
async function viewsOnceConverted(loop) {
  const found = await findRun(loop.dir);
  if (found.repository) (await claimWorkspace(found))[Symbol.dispose]();
  return viewsOf(loop.riffloop);
}

/** Without the paths inside .git, which a conversion changes. */
const unplaced = (views) => JSON.parse(JSON.stringify(views).replace(/\.git\/[^\s"]+/g, ".git"));

describe("a run of format 2, in a project that has a requests.json of its own", () => {
  it("can be revised", async () => {
    using loop = await thaw(join(ROOT, "tests/fixtures/format-2-runs/stopped-in-a-checkout"));
    loop.write("requests.json", "{}");
    const { stdout, stderr } = await loop.riffloop("loop revise 'Use commas' --plan-only");
    assert.match(stdout + stderr, /Request 1: Use commas/);
  });
});

for (const format of [2, 3]) {
  const folder = join(ROOT, `tests/fixtures/format-${format}-runs`);
  describe(`a run of format ${format}`, () => {
    for (const name of namesIn(folder).flatMap((file) => /.*(?=\.json$)/.exec(file) ?? [])) {
      it(`looks as it did, and carries on with no call repeated: ${name}`, async () => {
        using loop = await thaw(join(folder, name));
        const { views, carried_on } = loop.frozen;
        assert.deepEqual(withFieldsOf(views, await viewsOf(loop.riffloop)), views);
        if (format < RUN_FORMAT) {
          const converted = unplaced(await viewsOnceConverted(loop));
          assert.deepEqual(withFieldsOf(unplaced(views), converted), unplaced(views));
        }
        assert.deepEqual(await carryOn(loop, { branch: views.status.branch }), carried_on);
        const [task, words] = REMEMBERED[name] ?? [];
        if (task) assert.match(loop.lastPrompt(task), words);
      });
    }
  });
}
