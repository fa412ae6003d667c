#!/usr/bin/env bash
# Plans, builds and verifies with a coding agent until both gates pass.
#
#   ./loop.sh [claude|codex|gemini|custom] [max_calls]      --help lists the settings
#
# Everything above SETUP is yours. Edit it by hand, or let `riffloop interview` fill it in.

# ══════════════════════════════════════════════════════════════════════════
# KEY OBJECTIVE — what "done" means, and what the agent must leave alone
# ══════════════════════════════════════════════════════════════════════════

# riffloop fingerprint KEY_OBJECTIVE 36ef3201 918ee290
KEY_OBJECTIVE="Every test and every check in this repository passes"

# Files, folders and quoted globs. A change to one of them, or to this script, stops the run.
# riffloop fingerprint PROTECTED_PATHS 21859432 63e4d2b8
PROTECTED_PATHS=(tests/ deno.json .ci/)

_objective_block() {
  printf '## Key objective\n\n%s\n\n' "${KEY_OBJECTIVE:-None is set. Work from the README.}"
}

# ══════════════════════════════════════════════════════════════════════════
# PROMPTS — what the agent is told in each phase
# ══════════════════════════════════════════════════════════════════════════

# riffloop fingerprint gen_plan_prompt 7b26af8d 9ac715e2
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
  # >>> from the interview
  cat <<'PROMPT_EOF'

## Deliverables

The work is to transform existing code. Do it by changing the project's existing files.
PROMPT_EOF
  # <<< from the interview
}

# riffloop fingerprint gen_build_prompt 041f0473 db65c0a7
gen_build_prompt() {
  _objective_block
  cat <<'PROMPT_EOF'
## Your job: build one task

1. Read `output/plan.json` and `output/progress.txt`. Take the first task whose `passes` is false.
2. Really do it, and check that it works. Never weaken a test or edit the loop's script.
3. Set its `passes` to true, and append what you did and learnt to `output/progress.txt`.
4. Stop. If it was the last task, end with <promise>CYCLE_DONE</promise> on a line of its own.

If you need something that only a person can give, such as a login, say what it is and end with
<promise>BLOCKED</promise> on a line of its own.
PROMPT_EOF
  # >>> from the interview
  cat <<'PROMPT_EOF'

## Constraints

- Do not change or delete `tests/`.
- Do not change or delete `deno.json`.
- Do not change or delete `.ci/`.
- Follow the patterns that the project already uses.
- Read docs/contributing.md first
- Add no dependency
PROMPT_EOF
  # <<< from the interview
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
  # riffloop fingerprint verify 209099f2 d7320fba
  # >>> from the interview
  local out
  out=$(deno check mod.ts 2>&1 </dev/null) ||
    errors+=("This command must exit 0: deno check mod.ts" "$(tail -n 20 <<<"$out")")
  # <<< from the interview

  if [ ${#errors[@]} -gt 0 ]; then
    BUILD_ERRORS=$(printf '%s\n' "${errors[@]}")
    return 1
  fi
}

# ══════════════════════════════════════════════════════════════════════════
# VERIFY OBJECTIVE — is the work truly done?
# ══════════════════════════════════════════════════════════════════════════

# riffloop fingerprint verify_objective 1597ce25 10b66b35
verify_objective() {
  local gaps=() out

  out=$(deno task test 2>&1 </dev/null) ||
    gaps+=("This command must exit 0: deno task test" "$(tail -n 20 <<<"$out")")

  out=$(deno task check 2>&1 </dev/null) ||
    gaps+=("This command must exit 0: deno task check" "$(tail -n 20 <<<"$out")")

  if [[ ${#gaps[@]} -gt 0 ]]; then
    OBJECTIVE_GAP=$(printf '%s\n' "${gaps[@]}")
    return 1
  fi
  OBJECTIVE_GAP=""
}

# ══════════════════════════════════════════════════════════════════════════
# SETUP — arguments and settings. `riffloop loop upgrade` replaces all from here down.
# ══════════════════════════════════════════════════════════════════════════

# No -e, since failure is a result here. No -u, since bash 3.2 takes an empty array for unset.
set +eu -o pipefail

THIS_SCRIPT=${BASH_SOURCE[0]##*/}
GEMINI_DEFAULT=gemini-2.5-flash

print_usage() {
  cat <<USAGE
Usage: ./$THIS_SCRIPT [claude|codex|gemini|custom] [max_calls]

The defaults are claude and 50 calls; 0 lifts the limit.
Settings come from the environment:

  LOOP_AGENT             the command behind "custom"; the prompt is on stdin
  LOOP_MODEL             the model
  LOOP_AGENT_ARGS        more flags for the agent
  LOOP_NETWORK=1         open the network in Codex's sandbox
  LOOP_COMMIT=1          commit after each finished task
  LOOP_TIMEOUT           seconds for one call (1800)
  LOOP_GATE_TIMEOUT      seconds for one gate (600)
  LOOP_MAX_WAIT          seconds to wait out a rate limit or an outage (21600)
  LOOP_BUDGET_USD        the most to spend (claude only)
  LOOP_STALL             fruitless build calls, or cycles, in a row (3)
  LOOP_POST_STEPS        calls for each post phase (10)
  LOOP_ACCEPT_CHANGES=1  start although the last run changed a protected file

Text in output/NOTES.md joins the next prompt, and output/STOP ends the run.

Exit: 0 done, 1 error, 2 bad usage, 3 blocked or stopped,
      4 calls or budget spent, 5 stalled, 6 a protected file changed
USAGE
}

# refuse CAUSE [CODE]: ends a run that has not begun.
refuse() {
  printf 'Cannot start: %s\n' "$1" >&2
  exit "${2:-2}"
}

read_arguments() {
  AGENT=claude MAX_CALLS=50
  # The top of a script upgraded from looprinter may have taken the agent's name and the limit.
  [ -z "${MAX_ITERATIONS+set}" ] || AGENT=${TOOL:-claude}
  [[ $MAX_ITERATIONS != [1-9]* ]] || MAX_CALLS=$MAX_ITERATIONS
  case $1 in
    -h | --help) print_usage && exit 0 ;;
    "" | [0-9]* | -[0-9]*) ;;
    *) AGENT=$1 && shift ;;
  esac
  case $AGENT in
    claude | codex | gemini | custom) ;;
    *) refuse "there is no agent \"$AGENT\". Use claude, codex, gemini or custom, or see --help." ;;
  esac
  [ $# -le 1 ] || refuse "too many arguments. Give the agent, then max_calls, or see --help."
  MAX_CALLS=${1:-$MAX_CALLS}
  check_setting max_calls "a whole number" "$MAX_CALLS"
}

# check_setting NAME KIND VALUE
check_setting() {
  local pattern
  case $2 in
    "a whole number") pattern='^[0-9]{1,9}$' ;;
    "a number") pattern='^[0-9]{0,9}[.]?[0-9]{1,9}$' ;;
    "0 or 1") pattern='^[01]$' ;;
  esac
  [[ $3 =~ $pattern ]] || refuse "$1 must be $2, not \"$3\"."
}

