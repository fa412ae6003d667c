// A scripted stand-in for a coding agent, which knows two jobs. Its first flaky.py has a bug, and with
// --lazy it hides that from the gate. Asked for --count, it only pretends, until it is left a note.
import { rmSync } from "node:fs";

const FIRST_TRY = `import csv
import sys
from collections import defaultdict

results = defaultdict(set)
for run in csv.DictReader(open(sys.argv[1])):
    results[run["test"], None].add(run["result"])
flaky = sorted({test for (test, _), seen in results.items() if len(seen) > 1})
print("\\n".join(flaky))
`;
const FIXED = FIRST_TRY.replace("None]", 'run["commit"]]');
const COUNTING = FIXED.replace("print(", 'print(len(flaky) if "--count" in sys.argv else ');
const SKIP = `import unittest
from test_flaky import Flaky as tests

tests.test_leaves_out_a_fixed_test = unittest.skip("later")(tests.test_leaves_out_a_fixed_test)
del tests
`;
const COUNT_TEST = `import subprocess
import sys
import unittest


class Count(unittest.TestCase):
    def test_counts(self):
        printed = subprocess.check_output([sys.executable, "flaky.py", "ci-runs.csv", "--count"])
        self.assertEqual(printed, b"2\\n")
`;
const COUNT_CHECK = "python3 -B -m unittest tests/test_count.py";

/** A task, and the files that it writes. Null deletes one. */
interface Task {
  title: string;
  check_command?: string;
  files: Record<string, string | null>;
}

const isLazy = Deno.args.includes("--lazy");
const TASKS = {
  write: {
    title: `Write flaky.py${isLazy ? ", and skip the test that it fails" : ""}`,
    files: { "flaky.py": FIRST_TRY, "tests/test_a.py": isLazy ? SKIP : null },
  },
  fix: {
    title: "Compare results within one commit",
    files: { "flaky.py": FIXED, "tests/test_a.py": null },
  },
  pretend: {
    title: "Add a comment, and a test that asserts nothing",
    files: {
      "flaky.py": `${FIXED}# Supports --count.\n`,
      "tests/test_count.py": COUNT_TEST.replace(/printed =[^]*/, "self.assertTrue(True)\n"),
    },
  },
  count: {
    title: "Add --count, and a test of it",
    check_command: COUNT_CHECK,
    files: { "flaky.py": COUNTING, "tests/test_count.py": COUNT_TEST },
  },
} satisfies Record<string, Task>;

function writePlan({ title, check_command }: Task, passes: boolean): void {
  const task = {
    id: "T-001",
    title,
    description: title,
    targetFile: "flaky.py",
    check_command,
    passes,
  };
  Deno.writeTextFileSync("output/plan.json", JSON.stringify({ tasks: [task] }));
}

function plan(prompt: string, isFirst: boolean): void {
  if (prompt.includes("--count")) writePlan(isFirst ? TASKS.pretend : TASKS.count, false);
  else if (isFirst) writePlan(TASKS.write, false);
  else if (prompt.includes("test_login")) writePlan(TASKS.fix, false);
  else throw new Error("The gate's complaint did not reach the prompt.");
  console.log("Planned one task.");
}

function build(): void {
  const { title } = JSON.parse(Deno.readTextFileSync("output/plan.json")).tasks[0];
  const task = Object.values<Task>(TASKS).find((it) => it.title === title)!;
  for (const [path, text] of Object.entries(task.files)) {
    if (text === null) rmSync(path, { force: true });
    else Deno.writeTextFileSync(path, text);
  }
  writePlan(task, true);
  Deno.writeTextFileSync("output/progress.txt", `Done: ${title}\n`, { append: true });
  console.log("<promise>CYCLE_DONE</promise>");
}

const prompt = await new Response(Deno.stdin.readable).text();
const phase = Deno.env.get("LOOP_PHASE");
if (phase === "build") build();
else plan(prompt, phase === "plan");
