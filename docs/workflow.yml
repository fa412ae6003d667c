# One riffloop run for each objective. It needs the copy that `riffloop loop vendor` writes.
name: riffloop
on: workflow_dispatch

permissions:
  contents: read

jobs:
  loop:
    name: ${{ matrix.name }}
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        include:
          - name: repeated-flags
            objective: parse() supports repeated flags
            check: npm test
          - name: types
            objective: The type checker reports no error
            check: npx tsc --noEmit
    env:
      RIFFLOOP: deno run -A --no-config --no-lock .riffloop/engine/mod.js
      LOOP_BRANCH: riffloop/${{ matrix.name }}
      LOOP_BUDGET_USD: 10
      # GitHub ends a job after six hours. Stopping at five leaves time for the report.
      LOOP_MAX_TIME: 18000
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: denoland/setup-deno@v2
        with:
          deno-version: v2.9.6
      - name: Install the agent
        run: npm install -g @anthropic-ai/claude-code
      - name: Run the loop
        env:
          OBJECTIVE: ${{ matrix.objective }}
          CHECK: ${{ matrix.check }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        run: $RIFFLOOP loop start --agent claude --check "$CHECK" --yes -- "$OBJECTIVE"
      - name: Gather the report and the branch
        if: ${{ !cancelled() }}
        run: |
          result=$RUNNER_TEMP/result
          mkdir "$result"
          $RIFFLOOP loop report >"$result/report.md"
          cat "$result/report.md" >>"$GITHUB_STEP_SUMMARY"
          $RIFFLOOP loop report --html "$result/report.html"
          if [ "$(git rev-list --count "HEAD..$LOOP_BRANCH")" != 0 ]; then
            git bundle create "$result/branch.bundle" "HEAD..$LOOP_BRANCH"
          fi
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: ${{ matrix.name }}
          path: ${{ runner.temp }}/result
