#!/bin/sh
# Ends an engine's processes. It reads the engine's pid, then waits for its own input to close.
# That happens when the call is over, and also when riffloop dies, however it dies.

read -r engine || exit 0
read -r _

# The engine leads a process group. Usually it has exited and left the group empty.
kill -0 "-$engine" || exit 0

# The pid, parent and group of each process. A slim Linux has no ps, and macOS has no /proc.
processes() {
  ps -A -o pid= -o ppid= -o pgid= || cat /proc/[0-9]*/stat | sed 's/ (.*) . / /'
}

# A descendant may have moved to a group of its own, so follow parents as well.
groups=$(processes | awk -v engine="$engine" '
  { parent[$1] = $2; group[$1] = $3 }
  END {
    for (pid in parent)
      for (up = pid; up > 1; up = parent[up])
        if (group[up] == engine && group[pid] != engine) print group[pid]
  }')

signal() {
  reached=1
  for group in "$engine" $groups; do kill "-$1" "-$group" && reached=0; done
  return "$reached"
}

signal TERM
for _ in 1 2 3 4 5 6 7 8 9 10; do
  signal 0 || exit 0
  sleep 0.1
done
signal KILL
