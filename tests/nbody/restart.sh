#!/usr/bin/env bash
# Checkpoints of `yoke nbody`.
# shellcheck source=tests/nbody/common.sh
. "$(dirname "$0")/common.sh"

# ends_as_unbroken ARGS: with the files of a run into a.txt and a.svg, and its summary in `unbroken`.
ends_as_unbroken() {
    nbody "$@" --out b.txt --out b.svg
    expect_in err "going on from the checkpoint"
    cmp a.txt b.txt && cmp a.svg b.svg && cmp unbroken out || fail "'$*' ends otherwise"
}

# The first part ends between two steps.
test_a_run_can_be_taken_further() {
    for method in direct tree hermite; do
        local run=(--plummer 130 --method "$method" --dt 0.002)
        nbody "${run[@]}" --until 0.3 --out a.txt --out a.svg
        mv out unbroken
        nbody "${run[@]}" --until 0.101 --checkpoint $method --out b.svg
        ends_as_unbroken $method --until 0.3
        ends_as_unbroken "${run[@]}" --until 0.3 --checkpoint $method
        ends_as_unbroken $method
    done
}

# The run stops at a snapshot that is a pipe with no reader, so the kill never comes too late.
test_a_killed_run_goes_on() {
    local run=(--plummer 40 --method hermite --until 2 --snapshots s.txt --every 0.5) process
    nbody "${run[@]}" --out a.txt --out a.svg
    mv out unbroken
    mkdir whole && mv s-* whole
    mkfifo s-000024.txt
    yoke nbody "${run[@]}" --checkpoint run --checkpoint-every 0 --out b.svg >/dev/null 2>&1 &
    process=$!
    while [ ! -e run ] && kill -0 $process; do sleep 0.01; done
    kill -KILL $process
    wait $process 2>/dev/null && fail "it was not killed"
    rm s-000024.txt
    ends_as_unbroken "${run[@]}" --checkpoint run
    for snapshot in whole/*; do cmp "$snapshot" "${snapshot#*/}"; done
}

test_a_checkpoint_is_kept_from_other_runs() {
    nbody --plummer 5 --until 0.01 --checkpoint run
    cp run before
    refused 1 "holds a run with other bodies" --plummer 6 --checkpoint run
    refused 1 "holds a run with another --dt" --plummer 5 --dt 0.5 --checkpoint run
    refused 2 "has another --method" run --method tree
    refused 2 "past --until" run --until 0.005 --checkpoint run
    cmp run before
    echo notes >notes
    refused 1 "is no checkpoint" --plummer 5 --checkpoint notes
    head -c -1 before >short
    refused 1 "damaged or cut short" short
}

# The file is the binary's, by hermite with --eta 0.001, at t = 1.
test_the_first_version_still_opens() {
    write_binary
    nbody "$TESTS/nbody/version-1.checkpoint" --until $PERIOD --out end.txt
    expect_in err "at t = 1"
    expect_true "$(gap binary.txt end.txt) < 1e-6"
}

run_tests "$@"
