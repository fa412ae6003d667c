import { basename, dirname } from "node:path";
import { createSession } from "../../lib/session/folder/create_session.ts";
import { findSession } from "../../lib/session/folder/find_session.ts";
import { filesIn } from "../support/project.ts";
import { scratch } from "../support/scratch.ts";
import { assert, describe, it } from "../support/testing.ts";

const create = ({ dir }, session) =>
  createSession(dir, { kind: "rally", title: "x", settings: {}, ...session });

describe("createSession", () => {
  const slugs = {
    "../x": /^x$/,
    "Don't ship the Café!": /^dont-ship-the-cafe$/,
    "빌드가 느린 이유": /^[0-9a-f]{6}$/,
    ["long words ".repeat(30)]: /^(long-words-){2}long$/,
    ["x".repeat(300)]: /^x{28}$/,
  };
  for (const [title, slug] of Object.entries(slugs)) {
    it(`gives ${title.slice(0, 22)} a safe folder`, () => {
      using project = scratch();
      const folder = create(project, { title });
      assert.equal(dirname(folder), project.path("sessions"));
      assert.match(basename(folder).replace(/^\d{4}-\d\d-\d\d-rally-/, ""), slug);
    });
  }

  it("numbers a folder whose name is taken", () => {
    using project = scratch();
    const [first, ...later] = [1, 2, 3].map(() => create(project));
    assert.deepEqual(later, [`${first}-2`, `${first}-3`]);
  });

  it("refuses a name that is taken or is a path, and leaves nothing behind", () => {
    using project = scratch();
    create(project, { name: "mine" });
    assert.throws(() => create(project, { name: "mine" }), /sessions\/mine exists/);
    for (const name of ["../x", "a/b", "a\\b", "..", ".hidden", "-x", "a:b", ""]) {
      assert.throws(() => create(project, { name }), { name: "InputError", message: /not a path/ });
    }
    assert.deepEqual(Object.keys(filesIn(project.dir)), ["sessions/mine/session.md"]);
  });
});

describe("findSession", () => {
  it("takes a name, a path or a unique part, and explains the rest", () => {
    using project = scratch();
    const [short, long] = ["cache", "cache-two"].map((name) => create(project, { name }));
    const find = (reference) => findSession(project.dir, reference);
    assert.deepEqual(["cache", "sessions/cache/", `${short}/session.md`].map(find), [
      short,
      short,
      short,
    ]);
    assert.equal(find("TWO"), long);
    assert.throws(() => find("cach"), /Give more of its name:\n {2}cache\n {2}cache-two/);
    assert.throws(() => find("cahce"), /Did you mean "cache"/);
  });
});
