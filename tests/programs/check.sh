#!/usr/bin/env bash
# check.sh NAME SETUP: compares one of these programs with cc, on one arrangement of devices.
# shellcheck source=tests/common.sh
. "$(dirname "$0")/../common.sh"
SHARES=true
# shellcheck source=tests/setups.sh
. "$TESTS/setups.sh"
source=$TESTS/programs/$1.c

# "LINE COMMENT" for each pragma that has one; it may go on over several lines.
promises() {
    awk '/^#pragma omp/ { line = NR }
         line && match($0, /\/\* (host|vector|anywhere)[a-z, ]* \*\//) {
             print line, substr($0, RSTART + 3, RLENGTH - 6) }
         !/\\$/ { line = 0 }' "$source"
}

# The comparison says nothing of a loop that ran as written.
check_levels() {
    yoke explain --json "$source" | jq -r '.loops[] | "\(.line) \(.level)"' >levels
    promises | sed 's/,.*//' | diff - levels || fail "$(yoke explain "$source")"
    # A brief loop may also lose its contest with the text, which the clock decides.
    jq -r '.loops[] | select(.as_written > 0 and (.as_written_reason | test("so brief") | not)) | .line' \
        report.json >turned_away
    promises | awk '/checked/ { print $1 }' | diff - turned_away || fail "$(cat report.json)"
    expect_json report.json "(.loops | length) == $(promises | grep -vcE 'host|inner')"
    expect_json report.json 'all(.loops[]; .shares | length > 0)'
}

# So NVRTC has compiled each kernel, and the comparison covers it. ", at home" marks a loop that
# cannot leave the CPU as this program calls it, and ", perhaps" one that can if its threads meet.
check_every_loop_reached_the_gpu() {
    jq -r '.devices as $all | .loops[] | select(any(.shares[]; $all[.device].kind == "cuda")) | .line' \
        report.json | grep -vxFf <(promises | awk '/perhaps/ { print $1 }') >reached
    promises | awk '/anywhere/ && !/at home|inner|perhaps/ { print $1 }' | diff - reached || fail "$(cat report.json)"
}

case $2 in
cpu)
    build_both "$source" -O2
    on_cpu
    check_levels
    on_wide_vectors "$source" -O2
    ;;
clang)
    command -v clang-19 >/dev/null || skip "there is no clang-19"
    YOKE_CC=clang-19
    build_both "$source" -O2
    on_cpu
    check_levels
    ;;
neon)
    has_neon || skip "NEON needs gcc for AArch64 and qemu-user"
    on_neon "$source" -O2
    ;;
opencl)
    has_opencl || skip "there is no OpenCL device"
    build_both "$source" -O2 -fyoke-isa=sse2
    on_opencl
    export POCL_DEVICES="pthread basic"
    if [[ $1 == @(memory|reductions) ]] && YOKE_DEVICES=opencl:1 yoke devices >/dev/null 2>&1; then
        shared_by 3 YOKE_DEVICES=cpu,opencl:0,opencl:1 ./program
    fi
    ;;
cuda)
    has_softgpu || skip "the software GPU needs the CUDA toolkit"
    build_both "$source" -O2 -fyoke-isa=sse2
    memory=$(tight_memory)
    check_every_loop_reached_the_gpu
    on_softgpus
    on_softgpus "$memory"
    if [ "$1" = large ]; then
        same_result "${SOFTGPU[@]}" YOKE_DEVICES=cuda "$memory" ./program
        expect_json report.json '[.devices[].kind] == ["cuda"]'
    fi
    ;;
ranks)
    has_ranks || skip "there is no MPI"
    build_both "$source" -O2 -fyoke-isa=sse2
    on_ranks
    same_result yoke run -n 2 ./program
    checks_itself yoke run -n 2 ./program
    ;;
*) fail "no setup is called '$2'" ;;
esac
