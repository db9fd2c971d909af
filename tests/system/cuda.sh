#!/usr/bin/env bash
# How the CUDA plug-in uses the driver, as the software GPU's log shows it.
# shellcheck source=tests/common.sh
. "$(dirname "$0")/../common.sh"
has_softgpu || skip "the software GPU needs the CUDA toolkit"
export LD_LIBRARY_PATH=$BUILD/softgpu SOFTGPU_LOG=log YOKE_DEVICES=cuda YOKE_REPORT=report.json
# These are the copies of data that travels with each launch; tests/resident has the others.
export YOKE_RESIDENT=0
TRAFFIC=$WORK/traffic
yoke_cc -O2 -fyoke-isa=scalar "$TESTS/system/traffic.c" -o "$TRAFFIC"
declare -A RESULTS=([stream]=999 [table]=4800000 [box]=1087)

# traffic LOOP [LAUNCHER...]
traffic() {
    rm -f log
    run_expecting 0 "${@:2}" "$TRAFFIC" ${2:+--} "$1"
    expect_text out "${RESULTS[$1]}"
}

# calls_are COUNT PATTERN
calls_are() { [ "$(grep -cE "$2" log)" = "$1" ] || fail "not $1 of '$2' in: $(cat log)"; }

workers_are() {
    expect_json report.json "[.devices[.loops[].shares[].device].kind] | unique == $1"
}

test_copies_are_pinned_and_overlap_kernels() {
    traffic stream
    calls_are 0 'host=pageable'
    # Eight pieces of 2.5 MB each way. All but the first go up while the one before is queued.
    calls_are 8 '^cuLaunchKernel'
    calls_are 7 '^cuMemcpyHtoDAsync.*bytes=2500000 .*host=pinned.*pending=[1-9]'
    expect_json report.json '.loops[0].bytes_moved == 40000000'
}

test_strided_box_is_one_call() {
    traffic box
    calls_are 1 '^cuMemcpy'
    calls_are 1 '^cuMemcpy3DAsync.*bytes=1400 '
}

test_common_data_goes_up_once_and_then_from_peer_to_peer() {
    export SOFTGPU_DEVICES=3 YOKE_SPLIT=force
    traffic table
    calls_are 2 '^cuMemcpyHtoD.*bytes=400000 '
    calls_are 4 '^cuMemcpyPeerAsync.*bytes=400000 '
    SOFTGPU_PEER=0 traffic table
    calls_are 6 '^cuMemcpyHtoD.*bytes=400000 '
    SOFTGPU_FAIL=cuMemcpyPeerAsync traffic table
    calls_are 6 '^cuMemcpyHtoD.*bytes=400000 '
    expect_text err ""
}

test_data_larger_than_the_card_runs_on_it_in_pieces() {
    SOFTGPU_MEMORY_MB=3 traffic stream
    workers_are '["cuda"]'
    expect_json report.json '.loops[0].bytes_moved == 40000000'
}

test_work_that_does_not_fit_goes_to_other_devices() {
    export SOFTGPU_MEMORY_MB=0.2 YOKE_SPLIT=force
    YOKE_DEVICES=cpu,cuda traffic table
    workers_are '["cpu"]'
    expect_text err ""
    has_opencl || return 0
    YOKE_DEVICES=cuda,opencl:0 traffic table
    workers_are '["opencl"]'
}

# The loop adds to its array, so a piece that ran twice, or never, would show.
test_failure_in_mid_task_keeps_the_pieces_that_landed() {
    SOFTGPU_FAIL=cuLaunchKernel:5 traffic stream
    expect_json report.json '[.loops[0].shares[].iterations] | sort == [1875000, 3125000]'
}

test_device_that_fails_is_dropped_with_one_warning() {
    local call doing
    while read -r call doing; do
        SOFTGPU_FAIL=$call YOKE_DEVICES=cpu,cuda YOKE_SPLIT=force traffic table
        [ "$(grep -c . err)" = 1 ] || fail "$call gave: $(cat err)"
        expect_in err "warning: cuda:0 (Software GPU 0) failed to $doing, and the run goes on without it: $call"
        workers_are '["cpu"]'
    done <<'END'
cuDevicePrimaryCtxRetain start
cuStreamCreate start
cuEventCreate start
cuModuleLoadData build a kernel
cuModuleGetFunction build a kernel
cuMemcpyHtoDAsync run a kernel
cuLaunchKernel run a kernel
cuMemcpyDtoHAsync run a kernel
cuEventSynchronize run a kernel
END
}

test_driver_that_does_not_start_is_an_error_only_if_named() {
    export SOFTGPU_FAIL=cuInit
    run_expecting 2 "$TRAFFIC" box
    expect_in err "YOKE_DEVICES names cuda, but there is no such device: cuInit failed"
    YOKE_DEVICES='' YOKE_SPLIT=force traffic box
    expect_text err ""
}

test_visible_devices_are_honoured() {
    SOFTGPU_DEVICES=3 CUDA_VISIBLE_DEVICES=2 traffic box
    expect_json report.json '[.devices[].name] == ["Software GPU 2"]'
}

test_ranks_that_start_together_compile_a_kernel_once() {
    has_ranks && [ -z "$SANITIZE" ] || return 0
    $HOST_CC -shared -fPIC "$TESTS/system/renames.c" -o renames.so
    SOFTGPU_DEVICES=3 XDG_CACHE_HOME=$PWD YOKE_SPLIT=force LD_PRELOAD=$PWD/renames.so \
        traffic table yoke run -n 3
    expect_json report.json '[.devices[.loops[].shares[].device].rank] | sort == [0, 1, 2]'
    [ "$(grep -c 'renamed.*\.kernel$' err)" = 1 ] || fail "not compiled once: $(cat err)"
}

run_tests "${1:-}"
