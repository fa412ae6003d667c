// The lists here are model-written, in the shapes that other tools use.
import { parsePlan } from "../../lib/loop/plan/parse_plan.ts";
import { readTaskList } from "../../lib/loop/plan/lists/read_list.ts";
import { scratch } from "../support/scratch.ts";
import { assert, describe, it } from "../support/testing.ts";

function read(name, content, others = {}) {
  const text = typeof content === "string" ? content : JSON.stringify(content, null, 2);
  using folder = scratch({ [name]: text, ...others });
  return readTaskList(folder.path(name));
}

const states = ({ tasks }) => tasks.map(({ title, passes }) => `${passes ? "x" : "o"} ${title}`);
const order = ({ tasks }) => tasks.map(({ id, after }) => `${id}<${after}`);

describe("readTaskList, on a status", () => {
  const withKeys = (keys) => read("a.json", { tasks: [{ title: "A", ...keys }, { title: "B" }] });
  for (
    const [keys, expected] of [
      [{ completed: true }, "x A,o B"],
      [{ completed: false }, "o A,o B"],
      [{ Completed: "Yes" }, "x A,o B"],
      [{ is_done: true }, "x A,o B"],
      [{ state: "Closed" }, "x A,o B"],
      [{ status: "In Progress" }, "o A,o B"],
      [{ status: null, blocked: false, review: true }, "o A,o B"],
      [{ passes: false, completed: true }, "x A,o B"],
      [{ passes: true, status: "pending" }, "x A,o B"],
      [{ passes: false, status: "done" }, "o A,o B"],
      [{ passes: false, done: "when the tests pass" }, "o A,o B"],
      [{ status: "pending", previousStatus: "odd" }, "o A,o B"],
      [{ status: "won't fix" }, "o B"],
      [{ optional: true }, "o B"],
    ]
  ) it(`reads ${JSON.stringify(keys)}`, () => assert.equal(`${states(withKeys(keys))}`, expected));

  for (
    const [keys, cause] of [
      [{ status: "nearly" }, '"status": "nearly"'],
      [{ status: "not done" }, '"status": "not done"'],
      [{ status: 2 }, '"status": "2"'],
      [{ passes: false, state: ["done"] }, '"state": "["done"]"'],
      [{ completed: "half" }, '"completed": "half"'],
      [{ completed_at: "2020-01-02" }, '"completed_at": "2020-01-02"'],
      [{ open: false }, '"open": "false"'],
      [{ skip: "too hard" }, '"skip": "too hard"'],
      [{ subtasks: [{ status: "odd" }] }, 'a subtask with "status": "odd"'],
    ]
  ) {
    it(`refuses ${JSON.stringify(keys)}`, () => {
      const start = `a.json, line 3: task 1 has ${cause}, which is not understood`;
      assert.throws(() => withKeys(keys), ({ message }) => message.includes(start));
    });
  }

  it("is stricter than parsePlan is with an agent", () => {
    const tasks = [{ title: "A", status: "nearly" }, { title: "B", status: "blocked" }];
    assert.deepEqual(states(parsePlan(JSON.stringify({ tasks }))), ["o A", "o B"]);
  });
});

describe("readTaskList, on ralphy's YAML", () => {
  const yaml = `tasks:
  - title: Schema
    completed: true
  - title: Users
    parallel_group: 1
    check_command: touch ran
  - title: Posts
    completed: False
    parallel_group: 1
  - title: 1.10
`;

  it("reads what is completed, and runs a parallel group together", () => {
    const list = read("tasks.yaml", yaml);
    assert.deepEqual(states(list), ["x Schema", "o Users", "o Posts", "o 1.10"]);
    assert.deepEqual(order(list), ["T-001<", "T-002<T-001", "T-003<T-001", "T-004<T-002,T-003"]);
    assert.equal(list.tasks[1].check_command, undefined);
  });

  it("reads it under any name, and as Windows saves it", () => {
    const saved = `\ufeff${yaml.replaceAll("\n", "\r\n\r\n")}`;
    assert.deepEqual(states(read("list", saved)), ["x Schema", "o Users", "o Posts", "o 1.10"]);
  });

  it("follows a dependency that names a title", () => {
    const list = read("a.yml", "tasks:\n- {title: A, depends_on: [B]}\n- {title: B}\n");
    assert.deepEqual(order(list), ["T-001<T-002", "T-002<"]);
  });

  it("refuses broken YAML, and a list that holds itself", () => {
    assert.throws(() => read("a.yml", "tasks:\n- title: a: b\n"), /Cannot read .*line 2/);
    assert.throws(() => read("a.yml", "tasks: &a\n- title: A\n  more: *a\n"), /too deeply/);
  });
});

