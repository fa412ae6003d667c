// The lists here are model-written, in the shapes that other tools use.
import { readTaskList } from "../../lib/loop/plan/lists/read_list.ts";
import { readyTasks } from "../../lib/loop/plan/task_order.ts";
import { scratch } from "../support/scratch.ts";
import { assert, describe, it } from "../support/testing.ts";

function read(content) {
  const text = typeof content === "string" ? content : JSON.stringify(content, null, 2);
  using folder = scratch({ list: text });
  return readTaskList(folder.path("list"));
}

const brief = (content) => read(content).tasks.map((it) => `${it.id}|${it.title}|${it.passes}`);

const SPEC_KIT = `# Tasks: Albums

## Format: \`[ID] [P?] [Story] Description\`

- **[P]**: Can run in parallel

## Phase 1: Setup

- [X] T001 Create the layout
- [ ] T002 [P] Add the linter
- [ ] T003 [P] Add the formatter

## Phase 2: Albums

**Goal**: People can group photos.

### Tests

- [ ] T004 [P] [US1] Test albums in tests/albums.ts

### Implementation

- [ ] T010 [P] [US1] Add Album
- [ ] T010a [P] [US1] Add Photo
- [ ] T011 [P] [US1] Join them (depends on T010)
- [ ] T012 Wire it up

## Notes

- [P] marks a task that shares no file with its neighbours
`;

describe("readTaskList, on JSON", () => {
  const story = (id, priority, more) => ({
    id,
    title: `Story ${id}`,
    priority,
    passes: false,
    ...more,
  });

  it("orders user stories by priority, and keeps all that they say", () => {
    const whole = { description: "As a user…", acceptanceCriteria: ["One", "Two"], notes: null };
    const userStories = [
      story("C", 2),
      story("A", 1, whole),
      story("D", 10),
      story("B", 1, { passes: true }),
    ];
    const { tasks, rest } = read({ project: "P", userStories });
    assert.deepEqual(tasks.map(({ id, passes }) => id + passes), [
      "Afalse",
      "Btrue",
      "Cfalse",
      "Dfalse",
    ]);
    assert.deepEqual(tasks[0], story("A", 1, { ...whole, notes: "" }));
    assert.deepEqual(rest, { project: "P" });
  });

  it("gives a feature list ids and titles", () => {
    const features = [
      { category: "ui", description: "It has a button", steps: ["Open", "Click"], passes: true },
      { category: "ui", description: "It is blue", steps: [], passes: false },
    ];
    assert.deepEqual(brief(features), ["T-001|It has a button|true", "T-002|It is blue|false"]);
    assert.deepEqual(read(features).tasks[0].steps, ["Open", "Click"]);
    assert.deepEqual(brief({ features }), brief(features));
  });

  it("follows dependencies, whatever the order of the list", () => {
    const { tasks } = read([
      { id: 1, description: "Second", dependencies: [2], passes: false },
      { id: 2, description: "First", passes: false },
    ]);
    assert.deepEqual(readyTasks(tasks).map(({ title }) => title), ["First"]);
  });

  it("reads keys in any letter case", () => {
    assert.deepEqual(brief({ UserStories: [{ ID: "A", Title: "One", Passes: "TRUE" }] }), [
      "A|One|true",
    ]);
  });

  it("reads a priority in words, and a status in place of passes", () => {
    const features = [["low", "todo"], ["High", "Done"], ["medium"]]
      .map(([priority, status]) => ({ id: priority, title: "A", priority, status }));
    assert.deepEqual(brief(features), ["High|A|true", "medium|A|false", "low|A|false"]);
  });

  it("names the line of a fault", () => {
    const userStories = [story("A", 2, { dependencies: ["Z"] }), story("B", 1)];
    assert.throws(() => read({ userStories }), /list, line 3: task 1 comes after Z, which is not/);
    assert.throws(() => read('{\n"userStories": [\n'), /list, line \d: it is not valid JSON/);
  });
});