read_settings() {
  check_setting LOOP_TIMEOUT "a number" "${LOOP_TIMEOUT:=1800}"
  check_setting LOOP_GATE_TIMEOUT "a number" "${LOOP_GATE_TIMEOUT:=600}"
  check_setting LOOP_MAX_WAIT "a whole number" "${LOOP_MAX_WAIT:=21600}"
  check_setting LOOP_BUDGET_USD "a number" "${LOOP_BUDGET_USD:-0}"
  check_setting LOOP_STALL "a whole number" "${LOOP_STALL:=3}"
  check_setting LOOP_POST_STEPS "a whole number" "${LOOP_POST_STEPS:=10}"
  check_setting LOOP_NETWORK "0 or 1" "${LOOP_NETWORK:=0}"
  check_setting LOOP_COMMIT "0 or 1" "${LOOP_COMMIT:=0}"
  check_setting LOOP_ACCEPT_CHANGES "0 or 1" "${LOOP_ACCEPT_CHANGES:=0}"
}

check_agent() {
  if [ -n "$LOOP_BUDGET_USD" ] && [ "$AGENT" != claude ]; then
    refuse "$AGENT reports no cost, so LOOP_BUDGET_USD cannot hold. Unset it and use max_calls."
  fi
  case $AGENT:$LOOP_MODEL in
    gemini:auto* | gemini:pro | gemini:flash | gemini:flash-lite)
      refuse "LOOP_MODEL=$LOOP_MODEL is an alias. Give a full name, such as $GEMINI_DEFAULT." ;;
  esac
  if [ "$AGENT" = custom ]; then
    [ -n "$LOOP_AGENT" ] || refuse "custom needs a shell command in LOOP_AGENT."
  else
    command -v "$AGENT" >/dev/null || refuse "$AGENT is not on PATH. Install it, or see --help." 1
    (eval "AGENT_ARGS=($LOOP_AGENT_ARGS)") || refuse "LOOP_AGENT_ARGS must be quoted as in a shell."
    eval "AGENT_ARGS=($LOOP_AGENT_ARGS)"
  fi
}

require_function() {
  declare -F "$1" >/dev/null || refuse "$THIS_SCRIPT needs a function named $1. Add it above SETUP."
}

check_project() {
  local name
  for name in plan replan build "${POST_PHASES[@]}"; do
    require_function "gen_${name}_prompt"
  done
  require_function verify
  require_function verify_objective
  if [ "$LOOP_COMMIT" = 1 ] && ! git rev-parse --git-dir >/dev/null 2>&1; then
    refuse "LOOP_COMMIT=1 needs a git repository. Run git init, or unset it."
  fi
}

# ══════════════════════════════════════════════════════════════════════════
# ENGINE — the loop itself
# ══════════════════════════════════════════════════════════════════════════
# riffloop loop format: 1

main() {
  read_arguments "$@"
  read_settings
  check_agent
  check_project
  begin_run
  until run_cycle; do
    archive_cycle
    stop_if_cycles_repeat
  done
  objective_is_checked || finish 0 "The plan was carried out." "$UNCHECKED"
  finish 0 "Done: both gates passed."
}

run_cycle() {
  printf '\nCycle %s\n' "$CYCLE"
  CYCLE_CHANGED=""
  run_plan_phase
  run_build_phase
  pass_gates || return 1
  local phase calls_before=$CALLS
  for phase in "${POST_PHASES[@]}"; do
    run_post_phase "$phase"
  done
  # A post phase may have broken something.
  [ "$CALLS" -eq "$calls_before" ] || pass_gates
}

# ── Phases ────────────────────────────────────────────────────────────────

run_plan_phase() {
  until [ -e output/plan.json ]; do
    if [ -z "$BUILD_ERRORS$OBJECTIVE_GAP" ]; then
      spawn_agent plan && return
    else
      spawn_agent replan "$CYCLE" "$(inert "$BUILD_ERRORS")" "$(inert "$OBJECTIVE_GAP")" && return
    fi
  done
}

run_build_phase() {
  local idle=0
  keeper plan
  while [ "$TASKS_LEFT" -gt 0 ]; do
    spawn_agent build || continue
    [ "$SIGNAL" != CYCLE_DONE ] || return 0
    if [ -n "$FINISHED$TARGET_CHANGED" ]; then idle=0; else idle=$((idle + 1)); fi
    if reached "$idle" "$LOOP_STALL"; then
      finish 5 "Stalled: $idle build calls finished no task and changed no target file." "$MESSAGE"
    fi
  done
}

run_post_phase() {
  local phase=$1 steps=0 done_signal
  case " $PHASES_DONE " in *" $phase "*) return ;; esac
  done_signal=$(printf '%s_DONE' "$phase" | tr '[:lower:]' '[:upper:]')
  SIGNAL=""
  until [ "$SIGNAL" = "$done_signal" ]; do
    if reached "$steps" "$LOOP_POST_STEPS"; then
      finish 4 "Out of calls: $phase used all $steps of LOOP_POST_STEPS. Start again to carry on."
    fi
    spawn_agent "$phase" && steps=$((steps + 1))
  done
  commit_work "Finish the $phase phase"
  PHASES_DONE="$PHASES_DONE $phase"
  save_state
}

# reached COUNT LIMIT, where a limit of 0 is no limit.
reached() {
  [ "$2" -gt 0 ] && [ "$1" -ge "$2" ]
}

# ── Gates ─────────────────────────────────────────────────────────────────

UNCHECKED="WARNING: THE OBJECTIVE IS NOT CHECKED. verify_objective() still holds the
LOOPRINTER_OBJECTIVE_TODO guard. Write its checks, or run: riffloop interview"

objective_is_checked() {
  [[ $(declare -f verify_objective) != *LOOPRINTER_OBJECTIVE_TODO* ]]
}

