"""A scripted stand-in for a coding agent. Its first try has a bug, which the objective gate finds."""
import json
import os
import sys
from pathlib import Path

PLAN = Path("output/plan.json")

FIRST_TRY = """\
import csv
import sys
from collections import defaultdict

results = defaultdict(set)
for run in csv.DictReader(open(sys.argv[1])):
    results[run["test"], None].add(run["result"])
for test in sorted({test for (test, _), seen in results.items() if len(seen) > 1}):
    print(test)
"""


def plan(title):
    task = {"id": "T-001", "title": title, "description": title, "targetFile": "flaky.py"}
    PLAN.write_text(json.dumps({"tasks": [{**task, "passes": False, "notes": ""}]}))
    print("Planned one task.")


def build():
    script = Path("flaky.py")
    if script.exists():
        script.write_text(script.read_text().replace("None]", 'run["commit"]]'))
    else:
        script.write_text(FIRST_TRY)
    [task] = json.loads(PLAN.read_text())["tasks"]
    PLAN.write_text(json.dumps({"tasks": [{**task, "passes": True}]}))
    with open("output/progress.txt", "a") as progress:
        print("Done:", task["title"], file=progress)
    print("<promise>CYCLE_DONE</promise>")


prompt = sys.stdin.read()
phase = os.environ["LOOP_PHASE"]
if phase == "plan":
    plan("Write flaky.py")
elif phase == "build":
    build()
elif "test_login" in prompt:
    plan("Compare results within one commit")
else:
    sys.exit("The gate's complaint did not reach the prompt.")
