#!/usr/bin/env bash
# Plans, builds and verifies with a coding agent until both gates pass.
#
#   ./loop.sh [AGENT] [max_calls]      --help lists the agents and the settings
#
# Everything above SETUP is yours. Edit it by hand, or let `riffloop interview` fill it in.

# ══════════════════════════════════════════════════════════════════════════
# KEY OBJECTIVE — what "done" means, and what the agent must leave alone
# ══════════════════════════════════════════════════════════════════════════

KEY_OBJECTIVE=""

# Files, folders and quoted globs. A change to one of them, or to this script, stops the run.
PROTECTED_PATHS=()

_objective_block() {
  printf '## Key objective\n\n%s\n\n' "${KEY_OBJECTIVE:-None is set. Work from the README.}"
}

# ══════════════════════════════════════════════════════════════════════════
# PROMPTS — what the agent is told in each phase
# ══════════════════════════════════════════════════════════════════════════

gen_plan_prompt() {
  _objective_block
  cat <<'PROMPT_EOF'
## Your job: plan

Read `output/progress.txt` and look over the project. Then write the tasks that will reach the
objective to `output/plan.json`. Build nothing yet.

    {"tasks": [{"id": "T-001", "title": "...", "description": "...",
                "targetFile": "path/to/file", "passes": false, "notes": ""}]}

List them in order of execution, each small enough for one sitting, with a unique id and the real
path of the file it changes. Leave out what is already finished.
PROMPT_EOF
}

gen_build_prompt() {
  _objective_block
  cat <<'PROMPT_EOF'
## Your job: build one task

1. Read `output/plan.json` and `output/progress.txt`. Take the first task whose `passes` is false.
2. Really do it, and check that it works. Never edit the loop's script.
3. Set its `passes` to true, and append what you did and learnt to `output/progress.txt`.
4. Stop. If it was the last task, end with <promise>CYCLE_DONE</promise> on a line of its own.
PROMPT_EOF
}

gen_replan_prompt() {
  local cycle=$1 errors=${2:-} gap=${3:-}
  _objective_block
  printf 'This is cycle %s. The work so far did not pass the checks.\n\n' "$cycle"
  [ -z "$errors" ] || printf '## Errors from the last cycle\n\n%s\n\n' "$errors"
  [ -z "$gap" ] || printf '## What the objective still lacks\n\n%s\n\n' "$gap"
  cat <<'PROMPT_EOF'
## Your job: plan again

Read `output/progress.txt`, and redo nothing that is finished. Write the tasks that will put the
above right to a new `output/plan.json`. Build nothing yet.

    {"tasks": [{"id": "T-001", "title": "...", "description": "...",
                "targetFile": "path/to/file", "passes": false, "notes": ""}]}

List them in order of execution, each with a unique id and the real path of the file it changes.
Then append your notes on what went wrong to `output/progress.txt`.
PROMPT_EOF
}

# ══════════════════════════════════════════════════════════════════════════
# POST PHASES — further work, in order, once both gates pass
# ══════════════════════════════════════════════════════════════════════════

# A phase named e2e needs a gen_e2e_prompt function. It repeats until the agent ends a reply with
# <promise>E2E_DONE</promise> on a line of its own; <promise>E2E_PROGRESS</promise> means go on.
POST_PHASES=()

# ══════════════════════════════════════════════════════════════════════════
# VERIFY — was this cycle's plan carried out?
# ══════════════════════════════════════════════════════════════════════════