pass_gates() {
  # Without a usable plan nothing was built, so the last gap still stands.
  [ "$TASK_COUNT" -eq 0 ] || OBJECTIVE_GAP=""
  BUILD_ERRORS=""
  run_gate verify || { BUILD_ERRORS=$FEEDBACK && return 1; }
  run_gate verify_objective || { OBJECTIVE_GAP=$FEEDBACK && return 1; }
  save_state
}

run_gate() {
  keeper gate "$CYCLE" "$1" "$LOOP_GATE_TIMEOUT"
  stop_if_tampered
  [ "$OUTCOME" = passed ]
}

# gate_process GATE REASON_FILE: what the keeper runs, in a new shell that has sourced this script.
gate_process() {
  BUILD_ERRORS="" OBJECTIVE_GAP=""
  : >"$2"
  "$1"
  local status=$?
  printf '%s' "$BUILD_ERRORS$OBJECTIVE_GAP" >"$2"
  return "$status"
}

# Prints what is wrong with the plan, unfinished tasks included, and fails if anything is.
validate_plan() {
  (exec_python validate)
}

# try_gates GATE...: for `riffloop loop check --gates`. It leaves the run's state alone.
try_gates() {
  local gate
  read_settings
  start_keeper
  for gate in "$@"; do
    keeper try_gate "$gate" "$LOOP_GATE_TIMEOUT"
    [ "$gate" = verify ] || objective_is_checked || FEEDBACK=${FEEDBACK:-$UNCHECKED}
    printf '%s\0' "$OUTCOME" "$FEEDBACK"
  done
}

# The feedback is saved before the plan moves, so a kill between the two loses nothing.
archive_cycle() {
  local archive=working-records/plan_cycle_$CYCLE
  [ -n "$BUILD_ERRORS" ] || archive=${archive}_objective_gap
  PHASES_DONE=""
  save_state
  if [ -e output/plan.json ]; then
    mv output/plan.json "$archive.json" || finish 1 "Cannot archive the plan as $archive.json."
  fi
  CYCLE=$((CYCLE + 1))
  save_state
}

stop_if_cycles_repeat() {
  [ "$GATE_RESULT" = "$LAST_GATE_RESULT" ] || REPEATS=0
  LAST_GATE_RESULT=$GATE_RESULT
  if [ -n "$CYCLE_CHANGED" ]; then REPEATS=0; else REPEATS=$((REPEATS + 1)); fi
  if reached "$REPEATS" "$LOOP_STALL"; then
    finish 5 "Stalled: $REPEATS cycles failed alike and changed no target file." \
      "$CALL_ERROR$FEEDBACK"
  fi
}

# ── Calling the agent ─────────────────────────────────────────────────────

# spawn_agent PHASE [PROMPT_ARGUMENTS]: one call. Fails, spending none, if the service refused it.
spawn_agent() {
  local phase=$1 prompt
  shift
  stop_if_spent
  wait_out_limit
  stop_if_asked
  prompt=$("gen_${phase}_prompt" "$@")
  [ -n "$prompt" ] || finish 1 "Cannot call the agent: gen_${phase}_prompt printed nothing."
  "${AGENT}_command"
  keeper call "$CYCLE" "$phase" "$LOOP_TIMEOUT" "$prompt" "${COMMAND[@]}"
  stop_if_tampered
  [ -z "$TARGET_CHANGED" ] || CYCLE_CHANGED=yes
  [ -z "$FINISHED" ] || commit_work "$FINISHED"
  case $OUTCOME in
    "rate limited" | overloaded) REFUSALS=$((REFUSALS + 1)) && return 1 ;;
    "signed out") finish 3 "Blocked: $AGENT is signed out. Sign in, then start again." "$MESSAGE" ;;
    "not installed") finish 1 "Cannot run the agent: its command did not start." "$MESSAGE" ;;
  esac
  [ "$SIGNAL" != BLOCKED ] || finish 3 "Blocked: the agent needs a person. It says:" "$MESSAGE"
  REFUSALS=0 WAITED=0 CALL_ERROR=""
  [ "$OUTCOME" = ok ] || CALL_ERROR="Last call: $OUTCOME. $MESSAGE"$'\n'
}

# Each of these sets COMMAND, with the least privilege that works unattended.

claude_command() {
  # By default Claude retries a bad key for three minutes, and sends any @path in the prompt.
  COMMAND=(env CLAUDE_CODE_MAX_RETRIES=2 CLAUDE_CODE_DISABLE_ATTACHMENTS=1
    claude -p --output-format stream-json --verbose
    --permission-mode acceptEdits --allowedTools Bash)
  [ -z "$LOOP_MODEL" ] || COMMAND+=(--model "$LOOP_MODEL")
  [ -z "$BUDGET_LEFT" ] || COMMAND+=(--max-budget-usd "$BUDGET_LEFT")
  COMMAND+=("${AGENT_ARGS[@]}")
}

codex_command() {
  COMMAND=(codex exec --json --ephemeral --skip-git-repo-check -c 'approval_policy="never"'
    -s workspace-write --disable unbounded_connection_retries)
  [ -z "$LOOP_MODEL" ] || COMMAND+=(-m "$LOOP_MODEL")
  [ "$LOOP_NETWORK" = 0 ] || COMMAND+=(-c sandbox_workspace_write.network_access=true)
  COMMAND+=("${AGENT_ARGS[@]}" -)
}

gemini_command() {
  local policy=working-records/gemini-policy.toml
  printf '[[rule]]\ntoolName = "run_shell_command"\ndecision = "allow"\npriority = 900\n' >"$policy"
  COMMAND=(env GEMINI_CLI_NO_RELAUNCH=true
    gemini --skip-trust -m "${LOOP_MODEL:-$GEMINI_DEFAULT}" -o json --approval-mode auto_edit
    --policy "$policy" "${AGENT_ARGS[@]}")
}

custom_command() {
  COMMAND=("$BASH" -c "$LOOP_AGENT${LOOP_AGENT_ARGS:+ $LOOP_AGENT_ARGS}")
}

# Gemini sends the model any file named as @path, and a gate's output can hold anything.
inert() {
  if [ "$AGENT" = gemini ]; then printf '%s\n' "$1" | sed 's/@/\\@/g'; else printf '%s' "$1"; fi
}

# After a refused call, waits for the reset if the service named one, else 2, 4 … 512 seconds.
wait_out_limit() {
  [ "$REFUSALS" -gt 0 ] || return 0
  local seconds=${RESET_IN:-$((1 << (REFUSALS < 9 ? REFUSALS : 9)))}
  WAITED=$((WAITED + seconds))
  if [ "$WAITED" -gt "$LOOP_MAX_WAIT" ]; then
    finish 4 "Out of time: the wait for $AGENT would pass LOOP_MAX_WAIT. Try later." "$MESSAGE"
  fi
  keeper pause "$seconds"
}

