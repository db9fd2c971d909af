#!/usr/bin/env bash
# compare.sh SEED...: runs each seed's random program under cc, and under yoke on the CPU and on
# ranks. Flags, compilers, instruction sets and kinds of GPU take turns, since building a GPU's
# kernels takes most of the time; with EVERY_GPU=1 each program meets every kind.
# A program that differs is kept in the build tree.
# shellcheck source=tests/common.sh
. "$(dirname "$0")/../common.sh"

compare() {
    local levels=(-O2 -O0 -O3 -O2 "-O3 -march=native") isas=(avx2 avx512 sse2 wide avx2 avx512 sse2)
    local includes=(-I"$TESTS/random" -I"$TESTS/../src")
    local sources=("$PWD/random.c" "$TESTS/random/support.c" "${includes[@]}")
    # shellcheck source=tests/setups.sh
    . "$TESTS/setups.sh"
    if ((SEED % 8 == 7)) && command -v clang-19 >/dev/null && [ -z "$SANITIZE" ]; then
        # With libomp's work stealing, clang's own build gets lastprivate wrong.
        grep -qE 'schedule\((dynamic|guided).*lastprivate' random.c || YOKE_CC=clang-19
    fi
    # To yoke, its functions are those of a stranger.
    $YOKE_CC -O1 -fopenmp -c "${sources[@]:1}"
    # shellcheck disable=SC2086
    build_both random.c support.o "${includes[@]}" ${levels[SEED % 5]} -fyoke-isa=${isas[SEED % 7]}
    same_result YOKE_DEVICES=cpu ./program
    jq -e 'any(.loops[]; .launches > .as_written)' report.json >/dev/null || echo "seed $SEED ran no kernel"
    same_result YOKE_DEVICES=cpu YOKE_ISA=scalar OMP_NUM_THREADS=3 ./program
    checks_itself ./program
    if ((${EVERY_GPU:-0} || SEED % 6 == 1)) && [ -z "$SANITIZE" ] && has_opencl; then on_opencl; fi
    if ((${EVERY_GPU:-0} || SEED % 6 == 4)) && has_softgpu; then on_cpu_and_two_softgpus; fi
    if has_ranks; then on_ranks; fi
    if ((SEED % 6 == 2)) && has_neon; then on_neon "${sources[@]}"; fi
}

for SEED; do
    mkdir "$WORK/$SEED" && cd "$WORK/$SEED"
    "$BUILD/tests/generate" "$SEED" >random.c
    cp random.c "$BUILD/random-$SEED.c"
    (compare) &
    wait $! || fail "seed $SEED; its program is $BUILD/random-$SEED.c"
    rm -r "$BUILD/random-$SEED.c" "${WORK:?}/$SEED"
    echo "seed $SEED agrees with cc"
done
