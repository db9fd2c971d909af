#!/usr/bin/env bash
# life.sh RANKS DEVICES [TEST]: a program starts, reads and ends as it does without yoke. MPIRUN
# picks the MPI.
# shellcheck source=tests/common.sh
. "$(dirname "$0")/../common.sh"
RANKS=$1
((RANKS == 1)) || has_ranks || skip "there is no MPI"
[ "$2" = cpu ] || has_softgpu || skip "the software GPU needs the CUDA toolkit"
export YOKE_SPLIT=force YOKE_DEVICES=$2 YOKE_SUMMARY=0 LD_LIBRARY_PATH=$BUILD/softgpu
LIFE=$WORK/life
SUM=8995500500
START=$'constructor\nmain '$SUM
yoke_cc -O2 -fyoke-isa=scalar "$TESTS/system/life.c" -o "$LIFE"

run() { yoke run --mpirun "${MPIRUN:-mpirun}" -n "$RANKS" "$LIFE" -- "$@"; }

no_rank_is_left() { ! pgrep -f "$LIFE" >/dev/null; }

# interrupt WAY WORD STATUS: once the program has printed WORD, does what a terminal does on
# Ctrl-C, which is to signal the whole process group.
interrupt() {
    local status=0
    set -m
    run "$1" >out 2>err </dev/null &
    set +m
    eventually grep -qs "$2" out
    kill -INT -- -$!
    wait $! || status=$?
    [ "$status" = "$3" ] || fail "it ended with $status: $(cat err)"
    eventually no_rank_is_left
}

test_constructors_and_main_run_once() {
    run_expecting 0 run
    expect_text out "$START"
    expect_text err ""
}

test_exit_from_deep_inside_ends_every_rank() {
    run_expecting 3 run exit
    expect_text out "$START"$'\nhandler '$SUM
    expect_text err ""
    no_rank_is_left
}

test_exit_without_handlers_keeps_its_status() {
    run_expecting 4 run _exit
    eventually no_rank_is_left
}

# The software GPU fails a run that calls it after its own exit handler.
test_exit_from_another_thread_in_the_middle_of_a_launch() {
    # libomp itself aborts if one thread exits while another forks a team.
    [[ $HOST_CC != *clang* ]] || return 0
    run_expecting 5 run thread-exit
    expect_text out "$START"
    eventually no_rank_is_left
}

test_crash_ends_every_rank() {
    run_expecting 139 run crash
    expect_text out "$START"
    expect_text err "yoke: the program was ended by signal 11 (Segmentation fault)"
    eventually no_rank_is_left
}

test_ctrl_c_ends_every_rank() {
    interrupt spin main 130
}

test_program_may_catch_ctrl_c_and_finish() {
    interrupt catch ready 0
    expect_in out "interrupted $SUM"
}

test_stdin_and_arguments_reach_main() {
    seq 50000 >input
    run_expecting 0 run echo : "two words" '' '$HOME;*' -n <input
    expect_text out "$START"$'\n[:][two words][][$HOME;*][-n]'"$(cat input)"
}

test_input_that_the_program_leaves_is_still_there() {
    seq 3 | {
        run_expecting 3 run exit
        cat >rest
    }
    expect_text rest "$(seq 3)"
}

test_child_started_by_system_does_not_join() {
    run_expecting 0 run system "$LIFE exit"
    expect_text out "$START"$'\n'"$START"$'\nhandler '$SUM$'\nchild gave 3\nafter '$SUM
    expect_text err ""
}

test_forked_child_keeps_to_itself() {
    OMP_NUM_THREADS=1 run_expecting 0 run fork
    expect_text out "$START"$'\nforked '$SUM$'\nafter '$SUM
}

test_threads_launch_at_the_same_time() {
    run_expecting 0 run threads
    expect_text out "$START"$'\n'${SUM}00$'\n'${SUM}00$'\n'${SUM}00
}

run_tests "${3:-}"