verify() {
  local errors=() plan_errors
  plan_errors=$(validate_plan) || errors+=("$plan_errors")
  [ -s output/progress.txt ] || errors+=("output/progress.txt is missing or empty")

  # === DELIVERABLE CHECKS

  if [ ${#errors[@]} -gt 0 ]; then
    BUILD_ERRORS=$(printf '%s\n' "${errors[@]}")
    return 1
  fi
}

# Three more functions are optional. verify_task checks each task when it is marked finished.
# setup_worktree installs the dependencies on a branch, in place of what the lock files imply.
# on_finish runs when the run ends, with $LOOP_EXIT, $LOOP_REASON and the file $LOOP_REPORT.

# ══════════════════════════════════════════════════════════════════════════
# VERIFY OBJECTIVE — is the work truly done?
# ══════════════════════════════════════════════════════════════════════════

verify_objective() {
  # Replace this guard with real checks. On failure, say what is lacking and return 1:
  #   npm test || { OBJECTIVE_GAP="npm test fails"; return 1; }
  echo "WARNING: nothing checks the objective yet (LOOPRINTER_OBJECTIVE_TODO)" >&2
}

# ══════════════════════════════════════════════════════════════════════════
# SETUP — `riffloop loop upgrade` replaces all from here down
# ══════════════════════════════════════════════════════════════════════════

# No -e, since failure is a result here. No -u, since bash 3.2 takes an empty array for unset.
set +eu -o pipefail

# The engine reads these. Naming them here tells ShellCheck so.
: "${PROTECTED_PATHS[*]}" "${POST_PHASES[*]}" "$BUILD_ERRORS" "$OBJECTIVE_GAP"

# Prints what is wrong with the plan, and fails if anything is. During a run the engine defines it.
if ! declare -F validate_plan >/dev/null; then
  validate_plan() { (_loop_riffloop loop validate); }
fi

# ══════════════════════════════════════════════════════════════════════════
# ENGINE — finds riffloop, which calls the functions above, each in a new shell
# ══════════════════════════════════════════════════════════════════════════
# riffloop loop format: 2

# Runs the first riffloop that is found. Each engine.sh starts one, or does nothing if that is gone.
# shellcheck source=/dev/null
_loop_riffloop() {
  local last_used=${XDG_STATE_HOME:-$HOME/.local/state}/riffloop/engine.sh
  [ -z "$RIFFLOOP" ] || eval "exec $RIFFLOOP"' "$@"'
  [ ! -f .riffloop/engine.sh ] || . .riffloop/engine.sh
  [ ! -f working-records/engine.sh ] || . working-records/engine.sh
  ! type -P riffloop >/dev/null || exec riffloop "$@"
  [ ! -f "$last_used" ] || . "$last_used"
  echo 'Cannot start: this script needs riffloop. Install it, with "deno task install" in its' >&2
  echo 'clone, or commit the copy that "riffloop loop vendor" writes, which needs Deno or npx.' >&2
  exit 1
}

# This shell stays for the whole run, so that an EXIT trap of yours fires once, at the end.
_loop_run() {
  local _loop_name _loop_settings=$$ _loop_status
  for _loop_name in "${!LOOP_@}" TOOL MAX_ITERATIONS BASH; do
    [ -z "${!_loop_name+set}" ] || _loop_settings+=$'\037'"$_loop_name=${!_loop_name}"
  done
  (
    trap - INT QUIT
    export RIFFLOOP_LAUNCHER=$_loop_settings
    _loop_riffloop loop run --file="${0##*/}" "$@"
  ) &
  for _loop_name in HUP INT QUIT TERM; do
    # shellcheck disable=SC2064
    trap "kill -$_loop_name $! 2>/dev/null" "$_loop_name"
  done
  # A signal cuts `wait` short, so it is repeated until the engine has really ended.
  until wait $!; _loop_status=$?; ! kill -0 $! 2>/dev/null; do :; done
  exit "$_loop_status"
}

# Sourcing this script only defines its functions.
if [ "${BASH_SOURCE[0]}" = "$0" ]; then
  # $0 leads nowhere if the top of the script has gone to its folder already.
  [ ! -f "$0" ] || CDPATH="" cd -- "$(dirname -- "$0")" || exit 1
  [ -f "${0##*/}" ] || { echo "Cannot start: the top of this script must not change folder." >&2 && exit 2; }
  _loop_run "$@"
fi
