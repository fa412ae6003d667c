# Fill this in, then carry on with: riffloop run SESSION
# Only objective and objective_checks are required. To use an example, delete the "# " before it.
# Put quotes round text that holds ": " or " #", or that starts with punctuation.

# 1. KEY OBJECTIVE
# What is true when the work is done, as one sentence that someone could observe.
objective:

# One of generate (files), transform (code), report or other.
kind:

# How a script can tell. The loop is not done until all of these pass. If the project has a test
# command, start with that: text is easy to satisfy without doing the work. A check must be able
# to fail, and must not call a model.
objective_checks:
  # - command: npm test                 # exits 0
  # - file: report.md                   # exists, and
  #   contains: ["## Conclusion"]       #   holds this literal text
  #   matches: ["^Total: [0-9]+"]       #   has a line that matches this grep -E pattern
  # - count: regions.json               # a JSON array is long enough
  #   path: items                       #   leave out for the top-level array
  #   at_least: 10
  # - signal: output/approved           # this file has appeared
  # - custom: '[ -s a.txt ] || gaps+=("a.txt is empty")'

# 2. DELIVERABLES
# Where the work goes: output (the ignored output/ folder), root, existing (files) or mixed.
location:

# What each cycle must leave behind. "tracked: false" adds the path to .gitignore.
deliverables:
  # - path: report.md
  #   format: markdown
  #   tracked: true

# 3. CYCLE CHECKS
# Quick checks that a cycle's plan was carried out. Do not repeat the objective checks.
cycle_checks:
  # - file: run.sh
  #   executable: true
  # - syntax: run.sh                    # for .sh, .bash, .json and .py
  # - command: npm run lint

# Quick checks that every task must pass. One that fails reopens the task, before any commit.
task_checks:
  # - command: npm run typecheck

# 4. BUILD CONSTRAINTS
constraints:
  # protect: [tests/]                   # a change to these stops the loop
  # follow_patterns: true
  # tools: [zod]
  # notes: [No new dependencies]

# Steps to run, in order, once both gates have passed.
post_phases:
  # - name: e2e
  #   task: Try the report's links

# 5. HOW IT RUNS
# For a run that you can leave alone, use review, restore and, in a git repository, branch.
run:
  # review: auto                        # the agent's own program reads the diff, and can object
  # restore: true                       # put a protected file back, and go on
  # branch: auto                        # commit on a branch, away from your files
  # setup: npm ci                       # installs the dependencies there
  # writable: [~/datasets]              # other places where the agent and the checks may write
  # jobs: 3                             # tasks to do at once
  # agent: codex
  # proof: false                        # the checks only have to keep passing, as in a refactor
  # may_change: [tsconfig.json]         # tests or settings that the work is meant to change
  # audit: strict                       # every old test must still pass, as it was