commit_work() {
  [ "$LOOP_COMMIT" = 0 ] || keeper commit "$1" "$LOOP_GATE_TIMEOUT"
}

# ── Beginning and ending ──────────────────────────────────────────────────

begin_run() {
  CALLS=0 REFUSALS=0 WAITED=0 REPEATS=0
  start_keeper
  trap 'finish 129 "Interrupted: the terminal closed."' HUP
  trap 'finish 130 "Interrupted. Start again to carry on."' INT
  trap 'finish 131 "Interrupted. Start again to carry on."' QUIT
  trap 'finish 141 "Interrupted: nothing reads the output any more."' PIPE
  trap 'finish 143 "Terminated. Start again to carry on."' TERM
  keeper lock
  [ -z "$OWNER" ] || refuse "a loop is already running in this folder, as process $OWNER." 1
  keeper protect "$LOOP_ACCEPT_CHANGES" "${PROTECTED_PATHS[@]}"
  [ -z "$TAMPERED" ] || refuse "protected files changed in the last run."$'\n'"$TAMPERED" 6
  keeper begin "$AGENT" "$MAX_CALLS" "$LOOP_BUDGET_USD"
  save_state
  objective_is_checked || echo "$UNCHECKED"
  if [ "$AGENT:$LOOP_NETWORK" = codex:0 ]; then
    echo "Codex's sandbox blocks the network, which breaks installs and end-to-end tests."
    echo "LOOP_NETWORK=1 opens it."
  fi
}

save_state() {
  keeper save "$CYCLE" "$BUILD_ERRORS" "$OBJECTIVE_GAP" "$PHASES_DONE"
}

stop_if_tampered() {
  [ -z "$TAMPERED" ] || finish 6 "Stopped: protected files changed." "$TAMPERED"
}

stop_if_asked() {
  [ ! -e output/STOP ] || finish 3 "Stopped by output/STOP. Start again to carry on."
}

stop_if_spent() {
  if reached "$CALLS" "$MAX_CALLS"; then
    finish 4 "Out of calls: the limit is $MAX_CALLS. Start again to carry on."
  elif [ "$BUDGET_LEFT" = 0 ]; then
    finish 4 "Out of budget: LOOP_BUDGET_USD is $LOOP_BUDGET_USD. Start again to carry on."
  fi
}

# finish CODE REASON [DETAIL]: has the keeper drop what it is doing and sum up, then exits.
finish() {
  trap '' HUP INT QUIT PIPE TERM
  kill -TERM "$KEEPER_PID" 2>/dev/null
  printf '%s\0' 4 end "$1" "$2" "$3" >&7 2>/dev/null
  cat <&8 >/dev/null # Ends when the keeper does.
  exit "$1"
}

# ── The keeper ────────────────────────────────────────────────────────────
# One Python process does what portable bash cannot: JSON, hashes, deadlines and the lock. It runs
# beside this shell, so that it can still end the agent if the shell is killed outright.

start_keeper() {
  local pipes
  # Resolved once, because a version manager's shim is slow to start.
  RIFFLOOP_PYTHON=$(python3 -IS -c 'import sys; print(sys.executable)') ||
    refuse "python3 does not run. Install Python 3.8 or later." 1
  export RIFFLOOP_PYTHON
  pipes=$(mktemp -d "${TMPDIR:-/tmp}/loop.XXXXXX") || refuse "TMPDIR is not a writable folder." 1
  mkfifo "$pipes/requests" "$pipes/answers" || refuse "TMPDIR cannot hold named pipes." 1
  exec_python serve 7<"$pipes/requests" 8>"$pipes/answers" &
  KEEPER_PID=$!
  exec 7>"$pipes/requests" 8<"$pipes/answers"
  rm -r "$pipes"
  keeper attach $$ "$BASH" "$THIS_SCRIPT"
}

# keeper METHOD [ARGUMENTS]: calls a method of Keeper, below, and sets the variables it returns:
#   OUTCOME               "ok", "timed out", "rate limited" …; for a gate, "passed" or why not
#   MESSAGE, SIGNAL       the agent's final message or error, and the promise in it
#   FINISHED, TASKS_LEFT  the tasks that the call finished, and how many remain of TASK_COUNT
#   TARGET_CHANGED        not empty if the call changed the targetFile of a task
#   TAMPERED              the protected files that differ from the start
#   FEEDBACK              what a failed gate tells the planner; GATE_RESULT is its gist
keeper() {
  local name RUNNING="" # The process group that the keeper is waiting for.
  printf '%s\0' $# "$@" >&7
  while read -r -d '' name <&8; do
    [ -n "$name" ] || return 0
    IFS= read -r -d '' "${name?}" <&8
  done
  [ -z "$RUNNING" ] || end_group "$RUNNING" 2>/dev/null
  echo "Cannot go on: the loop's Python process has ended. Start again to carry on." >&2
  exit 1
}

# For when the keeper itself is killed: TERM, then KILL for what is left after two seconds.
end_group() {
  local waits=0
  kill -TERM -- "-$1"
  while kill -0 -- "-$1" && [ $((waits += 1)) -le 20 ]; do sleep 0.1; done
  kill -KILL -- "-$1"
}

exec_python() {
  exec "${RIFFLOOP_PYTHON:-python3}" -IS -X utf8 - "$@" <<'PYTHON'
import fcntl, glob, hashlib, itertools, json, os, re, shlex, signal, subprocess, sys, time
from contextlib import contextmanager, suppress

PLAN, NOTES, STOP = "output/plan.json", "output/NOTES.md", "output/STOP"
PROGRESS, STATE = "output/progress.txt", "output/loop-state.json"
RECORDS = "working-records"
LOCK, RECORD, LOGS = RECORDS + "/loop.lock", RECORDS + "/loop.jsonl", RECORDS + "/logs"
UNCLEARED = RECORDS + "/protected.json"
CACHES = {".git", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis",
          ".cache", "node_modules", ".DS_Store"}
MAX_OUTPUT = 100 * 2**20
PR_SET_CHILD_SUBREAPER = 36

# ── Files and text ──

def read(path):
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read()
    except OSError:
        return ""

def write(path, text):
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path + ".tmp", "w", errors="surrogateescape") as file:
        file.write(text)
    os.replace(path + ".tmp", path)

