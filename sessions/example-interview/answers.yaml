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
    - Use only the standard library
  follow_patterns: true