describe("readTaskList, on task-master's tags", () => {
  const task = (id, status, more) => ({
    id,
    title: `Job ${id}`,
    status,
    dependencies: [],
    ...more,
  });
  const tags = { search: { tasks: [task(9, "pending")] }, master: { tasks: [task(1, "done")] } };

  it("orders by priority and dependencies, and says what is left out", () => {
    const subtasks = [task(1, "done"), task(2, "cancelled"), task(3, "pending")];
    const tasks = [
      task(1, "done", { priority: "low", dependencies: [99] }),
      task(2, "in-progress", { priority: "medium", dependencies: [1, 4], subtasks }),
      task(3, "pending", { priority: "high", dependencies: ["2.3"] }),
      task(4, "cancelled"),
      task(5, "deferred"),
      task(6, "pending", { dependencies: [7] }),
      task(7, "pending", { dependencies: [5] }),
    ];
    const list = read("tasks.json", { master: { tasks, metadata: {} } });
    assert.deepEqual(states(list), ["o Job 3", "o Job 2", "x Job 1"]);
    assert.deepEqual(order(list), ["3<2", "2<1", "1<"]);
    assert.deepEqual(list.tasks[1].subtasks, [task(1, "done"), task(3, "pending")]);
    assert.deepEqual(list.notes, [
      'Left out, as "cancelled": "4: Job 4", "Subtask of 2: Job 2".',
      'Left out, as "deferred": "5: Job 5".',
      'Left out, as waiting for a task that is left out: "6: Job 6", "7: Job 7".',
    ]);
  });

  it("takes the tag in use, or else master, or else the only one", () => {
    const inUse = read("tasks/tasks.json", tags, { "state.json": '{"currentTag": "search"}' });
    assert.deepEqual(states(inUse), ["o Job 9"]);
    assert.deepEqual(inUse.notes, ['Left out, as tags other than "search": "master".']);
    assert.deepEqual(states(read("tasks/tasks.json", tags)), ["x Job 1"]);
    assert.deepEqual(states(read("tasks/tasks.json", { search: tags.search })), ["o Job 9"]);
  });

  it("refuses to guess a tag, and names the line of a fault under one", () => {
    assert.throws(() => read("t/a.json", { a: tags.search, b: tags.search }), /tags "a", "b", and/);
    const tasks = [task(1, "pending", { dependencies: [2] })];
    assert.throws(() => read("a.json", { master: { tasks } }), /line 4: task 1 comes after 2/);
  });
});

describe("readTaskList, on beads' JSON Lines", () => {
  const issue = (id, status, links = {}, priority = 2) => {
    const dependencies = Object.entries(links).map(([to, type]) => ({ depends_on_id: to, type }));
    return JSON.stringify({ id, title: id, status, priority, dependencies });
  };

  it("waits for what blocks an issue or its parent, and ends a parent after its children", () => {
    const lines = [
      issue("epic", "open", { base: "blocks" }),
      issue("child", "in_progress", { epic: "parent-child", old: "related" }),
      "",
      '{"_type":"memory","key":"tabs","value":"Use tabs"}',
      issue("base", "open", { gone: "blocks", elsewhere: "blocks", old: "blocks" }, 0),
      issue("old", "closed"),
      issue("gone", "tombstone"),
      issue("ice", "deferred"),
      issue("cube", "open", { ice: "parent-child" }),
    ];
    const list = read("issues.jsonl", lines.join("\n"));
    assert.deepEqual(states(list), ["o base", "o epic", "o child", "x old"]);
    assert.deepEqual(order(list), ["base<old", "epic<base,child", "child<base", "old<"]);
    assert.deepEqual(list.notes, [
      'Left out, as "tombstone": "gone: gone".',
      'Left out, as "deferred": "ice: ice".',
      'Left out, as waiting for a task that is left out: "cube: cube".',
    ]);
  });

  it("reads a single line, and several under any name", () => {
    assert.deepEqual(states(read("a.jsonl", issue("a", "open"))), ["o a"]);
    const two = `${issue("a", "open")}\n${issue("b", "closed")}\n`;
    assert.deepEqual(states(read("export", two)), ["o a", "x b"]);
  });

  it("names a line that is broken, and refuses too many", () => {
    const line = `${issue("a", "open")}\n`;
    assert.throws(() => read("a.jsonl", `${line}\n{"id": b}\n`), /line 3: it is not valid JSON/);
    assert.throws(() => read("a.jsonl", line.repeat(2001)), /over 2000 tasks/);
  });
});