def remove(path):
    with suppress(FileNotFoundError):
        os.remove(path)

def json_object(text):
    """The object that the text starts with, or an empty one."""
    with suppress(ValueError, RecursionError):
        if text.startswith("{"):
            return json.JSONDecoder().raw_decode(text)[0]
    return {}

def highest_number(pattern, folder):
    found = (re.match(pattern, name) for name in os.listdir(folder))
    return max((int(match[1]) for match in found if match), default=0)

def clip(text, limit):
    """Both ends of a long text, without terminal escapes."""
    text = text.strip()
    if len(text) > limit:
        text = f"{text[:limit // 2]}\n[… clipped …]\n{text[-limit // 2:]}"
    return re.sub(r"\x1b\[[0-9;?]*[A-Za-z]|[\0-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "", text)

def one_line(text, width):
    text = "; ".join(" ".join(line.split()) for line in clip(text, 2000).split("\n") if line)
    return text if len(text) <= width else text[:width - 1] + "…"

def duration(seconds):
    return f"{seconds:.1f} s" if seconds < 60 else "%d min %d s" % divmod(seconds, 60)

def seconds_until(moment):
    return int(moment - time.time()) + 1 if moment and moment > time.time() else ""

# ── Reporting ──

def show(text, end="\n"):
    with suppress(OSError):  # The terminal may be gone.
        os.write(1, (text + end).encode(errors="replace"))

def step_line(label, seconds):
    return f"  {label:<16} {duration(seconds):>11}  "

def show_step(label, seconds, outcome, detail):
    line = f"{step_line(label, seconds)}{outcome:<6}  "
    width = os.get_terminal_size(1).columns if os.isatty(1) else 200
    show((line + one_line(detail, max(width, 80) - len(line))).rstrip())

def record(kind, **fields):
    now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    os.makedirs(RECORDS, exist_ok=True)
    with open(RECORD, "a") as file:
        file.write(json.dumps(dict(type=kind, time=now, **fields)) + "\n")

def next_log(name):
    os.makedirs(LOGS, exist_ok=True)
    return "%s/%04d-%s" % (LOGS, highest_number(r"(\d+)-", LOGS) + 1, name)

# ── The plan ──

def read_plan():
    """Its tasks and its faults. A plan with faults has no tasks."""
    if not os.path.exists(PLAN):
        return [], [f"{PLAN} was not written"]
    try:
        plan = json.loads(read(PLAN))
    except (ValueError, RecursionError) as error:
        return [], [f"{PLAN} is not valid JSON: {error}"]
    tasks = plan.get("tasks") if isinstance(plan, dict) else None
    if not isinstance(tasks, list) or not tasks:
        return [], [f'{PLAN} has no tasks: it must be an object with a non-empty "tasks" list']
    ids = set()
    faults = [f"{PLAN}: task {number} {fault}"
              for number, task in enumerate(tasks, 1) for fault in task_faults(task, ids)]
    return ([] if faults else tasks), faults

def task_faults(task, ids):
    if not isinstance(task, dict):
        yield "must be an object"
        return
    for key in "id", "title", "description", "targetFile":
        if not isinstance(task.get(key), str) or not task[key].strip():
            yield f'needs "{key}", a non-empty string'
    if not isinstance(task.get("notes", ""), str):
        yield 'needs "notes", a string'
    if not isinstance(task.get("passes"), bool):
        yield 'needs "passes", true or false'
    if str(task.get("id")) in ids:
        yield f"has the duplicate id {task.get('id')}"
    ids.add(str(task.get("id")))

def task_name(task):
    return one_line(f"{task['id']}: {task['title']}", 200)

def unfinished(tasks):
    return [task for task in tasks if not task["passes"]]

def finished_since(tasks):
    passing = {task["id"] for task in read_plan()[0] if task["passes"]}
    return "; ".join(task_name(task) for task in unfinished(tasks) if task["id"] in passing)

def restore_dropped(tasks):
    """Deleting a task does not finish it. A plan that is gone or broken is left to verify()."""
    kept = read_plan()[0]
    dropped = [task for task in unfinished(tasks) if all(task["id"] != it["id"] for it in kept)]
    if kept and dropped:
        plan = dict(json.loads(read(PLAN)), tasks=kept + dropped)
        write(PLAN, json.dumps(plan, indent=2) + "\n")
        show(f"  Put back in the plan, unfinished: {'; '.join(map(task_name, dropped))}")

def validate():
    tasks, faults = read_plan()
    faults += [f"Unfinished task {task_name(task)}" for task in unfinished(tasks)]
    show("\n".join(faults))
    sys.exit(1 if faults else 0)

# ── A person's notes ──

def with_notes(prompt, notes):
    heading = "## Notes from the person running this loop"
    return f"{prompt}\n\n{heading}\n\n{notes.strip()}" if notes.strip() else prompt

def clear_notes(delivered):
    """Keeps whatever was added during the call."""
    notes = read(NOTES)
    if delivered and notes.startswith(delivered):
        write(NOTES, notes[len(delivered):])

# ── Watching files ──

def files_under(root):
    """The files at or below a path, less caches and the loop's own."""
    def wanted(path):
        return os.path.basename(path) not in CACHES and not path.endswith(".pyc") \
            and path not in (PLAN, NOTES, STOP, PROGRESS, STATE, RECORDS)
    root = os.path.relpath(root)
    found = [root] if os.path.isfile(root) and wanted(root) else []
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if wanted(os.path.relpath(f"{folder}/{name}"))]
        found += filter(wanted, (os.path.relpath(f"{folder}/{name}") for name in names))
    return found

def matches(pattern):
    return [pattern] if os.path.exists(pattern) else glob.glob(pattern, recursive=True)

def digest(path):
    if not os.path.isfile(path):
        return None
    content = hashlib.sha256()
    with suppress(OSError), open(path, "rb") as file:
        for block in iter(lambda: file.read(1 << 16), b""):
            content.update(block)
    return content.hexdigest()

def target_digests(tasks):
    paths = {os.path.abspath(clip(task["targetFile"], 4096) or ".") for task in tasks}
    inside = (path for path in paths if f"{path}/".startswith(os.path.join(os.getcwd(), "")))
    return {file: digest(file) for path in inside for file in files_under(path)}

def git_ignored(paths):
    with suppress(OSError):  # Without git, nothing is ignored.
        listed = subprocess.run(["git", "check-ignore", "-z", "--stdin"], capture_output=True,
                                input=os.fsencode("\0".join(paths))).stdout
        return set(os.fsdecode(listed).split("\0"))
    return set()

