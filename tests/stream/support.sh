# What the streams' tests share.
# shellcheck shell=bash source=tests/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../common.sh"
export YOKE_SUMMARY=0
forced() { YOKE_SPLIT=force "$@"; }

# Only Open MPI 5 outlives a rank. OPEN_MPI_5 names its mpirun.
needs_open_mpi_5() {
    [ -x "${OPEN_MPI_5:-}" ] || skip "OPEN_MPI_5 does not name the mpirun of Open MPI 5"
    export YOKE_MPIRUN=$OPEN_MPI_5
}

# gives FILE COMMAND...: it succeeds, and prints just that.
gives() {
    run_expecting 0 "${@:2}"
    cmp "$1" out >&2 || fail "'${*:2}' did not give $1: $(diff "$1" out | head -n 5) $(cat err)"
}

# run_group PREFIX: runs each function whose name starts so, in a folder of its own.
run_group() { run_tests "$(compgen -A function "$1")"; }
