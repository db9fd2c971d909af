#!/usr/bin/env bash
# `yoke mpi` builds plug-ins that work, for each MPI, in a tree that has none.
# shellcheck source=tests/common.sh
. "$(dirname "$0")/../common.sh"
has_ranks && command -v mpicc >/dev/null || skip "there is no MPI"
# shellcheck source=tests/hosts/scenes.sh
. "$TESTS/hosts/scenes.sh"
has_mpich && SECOND_MPI=mpicc.mpich || SECOND_MPI=

cmake --install "$BUILD" --prefix tree >/dev/null
PLUGINS=$WORK/tree/lib/yoke
rm "$PLUGINS"/libyoke-{mpi,recorder}*
export PATH=$WORK/tree/bin:$PATH

test_the_trees_own_is_replaced() {
    run_expecting 0 yoke run -n 2 "$SUBJECT"
    expect_in err "has no mpi plug-in"
    run_expecting 0 yoke mpi
    all_take_part 2 -n 2
}

test_a_folder_holds_another_mpis() {
    [ "$SECOND_MPI" ] || return 0
    MPICC=$SECOND_MPI run_expecting 0 yoke mpi "my plug-ins"
    export YOKE_PLUGINS="$PWD/my plug-ins"
    all_take_part 2 -n 2 --mpirun mpirun.mpich
    ! has_plugin opencl || test -e "$YOKE_PLUGINS/libyoke-opencl.so" || fail "OpenCL's is not there"

    printf '#include <mpi.h>\nint main(void) { return MPI_Init(0, 0) || MPI_Finalize(); }\n' >own.c
    $SECOND_MPI own.c -o own
    run_expecting 0 yoke place --record traffic.json -- mpirun.mpich -n 2 ./own
    expect_in err "among 2 ranks"
}

test_a_failure_changes_nothing() {
    MPICC=absent run_expecting 1 yoke mpi folder
    expect_in err "there is no 'absent'"
    MPICC=false run_expecting 1 yoke mpi folder
    expect_in err "could not build"
    expect_text <(ls -A folder) ""
    run_expecting 1 yoke mpi /dev/null/folder
    expect_in err "name a folder of your own"
    run_expecting 2 yoke mpi one two
}

run_tests
