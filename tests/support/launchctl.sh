#!/bin/sh
# A stand-in for launchctl. As under launchd, a job that was booted out takes a while to end, and its label stays taken
# a little longer. The file `job` beside this script holds the state.
job=${0%/*}/job
state=gone
[ ! -e "$job" ] || read -r state < "$job"
case "$1 $state" in
  "bootstrap gone") echo running > "$job" ;;
  "bootstrap releasing") echo gone > "$job"; echo "Bootstrap failed: 5: Input/output error" >&2; exit 5 ;;
  bootstrap*) echo "Bootstrap failed: 5: Input/output error" >&2; exit 5 ;;
  "bootout running") echo ending > "$job" ;;
  "bootout stuck" | "print stuck" | "print running") ;;
  "print ending") echo releasing > "$job" ;;
  print*) exit 113 ;;
  *) exit 3 ;;
esac
