#!/usr/bin/env bash
# resident.sh SETUP [TEST]: data stays on ranks or on GPUs, and the host still sees all of it.
# shellcheck source=tests/common.sh
. "$(dirname "$0")/../common.sh"
# shellcheck source=tests/setups.sh
. "$TESTS/setups.sh"
HERE=$TESTS/resident

# Each is three devices, of which two have memories of their own.
case $1 in
ranks)
    has_ranks || skip "there is no MPI"
    ON_THREE=(OMP_NUM_THREADS=1 yoke run -n 3)
    BEFORE_ARGUMENTS=(--)
    ;;
cuda)
    has_softgpu || skip "the software GPU needs the CUDA toolkit"
    ON_THREE=("${SOFTGPU[@]}" SOFTGPU_DEVICES=2 "YOKE_DEVICES=cpu,cuda")
    BEFORE_ARGUMENTS=()
    ;;
esac
SETUP=$1

# build MAIN SIDE [YOKE'S-FLAGS]: file by file, with one of them by plain cc.
build() {
    plain_cc -O2 -DSIDE="$2" "$HERE"/{"$1",steps,plain}.c -o plain
    $YOKE_CC -O2 -DSIDE="$2" -c "$HERE/plain.c"
    quietly yoke cc $SANITIZE -O2 -DSIDE="$2" -fyoke-isa=sse2 -c "$HERE"/{"$1",steps}.c "${@:3}"
    quietly yoke_cc "$1.o" steps.o plain.o -o program
}

moved() { jq '[.loops[].bytes_moved] | add' report.json; }

# With fewer cores than ranks some get no thread, unless the split is forced.
with_even_shares() {
    if [ "$SETUP" = ranks ]; then
        (($(nproc) > 1)) || skip "two ranks need two cores"
        same_result YOKE_SCHEDULE=static OMP_NUM_THREADS=1 "${@:1:$#-1}" yoke run -n 2 ./program -- "${@: -1}"
    else
        same_result YOKE_SCHEDULE=static "${SOFTGPU[@]}" YOKE_DEVICES=cuda SOFTGPU_DEVICES=2 "${@:1:$#-1}" ./program "${@: -1}"
    fi
}

test_a_stencil_moves_only_halos() {
    # Ranks get no launch that is brief. With two GPUs, home has no part of the arrays.
    local side=112 steps=60 crossings=2 arrays=2
    [ "$SETUP" = ranks ] || side=24 arrays=4
    local plane=$((side * side * 8))
    build cube $side
    ./plain $steps >expected
    with_even_shares $steps
    (($(moved) > steps * crossings * plane / 2)) || fail "it was not shared: $(jq -c . report.json)"
    (($(moved) < (arrays * side + steps * crossings) * plane * 12 / 10)) || fail "$(jq -c . report.json)"
    expect_json report.json '[.pulls[] | select(.times == 1) | [.line, .cause]] ==
        [['"$(grep -n plain_sum "$HERE/cube.c" | cut -d: -f1)"', "it calls '"'plain_sum'"', which has no watched copy"]]'
    with_even_shares YOKE_RESIDENT=0 $steps
    expect_json report.json '.pulls == []'
    same_result "$SPLIT" "${ON_THREE[@]}" ./program "${BEFORE_ARGUMENTS[@]}" $steps
}

test_a_sparse_matrix_goes_once() {
    if [ "$SETUP" = ranks ]; then build gradients 500; else build gradients 60; fi
    ./plain >expected
    with_even_shares unused
    local bytes line
    read -r bytes _ <expected
    line=$(grep -n -m1 'pragma omp' "$HERE/gradients.c" | cut -d: -f1)
    # The rest is for the vectors and their halos.
    expect_json report.json ".loops[] | select(.line == $line) | .bytes_moved | . > 0.4 * $bytes and . < 2 * $bytes"
}

test_the_host_sees_current_data() {
    local seed
    build hosts 24 -fyoke-watch=all
    ./plain >expected
    for seed in 1 2 3; do
        same_result YOKE_SPLIT=force:$seed "${ON_THREE[@]}" ./program
    done
    expect_json report.json '[.pulls[].cause] | unique | length > 10'
    if [ "$SETUP" = cuda ] && has_ranks; then
        same_result "$SPLIT" "${ON_THREE[@]}" yoke run -n 2 ./program
    fi
    # A signal's handler is not watched.
    same_result "$SPLIT" "${ON_THREE[@]}" ./program "${BEFORE_ARGUMENTS[@]}" handler
    expect_json report.json '.pulls == []'
}

test_odd_c_can_be_watched() {
    [ "$SETUP" = ranks ] || return 0
    for YOKE_CC in "$HOST_CC" $([ -n "$SANITIZE" ] || command -v clang-19); do
        build dialects 24 -fyoke-watch=all
        ./plain >expected
        same_result "$SPLIT" "${ON_THREE[@]}" ./program
        expect_json report.json '.pulls | length > 10'
    done
    YOKE_CC=$HOST_CC
}

# The failures come when each GPU has the only copy of something.
test_a_failing_gpu_gives_its_data_back_or_ends_the_run() {
    [ "$SETUP" = cuda ] || return 0
    local on_gpus=("${SOFTGPU[@]}" SOFTGPU_DEVICES=2 YOKE_DEVICES=cuda)
    build hosts 24
    ./plain >expected
    run_expecting 0 env "${on_gpus[@]}" SOFTGPU_FAIL=cuModuleLoadData:3 ./program
    diff expected out
    expect_in err "failed to build a kernel"
    build cube 24
    ./plain 9 >expected
    same_result "${on_gpus[@]}" SOFTGPU_FAIL=cuMemcpyPeerAsync:3 ./program 9
    same_result "${on_gpus[@]}" SOFTGPU_MEMORY_MB=0.15 ./program 9
    run_expecting 1 env "${on_gpus[@]}" SOFTGPU_FAIL=cuLaunchKernel:7 ./program 9
    expect_in err "had the only copy of some results"
    run_expecting 0 env "${on_gpus[@]}" SOFTGPU_FAIL=cuLaunchKernel:7 YOKE_RESIDENT=0 ./program 9
    diff expected out
}

run_tests "${2:-}"
