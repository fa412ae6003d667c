#!/bin/sh
# Ends programs and all that they started, once its input closes. That also happens when riffloop
# dies, however it dies. The last line of the input says which programs: first a pattern for the marks
# that their processes carry on Linux (see reaper.ts), then the pid that leads each one's group.
# A line that says "rename" is followed by two paths. If the first is still there once the programs
# are gone, it is moved to the second.

# If riffloop is itself being ended by a reaper, this one must still finish its work.
trap '' TERM
marks=""
while read -r pattern pids; do
  if [ "$pattern" != rename ]; then
    marks=$pattern leaders=$pids
  else
    IFS= read -r from && IFS= read -r to && set -- "$@" "$from" "$to"
  fi
done

marked() {
  grep -Els "^Max file locks +($marks) " /proc/[0-9]*/limits | tr -cs 0-9 ' '
}

# The pid, state, parent and group of each process. A slim Linux has no ps, and macOS has no /proc.
processes() {
  ps -A -o pid= -o state= -o ppid= -o pgid= || cat /proc/[0-9]*/stat | sed 's/ (.*) / /'
}

# Those that are marked, in one of the groups or found before, and their descendants.
living() {
  processes | awk -v groups=" $leaders " -v known=" $leaders $alive $(marked) " '
    $2 !~ /^Z/ { parent[$1] = $3; group[$1] = $4 }
    END {
      for (pid in group)
        for (up = pid; up in parent; up = parent[up])
          if (index(groups, " " group[up] " ") || index(known, " " up " ")) {
            printf "%s ", pid
            break
          }
    }'
}

# TERM, then KILL for what is left after about two seconds.
round=0
while [ -n "$marks" ] && alive=$(living) && [ -n "$alive" ] && [ "$round" -lt 30 ]; do
  for pid in $alive; do
    [ "$round" -ne 0 ] || kill -TERM "$pid"
    [ "$round" -lt 18 ] || kill -KILL "$pid"
  done
  round=$((round + 1))
  sleep 0.1
done

while [ $# -gt 0 ]; do
  [ ! -e "$1" ] || mv -f "$1" "$2"
  shift 2
done
