#!/usr/bin/env bash
# launchers.sh MPIRUN [PREFIX]: ranks on one host, under the MPI whose launcher that is.
# shellcheck source=tests/common.sh
. "$(dirname "$0")/../common.sh"
[ "$1" != OPEN_MPI_5 ] || set -- "${OPEN_MPI_5:-launcher in OPEN_MPI_5}" "${@:2}"
has_ranks && command -v "$1" >/dev/null || skip "there is no $1"
[[ $1 != *mpich* ]] || has_plugin mpich || skip "there is no plug-in for MPICH"
# shellcheck source=tests/hosts/scenes.sh
. "$TESTS/hosts/scenes.sh"
export YOKE_MPIRUN=$1 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_hwloc_base_binding_policy=none

test_every_rank_takes_part() {
    all_take_part 7 -n 7
}

test_a_killed_rank_ends_the_job() {
    ends_when_killed 1 -n 3
    expect_in err "yoke: rank 1 on $(uname -n) was ended by signal 9"
    ends_when_killed 0 -n 2
}

test_another_build_is_named_and_does_no_harm() {
    sed 's/1664525U/22695477U/' "$TESTS/hosts/subject.c" >other.c
    yoke_cc -O2 -fyoke-isa=scalar other.c -o other
    YOKE_SPLIT=force run_expecting 0 "$YOKE_MPIRUN" -n 1 "$SUBJECT" : -n 1 ./other
    expect_text out "$RESULT"
    expect_in err "warning: $(uname -n) (rank 1) runs another build of the program"
}

# Rank 1 gets a processor from before AVX.
once_missing_instructions_are_named() {
    command -v qemu-x86_64 >/dev/null && grep -qw avx2 /proc/cpuinfo || return 0
    yoke_cc -O2 -mavx2 -fyoke-isa=avx2 "$TESTS/hosts/subject.c" -o newer
    OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo \
        run_expecting 1 "$YOKE_MPIRUN" -n 1 ./newer : -n 1 qemu-x86_64 -cpu Nehalem ./newer
    expect_text out ""
    expect_in err "$(uname -n) (rank 1) lacks instructions that the program was built to use: avx avx2;"
}

once_the_journal_has_an_absolute_path() {
    run_expecting 0 yoke run --journal work.journal printenv -- YOKE_JOURNAL
    expect_text out "$PWD/work.journal"
}

once_one_host_needs_no_ssh() {
    ln -s "$(command -v mpirun)" "$(command -v ldd)" .
    run_expecting 0 env PATH="$PWD" "$BUILD/bin/yoke" run -n 2 "$SUBJECT"
    expect_text out "$RESULT"
}

once_an_unknown_launcher_is_refused() {
    run_expecting 1 yoke run -n 2 --mpirun true "$SUBJECT"
    expect_in err "is the launcher of neither Open MPI nor MPICH"
    run_expecting 1 yoke run -n 2 --mpirun ./absent "$SUBJECT"
    expect_in err "there is no './absent'"
}

run_tests "$(compgen -A function "${2:-test_}")"