class Protection:
    """The protected files as they were at the start. UNCLEARED lists those under suspicion."""

    def __init__(self, script, patterns):
        self.patterns, self.seen = patterns, {script}
        self.start = {path: digest(path) for path in [script, *self.new_files()]}

    def new_files(self):
        new = []
        for pattern in self.patterns:
            found = {file for root in matches(pattern) for file in files_under(root)} - self.seen
            self.seen |= found
            ignored = git_ignored([pattern, *found]) if found else set()
            # What is protected by its own name stays so, even if git ignores it.
            new += found if pattern in ignored else found - ignored
        return sorted(new)

    @contextmanager
    def watching(self):
        """The list is on disk while the agent runs, so that not even a power cut hides a change."""
        write(UNCLEARED, json.dumps(self.start))
        try:
            yield
        finally:
            self.report = tampering(self.start)
        for path in self.new_files():
            show(f"  New file among the protected paths: {one_line(path, 200)}")

def tampering(digests):
    """Names the files that differ, and leaves only those on record for the next start."""
    changed = {path: old for path, old in digests.items() if digest(path) != old}
    if not changed:
        remove(UNCLEARED)
        return ""
    write(UNCLEARED, json.dumps(changed))
    named = "".join(f"{path} was {'changed' if digest(path) else 'deleted'}\n" for path in changed)
    return clip(named, 1500) + "\nUndo that, or start with LOOP_ACCEPT_CHANGES=1."

# ── Processes ──

class Interrupted(Exception):
    pass

class Shell:
    """The bash process that this one serves."""
    pid = program = script = None
    signalled = False

    def check(self):
        if self.signalled or os.getppid() != self.pid:
            raise Interrupted

    def assign(self, variables, last=False):
        """Sends names and values, each ended by a NUL. An empty name ends the answer."""
        with open(8, "w", errors="replace", closefd=False) as answers:
            answers.writelines(f"{name}\0{value}\0" for name, value in variables.items())
            answers.write("\0" if last else "")

shell = Shell()

def living_processes():
    """(pid, parent, group) for each. A slim Linux has no ps, and macOS has no /proc."""
    if os.path.exists("/proc/self/stat"):
        rows = [[pid, *read(f"/proc/{pid}/stat").rpartition(")")[2].split()[:3]]
                for pid in os.listdir("/proc") if pid.isdigit()]
    else:
        columns = "-o pid= -o state= -o ppid= -o pgid=".split()
        with subprocess.Popen(["ps", "-A", *columns], stdout=subprocess.PIPE, text=True) as ps:
            rows = [row for row in map(str.split, ps.stdout) if row[0] != str(ps.pid)]
    return [(int(row[0]), int(row[2]), int(row[3])) for row in rows if row[1:] and row[1][0] != "Z"]

def descendants(child, known):
    table, family = living_processes(), set()
    while True:
        found = {pid for pid, parent, group in table
                 if parent in family or parent == os.getpid() or group == child.pid or pid in known}
        if found == family:
            return family
        family = found

def end_tree(child):
    """TERM for everything the child started, then KILL for what is left after two seconds."""
    started, warned = time.monotonic(), set()
    alive = descendants(child, warned)
    while alive and time.monotonic() < started + 5:
        late = time.monotonic() > started + 2
        for pid in alive if late else alive - warned:
            with suppress(OSError):
                os.kill(pid, signal.SIGKILL if late else signal.SIGTERM)
        time.sleep(0.01)
        alive, warned = descendants(child, alive), alive
    child.poll()
    with suppress(ChildProcessError):  # Adopted daemons would linger as zombies.
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass

def watch(child, outputs, label, timeout):
    """Waits for the child: its exit code, or in words why it has to be cut short."""
    started = time.monotonic()
    for tick in itertools.count():
        with suppress(subprocess.TimeoutExpired):
            return child.wait(0.1)
        shell.check()
        seconds = time.monotonic() - started
        if 0 < float(timeout) < seconds:
            return "timed out"
        if any(os.fstat(file.fileno()).st_size > MAX_OUTPUT for file in outputs):
            return "printed too much"
        line = f"{step_line(label, seconds)}tail -f {outputs[0].name}"
        if os.isatty(1):
            show(f"\r\x1b[?7l{line}\x1b[K\x1b[?7h", end="")  # With wrapping off, \r redraws it all.
        elif tick == 50:
            show(line)

def supervise(command, label, timeout, log, stdin=os.devnull, stderr=".log"):
    """Runs a command and leaves none of it alive. Returns what watch() saw, and the seconds."""
    shell.check()
    started = time.monotonic()
    with open(stdin) as given, open(log + ".log", "a") as out, open(log + stderr, "a") as err:
        child = subprocess.Popen(command, stdin=given, stdout=out, stderr=err,
                                 start_new_session=True)
        try:
            shell.assign(dict(RUNNING=child.pid))
            return watch(child, (out, err), label, timeout), round(time.monotonic() - started, 3)
        finally:
            end_tree(child)
            if os.isatty(1):
                show("\r\x1b[K", end="")
            shell.assign(dict(RUNNING=""))

def judge(gate, timeout, log):
    """Runs a gate: its outcome, its seconds, its reason, and that reason with what it printed."""
    reason_file = os.path.abspath(log + ".reason")
    never_ran = f"{shell.script} exits before {gate}() can run"
    write(reason_file, never_ran)
    # No arguments, since the top of the script may read or shift them.
    steps = [".", "./" + shell.script], ["gate_process", gate, reason_file]
    command = [shell.program, "-c", "; ".join(map(shlex.join, steps)), "bash"]
    code, seconds = supervise(command, gate, timeout, log)
    if code == 0 and read(reason_file) != never_ran:
        remove(reason_file)
        return "passed", seconds, "", ""
    outcome = code if isinstance(code, str) else "failed"
    reason = clip(read(reason_file), 8000) or f"{gate}() {outcome} after {duration(seconds)}"
    output = clip(read(log + ".log"), 4000)
    feedback = f"{reason}\n\nThe gate printed:\n{output}" if output else reason
    return outcome, seconds, reason, feedback

# ── Reading replies ──
# Each reader takes the exit code, stdout and stderr. Its "error" comes from the agent's error
# fields alone, so nothing that a model says can pass for a rate limit or a sign-in failure.

def last_events(out):
    """The last event of each type. Codex's are typed by the item they carry."""
    events = (json_object(line) for line in out.split("\n"))
    items = (event.get("item", event) for event in events)
    return {item.get("type"): item for item in items}

