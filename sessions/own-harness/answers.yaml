# The answers behind this repository's own loop.sh.
objective: Every test and every check in this repository passes
kind: transform
objective_checks:
  - command: deno task test
  - command: deno task check
location: existing
cycle_checks:
  - command: deno check mod.ts
constraints:
  protect: [tests/, deno.json, .ci/]
  follow_patterns: true
  notes:
    - Read docs/contributing.md first
    - Add no dependency
