#!/usr/bin/env bash
# The recorder, and ranks that mpirun really starts.
# shellcheck source=tests/placement/common.sh
. "$(dirname "$0")/common.sh"
has_ranks || skip "this needs MPI"
PROGRAMS=$BUILD/tests/placement

# flows KIND: "from to bytes messages" on each line
flows() { jq -r --arg kind "$1" '.flows[] | select(.[2] == $kind) | "\(.[0]) \(.[1]) \(.[4]) \(.[5])"' traffic | sort; }

test_every_kind_of_call_is_counted_in_world_ranks() {
    run_expecting 0 yoke place --record traffic -- mpirun -n 4 "$PROGRAMS/calls"
    flows p2p >found
    expect_text found $'0 1 31 5\n0 3 128 1\n1 2 300 3\n2 1 600 3\n2 3 32 1\n3 1 64 1\n3 2 32 1'
    flows put >found
    expect_text found "0 3 48 2"
    flows get >found
    expect_text found $'1 0 4 1\n2 0 64 1'
    flows collective | cut -d' ' -f1-3 >found
    for from in 0 1 2 3; do
        for to in 0 1 2 3; do
            ((from == to)) || echo $from $to $(((from - to == 2) + 2 * (from == 0 && to % 2) + 4 + 8 +
                16 * (to == 2) + 32 * (to == 3) + 64 * (from == 1) + 128 * (to == from + 1) + 256 +
                512 * ((from - to) ** 2 == 1) + 1024 * to))
        done
    done | diff - found
    expect_json traffic '.format == 1 and .ranks == 4 and .nodes == [0, 0, 0, 0]'
}

test_a_failed_run_keeps_its_status_and_the_earlier_recording() {
    echo earlier >traffic
    refuses 1 "no process reached MPI_Finalize" place --record traffic -- true
    refuses 3 "nothing was recorded" place --record traffic -- sh -c 'exit 3'
    refuses 1 "cannot write 'absent/traffic'" place --record absent/traffic -- true
    expect_text traffic earlier
    [ "$(ls)" = $'err\nout\ntraffic' ] || fail "something is left: $(ls)"
}

# opened_as_mapped RULE [FLAGS]
opened_as_mapped() {
    answers '.cost < .default_cost' place --traffic traffic
    jq -r '.map | to_entries[] | "\(.key) Software GPU \(.value) 8"' out >wanted
    mpirun -n 8 yoke place --traffic traffic "${@:2}" -- "$PROGRAMS/opens" "$1" | sort | diff - wanted
}

test_both_kinds_of_program_open_the_gpu_that_the_map_names() {
    has_softgpu || return 0
    use_mock_machine
    run_expecting 0 yoke place --record traffic -- mpirun -n 8 "$PROGRAMS/opens" zero
    expect_json traffic '.picks == "zero" and
        [.flows[] | select(.[0] == 7)] == [[7, 0, "p2p", "host", 8, 1], [7, 0, "p2p", "gpu", 64, 1]]'
    opened_as_mapped zero
    CUDA_VISIBLE_DEVICES=$(printf 'GPU-0%d79,' 5 1 7 3 0 2 4 6) opened_as_mapped rank --picks rank
}

# used_gpus REPORT RANK
used_gpus() { jq -c "[.devices[] | select(.kind == \"cuda\" and .rank == $2) | .name[-1:] | tonumber] | sort" "$1"; }

# Among these, 0-4 and 1-5 are the double links.
test_yoke_itself_keeps_neighbours_on_strong_links() {
    has_softgpu || return 0
    use_mock_machine
    yoke_cc -O1 -fyoke-isa=sse2 "$TESTS/system/traffic.c" -o program
    export YOKE_DEVICES=cpu,cuda YOKE_SPLIT=force SOFTGPU_MEMORY_MB=64
    CUDA_VISIBLE_DEVICES=0,1,4,5 run_expecting 0 yoke run -n 2 --report report ./program -- box
    [[ $(used_gpus report 0)$(used_gpus report 1) =~ ^(\[0,4\]\[1,5\]|\[1,5\]\[0,4\])$ ]] || fail "$(cat report)"
    echo 0 >alone
    CUDA_VISIBLE_DEVICES=6,2 SLURM_LOCALID=0 YOKE_REPORT=report run_expecting 0 yoke place --traffic alone -- ./program box
    [ "$(used_gpus report 0)" = "[6]" ] || fail "a placed rank used other GPUs: $(cat report)"
}

run_tests "$@"
