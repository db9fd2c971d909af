#!/usr/bin/env bash
# Programs that nvcc and yoke built check their own results through the server.
# shellcheck source=tests/remote/common.sh
. "$(dirname "$0")/common.sh"
PROGRAMS=$BUILD/tests/remote/programs
export SOFTGPU_DEVICES=2

needs_programs() { [ -e "$PROGRAMS/threads" ] || skip "the programs need nvcc"; }

local_programs_run_over_the_socket() {
    needs_programs
    start_server server
    all_are_right yoke remote --server "$SOCKET" --
}

network_programs_run_from_another_namespace() {
    needs_programs
    has_namespaces || skip "it needs network namespaces and ip"
    across_namespaces
}

threaded_driver_calls_keep_cudas_rules() {
    start_server server
    VIA=$TCP is_right as ann client
    [ -n "$SANITIZE" ] || is_right as ann client
}

threaded_program_uses_a_stream_for_each_thread() {
    needs_programs
    start_server server
    is_right as ann "$PROGRAMS/threads"
    VIA=$TCP is_right as ann "$PROGRAMS/threads"
}

reach_a_client_spans_two_servers() {
    needs_programs
    start_server first
    local first=$TCP
    start_server second
    VIA=$first,$SOCKET is_right as ann "$PROGRAMS/devices" 4
    CUDA_VISIBLE_DEVICES=3,0 VIA=$first,$SOCKET is_right as ann "$PROGRAMS/devices" 2
    VIA=unix:absent,$first is_right as ann "$PROGRAMS/devices" 2
    expect_in err "cannot reach the GPU server unix:absent"
}

reach_what_cannot_work_fails_with_its_cause() {
    needs_programs
    start_server server
    local use cause
    while read -r use cause; do
        is_right as ann "$PROGRAMS/refused" "$use"
        expect_in err "$cause"
    done <<'END'
managed cudaMallocManaged does not work through a GPU server: managed memory needs
graph graphs are not forwarded
mapped cannot reach this program's host memory
pinned cannot reach this program's host memory
END
    run_expecting 1 as ann "$PROGRAMS/refused" variable
    expect_in err "a __managed__ variable does not work"
    run_expecting 1 as ann "$PROGRAMS/static"
    expect_in err "build with 'nvcc -cudart shared'"
}

own_programs_use_the_servers_gpus() {
    start_server server
    plain_cc -O2 "$TESTS/system/scale.c" -o oracle
    yoke_cc -O2 "$TESTS/system/scale.c" -o program
    ./oracle >expected
    YOKE_DEVICES=cpu,cuda YOKE_SPLIT=force YOKE_REQUIRE=gpu VIA=$TCP run_expecting 0 as ann ./program
    cmp expected out
    expect_text err ""
    ! figure_is busy_s 0.0 || fail "the server did nothing"
}

play "$1"
