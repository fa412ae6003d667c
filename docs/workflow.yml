# One riffloop run for each objective, each on a machine of its own.
# It needs the copy that `riffloop loop vendor` writes.
name: riffloop
on:
  workflow_dispatch:
    inputs:
      label:
        description: The label of the issues to work on. Leave it empty to use queue.md

permissions:
  contents: read

env:
  RIFFLOOP: deno run -A --no-config --no-lock .riffloop/engine/mod.js
  CHECK: npm test

jobs:
  list:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      issues: read
    outputs:
      queue: ${{ steps.list.outputs.queue }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: denoland/setup-deno@v2
        with:
          deno-version: v2.9.6
      - id: list
        env:
          LABEL: ${{ inputs.label }}
          GH_TOKEN: ${{ github.token }}
        run: |
          if [ -n "$LABEL" ]; then set -- --label="$LABEL"; else set -- queue.md; fi
          queue=$($RIFFLOOP loop queue "$@" --check "$CHECK" --dry-run --json)
          echo "queue=${queue//$'\n'/}" >>"$GITHUB_OUTPUT"

  loop:
    needs: list
    if: fromJSON(needs.list.outputs.queue).runs[0]
    name: Objective ${{ strategy.job-index }}
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.list.outputs.queue).runs }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: denoland/setup-deno@v2
        with:
          deno-version: v2.9.6
      - name: Install the agent
        run: npm install -g @anthropic-ai/claude-code
      # GitHub ends a job after six hours. Stopping at five leaves time for the report.
      - name: Run the loop
        env:
          OBJECTIVE: ${{ matrix.objective }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        run: |
          $RIFFLOOP loop start --agent claude --check "$CHECK" --budget 10 --max-time 5h --yes \
            -- "$OBJECTIVE"
      - name: Gather the report and the branch
        if: ${{ !cancelled() }}
        run: |
          result=$RUNNER_TEMP/result
          mkdir "$result"
          $RIFFLOOP loop report >"$result/report.md"
          cat "$result/report.md" >>"$GITHUB_STEP_SUMMARY"
          $RIFFLOOP loop report --html "$result/report.html"
          if [ "$(git rev-list --count --branches='riffloop/*' ^HEAD)" != 0 ]; then
            git bundle create "$result/branch.bundle" --branches='riffloop/*' ^HEAD
          fi
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: objective-${{ strategy.job-index }}
          path: ${{ runner.temp }}/result
