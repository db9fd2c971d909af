# Running a benchmark's commands. Their output goes to the files `out` and `err`.
# shellcheck shell=bash

fail() {
    echo "bench: $*" >&2
    exit 1
}

quietly() { "$@" >out 2>err </dev/null || fail "'$*' failed: $(cat err)"; }

# timed SERIES COMMAND...
timed() {
    quietly stopwatch one "${@:2}"
    cat one >>"$1.times"
}
