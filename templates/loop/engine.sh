# shellcheck shell=bash
# Written by riffloop. loop.sh sources this file to start its engine.
_loop_entry="{{entry}}"
_loop_deno="{{deno}}"

if [ -f "$_loop_entry" ]; then
  # A Deno that is too old for the flag fails here, and npx then fetches one that is not.
  _loop_locate=(eval --no-config --unstable-lazy-dynamic-imports 'console.log(Deno.execPath())')
  [ -x "$_loop_deno" ] || _loop_deno=$(deno "${_loop_locate[@]}" 2>/dev/null)
  [ -x "$_loop_deno" ] || _loop_deno=$(npx -y "deno@{{version}}" "${_loop_locate[@]}" 2>/dev/null)
  [ ! -x "$_loop_deno" ] || exec "$_loop_deno" "{{flags}}" "$_loop_entry" "$@"
fi
