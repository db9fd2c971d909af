#!/usr/bin/env bash
# The C API, against awk's arithmetic. `api.sh PREFIX` runs the functions whose names start so.
# shellcheck source=tests/stream/support.sh
. "$(dirname "$0")/support.sh"

API=$WORK/api

squares() { awk '{ print $1, $1 * $1 + 1 }'; }
count_up() { awk '{ for (i = 0; i < $1 % 5; i++) print 10 * $1 + i }'; }

threads_keep_the_order() {
    seq 0 29999 | squares >expected
    gives expected env OMP_NUM_THREADS=5 "$API" squares 30000
    gives /dev/null "$API" squares 0
}

threads_one_item_yields_many() {
    seq 0 299 | count_up | count_up | squares >expected
    gives expected "$API" yields 300
    gives expected env YOKE_JOURNAL=journal "$API" yields 300
    gives expected env YOKE_JOURNAL=journal YOKE_REPORT=report.json "$API" yields 300
    expect_json report.json '[.streams[0].stages[] | select(.kind == "replicated") | .items] == [0, 0]'
}

threads_run_independent_stages_side_by_side() {
    echo "0 1" >expected
    gives expected "$API" replicas_meet 1
    gives expected "$API" serial_stages_meet 1
}

threads_start_the_heaviest_first() {
    printf '%s\n' "0 0" "1 3" "2 6" "3 9" "4 2" "5 5" "6 8" "7 1" "8 4" "9 7" >expected
    gives expected env OMP_NUM_THREADS=1 "$API" heaviest 10
}

threads_return_failures_to_the_caller() {
    run_expecting 3 "$API" greedy 1
    expect_text out "failed: greedy: stage 'greedy' needs 5000 cores, but no rank has more than 2"
    run_expecting 3 "$API" malformed 1
    expect_text out "failed: malformed: stage 'print' takes field 1, which 'count' does not yield"
}

ranks_share_what_is_yielded() {
    seq 0 299 | count_up | count_up | squares >expected
    gives expected forced yoke run -n 3 --report report.json "$API" -- yields 300
    expect_json report.json '[.streams[0].stages[] | select(.kind == "replicated") | .shares | length] == [3, 3]'
}

losses_let_the_program_stand_in_for_a_fatal_item() {
    seq 0 7 | squares | sed 's/^7 .*/7 -1/' >expected
    gives expected forced yoke run -n 4 "$API" -- fatal 8
    expect_in err "item 7 has killed two ranks in stage 'crash'"
}

[[ $1 != ranks* ]] || has_ranks || skip "no MPI"
[[ $1 != losses* ]] || needs_open_mpi_5
quietly yoke_cc -O1 -Wall -Wextra -fyoke-watch=none "$TESTS/stream/api.c" -o "$API"
run_group "$1"
