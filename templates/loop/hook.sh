#!/usr/bin/env bash
# Sources a loop.sh and does one job with it. lib/loop_script/hooks/hooks.ts runs this in a fresh bash.
#
#   SCRIPT PLAN_FAULTS JOB [ARGUMENTS]
#
# The job's result is its stdout. On stderr, a NUL says that the script was sourced to its end.
# Every name here starts with _loop_, so as not to take one of the script's own.

_loop_script=$1 _loop_plan_faults=$2
shift 2
_loop_job=("$@")
# The top of the script may read or shift its arguments, so it gets none.
set --

validate_plan() {
  [ -z "$_loop_plan_faults" ] || { printf '%s\n' "$_loop_plan_faults" && return 1; }
}

# Prints what the script defines, as pairs of a kind and a text.
_loop_describe() {
  local _loop_name _loop_flags
  for _loop_name in "${!LOOP_@}" TOOL MAX_ITERATIONS KEY_OBJECTIVE; do
    [ -z "${!_loop_name+set}" ] || printf 'variable\0%s=%s\0' "$_loop_name" "${!_loop_name}"
  done
  for _loop_name in "${PROTECTED_PATHS[@]}"; do printf 'protected\0%s\0' "$_loop_name"; done
  for _loop_name in "${MAY_CHANGE[@]}"; do printf 'may change\0%s\0' "$_loop_name"; done
  for _loop_name in "${LOOP_WRITABLE[@]}"; do printf 'writable\0%s\0' "$_loop_name"; done
  for _loop_name in "${POST_PHASES[@]}"; do printf 'phase\0%s\0' "$_loop_name"; done
  declare -F | while IFS=' ' read -r _ _loop_flags _loop_name; do
    printf 'function\0' && declare -f "$_loop_name" && printf '\0'
    [[ $_loop_flags != *x* ]] || printf 'exported function\0%s\0' "$_loop_name"
  done
  printf 'objective\0' && { ! declare -F gen_objective >/dev/null || gen_objective; }
  printf '\0trap\0' && trap -p EXIT
  printf '\0'
  local IFS=$'\n'
  for _loop_name in $(compgen -e); do
    [ -z "${!_loop_name+set}" ] || printf 'exported\0%s=%s\0' "$_loop_name" "${!_loop_name}"
  done
  trap - EXIT
}

# ERRORS GAP FUNCTION [ARGUMENTS]
_loop_prompt() {
  BUILD_ERRORS=$1 OBJECTIVE_GAP=$2
  shift 2
  "$@"
}

# All that a gate prints is its result. Its reason goes to stderr, even if the gate calls exit.
_loop_gate() {
  BUILD_ERRORS="" OBJECTIVE_GAP=""
  exec 72>&2 2>&1
  trap _loop_reason EXIT
  # Only then does `go test` list its tests. Go's other commands ignore this flag.
  if [ -f go.mod ] && type -P go >/dev/null; then
    GOFLAGS="$(go env GOFLAGS) -test.v" && export GOFLAGS
  fi
  "$@"
  local _loop_status=$?
  # The gate may have set a trap of its own.
  _loop_reason
  return "$_loop_status"
}

# The NULs set it apart from a trace of `set -x`. Of a huge one, only both ends are passed on.
_loop_reason() {
  local _loop_text=$BUILD_ERRORS$OBJECTIVE_GAP
  [ "${#_loop_text}" -le 2000000 ] || _loop_text=${_loop_text:0:1000000}$'\n'${_loop_text: -1000000}
  printf '\0%s\0' "$_loop_text" >&72
}

# Prints those of some names that are no program, function or builtin.
_loop_missing() {
  local _loop_name
  for _loop_name; do type -- "$_loop_name" >/dev/null 2>&1 || printf '%s\n' "$_loop_name"; done
}

# Splits text into words, as a shell would.
_loop_words() {
  eval "set -- $1" && printf '%s\0' "$@"
}

# The hook's values are set after the top of the script has run, which may assign LOOP_BRANCH.
_loop_finish() {
  export LOOP_EXIT=$1 LOOP_REASON=$2 LOOP_REPORT=$3 LOOP_BRANCH=$4
  on_finish
}

_loop_exit() {
  exit "$1"
}

# What the top of the script prints belongs in a gate's log, but never in a prompt. The top may
# also redirect its output for good, so both streams are saved and put back.
exec 71>&1 72>&2
if [ "${_loop_job[0]}" = gate ]; then exec 2>&1; else exec >&2; fi
# A `set -e` at the top may refuse a start. Later, `||` keeps it from ending a run that is under way.
# shellcheck source=/dev/null
if [ "${_loop_job[0]}" = describe ]; then . "$_loop_script"; else . "$_loop_script" || exit; fi
_loop_status=$?
[ "$_loop_status" = 0 ] || exit "$_loop_status"
exec >&71 2>&72 71>&- 72>&-
printf '\0' >&2

# The script's own EXIT trap fires once for the whole run, and not for each hook.
case ${_loop_job[0]} in describe | exit) ;; *) trap - EXIT ;; esac
set +eu -o pipefail
"_loop_${_loop_job[0]}" "${_loop_job[@]:1}"