describe("readTaskList, on headings that are tasks", () => {
  const second =
    "- [x] Write a test\n\nRun:\n\n````md\n```\n### Task 9: No\n-[ ]No\n```\n````\n\n" +
    "#### Then\n\n- [ ] Pass it\n- [ ] Commit";
  const plan = `# Dates

Keep it small.

### Task 1: Lex

- [x] Tokens
- [ ]* Fuzz

### Task 2: Parse

${second}

### Task 3: Document

Only words.

### Task 4: Translate (optional)

## Success criteria

- [ ] It is fast
`;

  it("makes one whole task of each, with its boxes as steps", () => {
    const list = read("plan.md", plan);
    assert.deepEqual(states(list), ["x Task 1: Lex", "o Task 2: Parse", "o Task 3: Document"]);
    assert.partialDeepStrictEqual(list.tasks[1], {
      description: `### Task 2: Parse\n\n${second}`,
      steps: ["Write a test", "Pass it", "Commit"],
      context: "Keep it small.",
    });
    assert.match(list.rest.about, /## Success criteria\n\n- \[ \] It is fast$/);
    assert.deepEqual(list.notes, [
      "Left out: 1 box in code blocks or comments.",
      'Left out, under "Task 4: Translate (optional)": "Task 4: Translate (optional)".',
      'Left out, as optional: "(optional) Fuzz".',
      `Left out, as boxes under no task's heading: "It is fast".`,
    ]);
  });

  for (
    const [text, expected] of [
      ["## ITERATION 1 - A\n## [x] **Task 2b:** B\n- [ ] C", "o ITERATION 1 - A,x **Task 2b:** B"],
      ["## Task 1: All\n### Task 1.1: A\n### Task 1.2: B", "o Task 1.1: A,o Task 1.2: B"],
      ["## Task 1: All\n- [x] A\n### Task 1a: B", "x Task 1: All,o Task 1a: B"],
      ["## Task 1: A ✅\n- [x] B\n## Task 2: C\nStatus: pending", "x Task 1: A ✅,o Task 2: C"],
      ["### Task 1: A\n- [x] B\n### Tests\n- [ ] C", "o Task 1: A"],
      ["# Task 7: The title\n- [ ] A\n- [x] B", "o A,x B"],
      ["## Task list\n- [ ] A\n## Task API: v2\n- [x] B", "o A,x B"],
    ]
  ) {
    it(`reads ${JSON.stringify(text)}`, () =>
      assert.equal(`${states(read("a.md", text))}`, expected));
  }

  for (
    const rest of ["A ✅", "✅ A", "A (done)", "A - SKIPPED", "A\n**Status:** nearly", "A\n- [~] B"]
  ) {
    it(`refuses the mark in ${JSON.stringify(rest)}`, () => {
      assert.throws(() => read("a.md", `## Task 1: ${rest}`), /not clear whether/);
    });
  }
});

describe("readTaskList, on boxes that are not asked for", () => {
  it("leaves out Kiro's optional tasks, and takes a begun one as open", () => {
    const list = read(
      "tasks.md",
      "- [-] 1. Model\n  - [x] 1.1 Types\n  - [ ]* 1.2 Tests\n    - [ ] Fuzz\n- [ ]\\* 2. Docs\n- [ ]*Ship*\n",
    );
    assert.deepEqual(states(list), ["o 1. Model", "x 1.1 Types", "o *Ship*"]);
    assert.deepEqual(list.notes, [
      "Taken as begun, and still to do: 1 box marked [-].",
      'Left out, as optional: "(optional) 1.2 Tests", "Fuzz", "(optional) 2. Docs".',
    ]);
  });

  const under = (line) => read("a.md", `- [ ] A\n\n${line}\n\n- [ ] B\n\n## Next\n- [ ] C\n`);
  for (
    const line of [
      "## Out of scope",
      "## OUT-OF-SCOPE for v1",
      "## 5. 🚀 Future enhancements",
      "## Phase 3 (Future)\n### Search",
      "## Non-goals / Later",
      "**Nice to have:**",
    ]
  ) {
    it(`leaves out what is under ${JSON.stringify(line)}`, () =>
      assert.deepEqual(states(under(line)), ["o A", "o C"]));
  }

  for (
    const line of [
      "## Future-proof the API",
      "## Optional chaining",
      "## Goals and non-goals",
      "## Tests (OPTIONAL - only if asked for)",
    ]
  ) {
    it(`keeps what is under "${line}"`, () =>
      assert.deepEqual(states(under(line)), ["o A", "o B", "o C"]));
  }

  it("says why there is no task, if all are left out", () => {
    assert.throws(() => read("a.md", "## Future\n- [?] B"), /no tasks.* under "Future": "B"\./);
  });
});