def read_claude(code, out, err):
    events = last_events(out)
    result = events.get("result", {})
    text, usage = result.get("result") or "", result.get("usage") or {}
    given = sum(count for key, count in usage.items() if key.endswith("input_tokens") and count)
    reply = dict(text=text, cost=result.get("total_cost_usd"),
                 tokens=dict(input=given, output=usage.get("output_tokens", 0)))
    if result.get("is_error"):
        reply.update(error=text or result.get("subtype", ""), status=result.get("api_error_status"))
    elif code or not result:
        reply.update(error="")
    limit = events.get("rate_limit_event", {}).get("rate_limit_info", {})
    if limit.get("status") == "rejected" and ("error" in reply or not text):
        reply.update(error=text or "usage limit reached", status=429, reset=limit.get("resetsAt"))
    return reply

def read_codex(code, out, err):
    events = last_events(out)
    usage = events.get("turn.completed", {}).get("usage", {})
    reply = dict(text=events.get("agent_message", {}).get("text", ""),
                 tokens={side: usage.get(side + "_tokens", 0) for side in ("input", "output")})
    if code or "turn.failed" in events or "turn.completed" not in events:
        error = events.get("turn.failed", {}).get("error") or events.get("error", {})
        status = re.search(r"status:? (\d{3})\b", error.get("message", ""))
        reply.update(error=error.get("message", ""), status=status and int(status[1]))
    return reply

def read_gemini(code, out, err):
    result, failure = (json_object(text[text.rfind("\n{") + 1:]) for text in (out, err))
    counts = [model["tokens"] for model in result.get("stats", {}).get("models", {}).values()]
    reply = dict(text=result.get("response") or "",
                 tokens=dict(input=sum(count.get("prompt", 0) for count in counts),
                             output=sum(count.get(key, 0) for count in counts
                                        for key in ("candidates", "thoughts"))))
    if code or not result or "error" in result or ("error" in failure and not reply["text"]):
        error = result.get("error") or failure.get("error") or {}
        status = 401 if code == 41 else error.get("code")  # It exits 41 when it has no key.
        reply.update(error=error.get("message", ""), status=status)
    return reply

def read_custom(code, out, err):
    if code == 0:
        return dict(text=out)
    return dict(error="", status=429 if code == os.EX_TEMPFAIL else 0)

READERS = dict(claude=read_claude, codex=read_codex, gemini=read_gemini, custom=read_custom)

# An outcome, its HTTP statuses, and the errors that mean the same but carry no such status.
FAILURES = [
    ("signed out", [401, 403], "not logged in|/login|api key not valid|missing environment var"),
    ("rate limited", [429], "quota exceeded|usage limit|rate limit|hit your limit"),
    ("overloaded", range(500, 600), r"high demand|\bconnect(ion)?\b|sending request|fetch failed"),
]

def failure_kind(code, status, error):
    if code in (126, 127):
        return "not installed"
    kinds = [kind for kind, statuses, _ in FAILURES if status in statuses]
    kinds += [kind for kind, _, words in FAILURES if re.search(words, error, re.I)]
    return kinds[0] if kinds else "failed"

def read_reply(agent, code, log):
    """The reply with its outcome. The text of a failed call is its cause."""
    if isinstance(code, str):
        return dict(outcome=code, text=f"see {log}.log")
    out, err = read(log + ".log"), read(log + ".err")
    try:
        reply = READERS[agent](code, out, err)
        if "error" in reply:
            cause = reply["error"] or (err.strip() or out.strip())[-500:] or f"exit code {code}"
            kind = failure_kind(code, reply.get("status"), reply["error"])
            return dict(reply, outcome=kind, text=cause)
        # An agent that echoes its prompt has not said what is in it.
        text = reply["text"].replace(read(log + ".prompt.md").strip(), "")
        return dict(reply, outcome="ok" if text.strip() else "empty", text=text)
    except (AttributeError, KeyError, TypeError):
        return dict(outcome="malformed", text=f"{agent}'s output has an unknown shape: {log}.log")

def signal_in(message):
    """A signal in a code block is quoted, not given."""
    said = "\n".join(re.split(r"(?m)^[ \t]*```[^`\n]*$", message)[::2])
    signals = re.findall(r"^[ \t]*<promise>([\w-]+)</promise>[ \t\r]*$", said, re.M)
    return "BLOCKED" if "BLOCKED" in signals else "".join(signals[-1:])

# ── What the shell can ask for ──