describe("readTaskList, on Markdown", () => {
  it("takes every box, with its nested lines, heading and parent", () => {
    const text = "# Plan\n## Parser\nKeep it small.\n- [x] Lex\n- [ ] Parse\n  in one pass\n" +
      "  - no backtracking\n  - [ ] Dates\n- a remark\n  1. [X] Numbers\n\n> * [ ] Quoted\n";
    assert.deepEqual(brief(text), [
      "T-001|Lex|true",
      "T-002|Parse|false",
      "T-003|Dates|false",
      "T-004|Numbers|true",
      "T-005|Quoted|false",
    ]);
    const [, parse, dates] = read(text).tasks;
    assert.equal(parse.description, "Parse\nin one pass\n- no backtracking\n- [ ] Dates");
    assert.deepEqual([dates.part_of, dates.section], ["Parse", "Plan > Parser"]);
    assert.match(dates.context, /Keep it small/);
  });

  it("keeps the text that is in no task, and says which items have no box", () => {
    const { tasks, rest, notes } = read(
      "# Todo\nSpare billing/\n- Auth\n  - [ ] Test\n- [ ] Ship\n\n## Notes\nKeep IE11\n",
    );
    assert.partialDeepStrictEqual(tasks, [{ part_of: "Auth" }, {
      context: "Spare billing/\nAuth",
    }]);
    assert.match(rest.about, /Spare billing[^]*# Notes\nKeep IE11/);
    assert.deepEqual(notes, ["No task was made of 1 list item with no box."]);
  });

  it("takes a box in a heading, and leaves a task's code as it is", () => {
    const code = "```\n-[x]b\n```";
    const { tasks } = read(`### [x] One\nWhy.\n- [ ] Two\n${code.replace(/^/gm, "  ")}\n`);
    assert.partialDeepStrictEqual(tasks, [
      { title: "One", context: "Why.", passes: true },
      { description: `Two\n${code}` },
    ]);
  });

  it("keeps the plan small, however many tasks are marked [P]", () => {
    const { tasks } = read(`## A\n${"- [ ] [P] a\n".repeat(1000)}`.repeat(2));
    assert.equal(Math.max(...tasks.map(({ after }) => after.length)), 50);
  });

  it("leaves out boxes in code and comments, and says so", () => {
    const { tasks, notes } = read(
      "- [ ] Real\n\n```\n- [ ] No\n- [?] No\n```\n<!--\n- [ ] No\n-->\n",
    );
    assert.deepEqual([tasks.length, notes], [1, ["Left out: 3 boxes in code blocks or comments."]]);
  });

  it("reads boxes as people type and save them", () => {
    const clean = brief("- [ ] A\n- [x] B\n- [ ] C\n");
    for (
      const text of [
        "\ufeff- [ ] A\r\n- [X] B\r\n\r\n- [ ] C",
        "-[ ] A\n- [ x] B\n- []C\n",
        "* [\u00a0] A  \n+\t[x]\u00a0B\n1) [ ] C\n",
        "Some text\n2. [ ] A\n3. [x] B\n4. [ ][US1] C\n",
        "[ ] A\n[x] B\n• [ ] C\n",
        "- [ ] A\n\x1b[32m- [x] B\x1b[0m\n\u00a0- [ ] C\n",
        "<details><summary>More</summary>\n- [ ] A\n- [x] B\n- [ ] C\n</details>\n",
      ]
    ) assert.deepEqual(brief(text), clean, JSON.stringify(text));
  });

  it("refuses JSON that is nested too deeply, whether or not it is valid", () => {
    const deep = "[".repeat(200_000);
    for (const end of ["", `${"]".repeat(200_000)}}]}`]) {
      assert.throws(() => read(`{"tasks": [{"title": "A", "more": ${deep}${end}`), /too deeply/);
    }
  });

  it("refuses more lines than it can read quickly", () => {
    assert.throws(() => read(`- [ ] A\n${"b\n".repeat(20_000)}`), /over 20000 lines/);
  });

  it("reads a .json file as JSON, whatever it starts with", () => {
    using folder = scratch({ "a.json": '```\n[{"description": "A", "passes": false}]\n```' });
    assert.equal(readTaskList(folder.path("a.json")).tasks.length, 1);
  });

  it("takes no link or reference for a box", () => {
    assert.deepEqual(brief("[docs](a.md)\n\n- [x](a.md)\n- [1] A book\n- [ ] Real"), [
      "T-001|Real|false",
    ]);
  });

  it("keeps ids, and makes each unique", () => {
    const text =
      "- [ ] First\n- [ ] **T-001**: A\n- [ ] US-7: B\n- [ ] US-7: C\n- [ ] UTF-8 names\n- [ ] [T9] D";
    assert.deepEqual(brief(text).map((line) => line.replace("|false", "")), [
      "T-001.1|First",
      "T-001|A",
      "US-7|B",
      "US-7.4|C",
      "T-005|UTF-8 names",
      "T9|D",
    ]);
  });

  it("runs spec-kit's phases in order, and its [P] tasks together", () => {
    const { tasks } = read(SPEC_KIT);
    assert.deepEqual(tasks.map(({ id, after }) => `${id}<${after}`), [
      "T001<",
      "T002<T001",
      "T003<T001",
      "T004<T002,T003",
      "T010<T004",
      "T010a<T004",
      "T011<T010,T010a",
      "T012<T011",
    ]);
    assert.equal(tasks[3].title, "Test albums in tests/albums.ts");
    assert.match(tasks[4].context, /People can group photos/);
  });

  for (
    const [what, text, message] of [
      [
        "a box that is neither ticked nor empty",
        "- [~] Half done",
        /not clear whether "\[~\] Half done"/,
      ],
      ["a box with no text", "- [ ] A\n- [ ]\n", /box 2 has no text/],
      ["a task that is struck out", "- [ ] ~~A~~\n", /not clear whether/],
      ["a merge conflict", "<<<<<<< a\n- [ ] A\n=======\n- [x] A\n>>>>>>> b\n", /merge conflict/],
      ["endless nesting", `${"> ".repeat(5000)}- [ ] A`, /line 1 is nested too deeply/],
      ["too many tasks", "- [ ] A\n".repeat(2001), /over 2000 tasks/],
      ["prose", "# A PRD\n\n- It is fast\n", /no tasks[^]*--from/],
      ["an empty file", "", /no tasks[^]*--from/],
      ["other JSON", '{"name": "x"}', /no tasks[^]*--from/],
      ["an empty list", "[]", /no tasks[^]*--from/],
    ]
  ) it(`refuses ${what}`, () => assert.throws(() => read(text), message));
});

describe('a list under "tasks" that has no passes', () => {
  it("is read by its status and dependencies", () => {
    const tasks = [{ id: "1", title: "a", status: "done" }, {
      id: "2",
      title: "b",
      dependencies: ["3"],
    }, { id: "3", title: "c" }];
    assert.deepEqual(readyTasks(read({ tasks }).tasks).map(({ id }) => id), ["3"]);
  });
});
