#!/bin/sh
# Ends a program and all that it started. It reads the program's pid, then waits for its own input
# to close. That happens when the call is over, and also when riffloop dies, however it dies.
#
# $1 is a pattern for the mark that the program's processes carry on Linux. See reaper.ts.

# If riffloop is itself being ended by a reaper, this one must still finish its work.
trap '' TERM
read -r leader
read -r _

marked() {
  grep -ls "^Max file locks  *$1 " /proc/[0-9]*/limits
}

# The program leads a process group. Usually it has exited and left nothing behind.
kill -0 "-$leader" || marked "$1" || exit 0

# The pid, state, parent and group of each process. A slim Linux has no ps, and macOS has no /proc.
processes() {
  ps -A -o pid= -o state= -o ppid= -o pgid= || cat /proc/[0-9]*/stat | sed 's/ (.*) / /'
}

# Those that are marked, in the group or known already, and their descendants. Zombies are dead.
living() {
  processes | awk -v leader="$leader" -v known=" $alive $(marked "$1" | tr -cs 0-9 ' ') " '
    $2 !~ /^Z/ { parent[$1] = $3; group[$1] = $4 }
    END {
      for (pid in group)
        for (up = pid; up in parent; up = parent[up])
          if (group[up] == leader || index(known, " " up " ")) { printf "%s ", pid; break }
    }'
}

# TERM, then KILL for what is left after two seconds.
round=0
while alive=$(living "$1") && [ -n "$alive" ] && [ "$round" -lt 30 ]; do
  for pid in $alive; do
    [ "$round" -ne 0 ] || kill -TERM "$pid"
    [ "$round" -lt 18 ] || kill -KILL "$pid"
  done
  round=$((round + 1))
  sleep 0.1
done