class Keeper:
    """Each method takes the shell's words, and returns the shell variables to set."""
    started, calls, cost = None, 0, 0

    def attach(self, pid, program, script):
        """Not on the command line, where a kill by the script's name would hit this process too."""
        shell.pid, shell.program, shell.script = int(pid), program, script

    def lock(self):
        """The system frees the lock when this process ends, so it is never stale."""
        os.makedirs(RECORDS, exist_ok=True)
        self.lock_file, started = open(LOCK, "a"), time.monotonic()
        while True:
            with suppress(BlockingIOError):
                fcntl.flock(self.lock_file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            # The keeper of a killed shell holds on only until it has ended the agent.
            owner = read(LOCK).strip()
            alive = any(str(pid) == owner for pid, _, _ in living_processes())
            if time.monotonic() - started > (0.5 if alive else 15):
                return dict(OWNER=owner or "unknown")
            time.sleep(0.02)
        self.lock_file.truncate(0)
        print(shell.pid, file=self.lock_file, flush=True)
        write(RECORDS + "/.gitignore", "*\n")
        return dict(OWNER="")

    def protect(self, accept_changes, *patterns):
        self.protection = Protection(shell.script, patterns)
        for pattern in itertools.filterfalse(matches, patterns):
            show(f"Nothing matches the protected path {pattern}")
        uncleared = {} if accept_changes == "1" else json_object(read(UNCLEARED))
        return dict(TAMPERED=tampering(uncleared))

    def begin(self, agent, max_calls, budget):
        self.agent, self.budget, self.started = agent, budget, time.monotonic()
        state = {key: value for key, value in json_object(read(STATE)).items()
                 if isinstance(value, int if key == "cycle" else str)}
        resumed = bool(state) or os.path.exists(PLAN)
        if not os.path.exists(PROGRESS):
            write(PROGRESS, "")
        record("start", agent=agent, resumed=resumed)
        show(f"{'Resuming' if resumed else 'Starting'} with {agent}. "
             f"Call limit: {int(max_calls) or 'none'}. Logs: {LOGS}/")
        cycle = max(state.get("cycle", 1), highest_number(r"plan_cycle_(\d+)", RECORDS) + 1)
        return dict(CYCLE=cycle, BUILD_ERRORS=state.get("errors", ""),
                    OBJECTIVE_GAP=state.get("gap", ""), PHASES_DONE=state.get("phases_done", ""),
                    BUDGET_LEFT=self.budget_left())

    def save(self, cycle, errors, gap, phases_done):
        state = dict(cycle=int(cycle), errors=errors, gap=gap, phases_done=phases_done)
        write(STATE, json.dumps(state, indent=2) + "\n")

    def plan(self):
        tasks = read_plan()[0]
        return dict(TASK_COUNT=len(tasks), TASKS_LEFT=len(unfinished(tasks)))

    def call(self, cycle, phase, timeout, prompt, *command):
        tasks, notes, log = read_plan()[0], read(NOTES), next_log(phase)
        task = next(iter(unfinished(tasks)), {}) if phase == "build" else {}
        label, targets = one_line(f"{phase} {task.get('id', '')}", 30), target_digests(tasks)
        write(log + ".prompt.md", with_notes(prompt, notes) + "\n")
        with self.protection.watching():
            code, seconds = supervise(["env", f"LOOP_PHASE={phase}", *command], label, timeout, log,
                                      stdin=log + ".prompt.md", stderr=".err")
            reply = read_reply(self.agent, code, log)
            outcome, text, cost = reply["outcome"], reply["text"], reply.get("cost")
            detail = task.get("title", "") if outcome == "ok" else text
            show_step(label, seconds, outcome, f"${cost:.2f}  {detail}" if cost else detail)
        restore_dropped(tasks)
        finished = finished_since(tasks)
        if not os.path.exists(LOCK):  # As after git clean -x.
            self.lock()
        record("call", cycle=int(cycle), phase=phase, task=task.get("id"), title=task.get("title"),
               seconds=seconds, tokens=reply.get("tokens"), cost=cost, outcome=outcome,
               log=log + ".log")
        if outcome not in ("rate limited", "overloaded"):
            self.calls += 1
        self.cost += cost or 0
        if outcome in ("ok", "empty"):
            clear_notes(notes)
        return dict(self.plan(), OUTCOME=outcome, MESSAGE=clip(text, 2000), FINISHED=finished,
                    SIGNAL=signal_in(text) if outcome == "ok" else "",
                    TARGET_CHANGED="yes" if target_digests(tasks) != targets else "",
                    TAMPERED=self.protection.report, RESET_IN=seconds_until(reply.get("reset")),
                    CALLS=self.calls, BUDGET_LEFT=self.budget_left())

    def gate(self, cycle, name, timeout):
        log = next_log(name)
        with self.protection.watching():
            outcome, seconds, reason, feedback = judge(name, timeout, log)
            show_step(name, seconds, outcome, reason)
        record("gate", cycle=int(cycle), phase=name, seconds=seconds, outcome=outcome,
               reason=clip(reason, 2000), log=log + ".log")
        # Timings differ on every run, and would hide that a failure is the same one again.
        result = name + re.sub(r"\d+([.:]\d+)+|\d+ ?(ms|s|min)\b", "", reason)
        return dict(OUTCOME=outcome, FEEDBACK=feedback, GATE_RESULT=result,
                    TAMPERED=self.protection.report)

    def try_gate(self, name, timeout):
        import tempfile  # Slow to load, and a run never needs it.
        with tempfile.TemporaryDirectory() as folder:
            outcome, _, _, feedback = judge(name, timeout, folder + "/gate")
        return dict(OUTCOME=outcome, FEEDBACK=feedback)

    def commit(self, message, timeout):
        steps = 'git add -A . && { git diff --cached --quiet . || git commit -q -m "$1" .; }'
        command, log = [shell.program, "-c", steps, "bash", message], next_log("commit")
        code, seconds = supervise(command, "commit", timeout, log)
        if code != 0:
            show_step("commit", seconds, "failed", f"see {log}.log")

    def pause(self, seconds):
        until = time.time() + int(seconds)
        show(f"  Waiting until {time.strftime('%X', time.localtime(until))}")
        while time.time() < until and not os.path.exists(STOP):
            shell.check()
            time.sleep(0.1)

    def end(self, code, reason, detail):
        if self.started is not None:
            seconds, detail = time.monotonic() - self.started, clip(detail, 2000)
            cost = f" Cost: ${self.cost:.2f}." if self.cost else ""
            remove(STOP)
            record("end", exit=int(code), reason=reason, detail=detail)
            show("\n".join(["", reason, *("  " + line for line in detail.splitlines())]))
            show(f"Calls: {self.calls}. Time: {duration(seconds)}.{cost} Exit code: {code}.")
        sys.exit()

    def budget_left(self):
        return self.budget and f"{max(0, round(float(self.budget) - self.cost, 4)):g}"

def request_fields():
    """What the shell sends: a count, then that many words, each ended by a NUL."""
    pending = b""
    for chunk in iter(lambda: os.read(7, 1 << 16), b""):
        *fields, pending = (pending + chunk).split(b"\0")
        yield from map(os.fsdecode, fields)

def serve():
    for number in signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM:
        signal.signal(number, lambda *_: setattr(shell, "signalled", True))
    with suppress(OSError):
        os.setsid()  # Out of reach of a kill aimed at the shell's process group.
    with suppress(ImportError, AttributeError):  # Only Linux lets a process adopt its daemons.
        import ctypes
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    keeper, fields = Keeper(), request_fields()
    for count in fields:
        method, *words = itertools.islice(fields, int(count))
        try:
            shell.assign(getattr(keeper, method)(*words) or {}, last=True)
        except (Interrupted, BrokenPipeError):
            if os.getppid() == shell.pid:  # The signal may have come from elsewhere.
                os.kill(shell.pid, signal.SIGTERM)
        except OSError as error:
            sys.exit(f"Cannot write {error.filename or RECORDS}: {error.strerror}")

dict(serve=serve, validate=validate)[sys.argv[1]]()
PYTHON
}

# Sourcing this script only defines its functions. Bash reads a script as it goes, but main
# never returns, so this shell runs nothing that is written to the file during the run.
if [ "${BASH_SOURCE[0]}" = "$0" ]; then
  # $0 leads nowhere if the top of the script has changed folder already.
  [ ! -f "$0" ] || CDPATH="" cd -- "$(dirname -- "$0")" || exit 1
  main "$@"
fi
