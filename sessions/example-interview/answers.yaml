objective: flaky.py lists every test that both passed and failed on one commit in ci-runs.csv
kind: generate
objective_checks:
  - command: sh tests/check.sh
location: root
deliverables:
  - path: flaky.py
    format: Python
    tracked: true
cycle_checks:
  - syntax: flaky.py
constraints:
  protect:
    - tests/
    - ci-runs.csv
  notes:
    - "What was decided: Write flaky.py, a script that lists every test that both passed and failed on one commit in the CI export. Then give one name from that list to an owner each week."
    - No clean-up sprint
    - Leave ci-runs.csv and the check in tests/ as they are
    - Use only the standard library
  follow_patterns: true
