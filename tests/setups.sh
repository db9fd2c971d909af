# Builds a program with cc and with yoke, and compares the two on each arrangement of devices.
# shellcheck shell=bash

# build_both SOURCE [FLAGS]: leaves `program`, and cc's output in `expected`. A warning from yoke,
# as when generated code does not build, fails.
build_both() {
    plain_cc -w "$@" -o plain
    ./plain >expected
    [ -s expected ] || fail "$1 printed nothing"
    quietly yoke_cc -w "$@" -o program
}

# same_result [VARIABLE=VALUE]... COMMAND...: leaves its report in `report.json`.
same_result() {
    run_expecting 0 env YOKE_REPORT=report.json YOKE_SUMMARY=0 "$@"
    diff expected out >&2 || fail "'$*' differs from cc"
    expect_text err ""
}

# Whether a forced split must reach every device: the program has a long enough *anywhere* loop.
SHARES=${SHARES:-false}
SPLIT=YOKE_SPLIT=force:${SEED:-1}

# shared_by COUNT [VARIABLE=VALUE]... COMMAND...
shared_by() {
    local count=$1
    shift
    same_result "$SPLIT" "$@"
    ! $SHARES || expect_json report.json "[.loops[].shares[].device] | unique | length == $count"
}

on_cpu() {
    local isa
    for isa in scalar sse2 avx2 avx512; do
        same_result YOKE_DEVICES=cpu YOKE_ISA=$isa ./program
    done
    same_result YOKE_DEVICES=cpu OMP_NUM_THREADS=1 ./program
    same_result YOKE_DEVICES=cpu OMP_NUM_THREADS=5 ./program
}

# The program then prints what the loops gave as written, and yoke compares its own results.
checks_itself() {
    run_expecting 0 env YOKE_CHECK=1 YOKE_SUMMARY=0 "$@"
    diff expected out >&2 || fail "YOKE_CHECK changed the result"
    expect_in err "yoke: check passed"
}

on_opencl() {
    shared_by 2 YOKE_DEVICES=cpu,opencl:0 ./program
}

on_ranks() {
    shared_by 3 YOKE_DEVICES=cpu yoke run -n 3 ./program
}

SOFTGPU=("LD_LIBRARY_PATH=$BUILD/softgpu" "SOFTGPU_SEED=${SEED:-1}")

on_cpu_and_two_softgpus() {
    shared_by 3 "${SOFTGPU[@]}" SOFTGPU_DEVICES=2 YOKE_DEVICES=cpu,cuda "$@" ./program
}

# on_softgpus [VARIABLE=VALUE]...: the CPU does only what no GPU can, so it may make one more.
on_softgpus() {
    local gpus="[.devices[.loops[].shares[].device] | select(.kind == \"cuda\")] | unique"
    same_result "${SOFTGPU[@]}" YOKE_DEVICES=cuda "$@" ./program
    expect_json report.json "$gpus | length == 1"
    same_result "${SOFTGPU[@]}" YOKE_DEVICES=cuda SOFTGPU_DEVICES=2 "$SPLIT" "$@" ./program
    expect_json report.json "$gpus | length == 2"
    on_cpu_and_two_softgpus "$@"
    has_ranks || return 0
    same_result "${SOFTGPU[@]}" YOKE_DEVICES=cuda SOFTGPU_DEVICES=2 "$SPLIT" "$@" yoke run -n 2 ./program
    expect_json report.json "$gpus | map(.rank) == [0, 1]"
}

# A third of the largest buffer that the program asks a GPU for.
tight_memory() {
    same_result "${SOFTGPU[@]}" YOKE_DEVICES=cuda SOFTGPU_LOG=log ./program
    sed -n 's/^cuMemAlloc .*bytes=\([0-9]*\).*/\1/p' log | sort -n | tail -n 1 |
        awk '{ printf "SOFTGPU_MEMORY_MB=%.6f", $1 / 3 / 1048576 }'
}

# These two take what build_both did, and build again.
on_wide_vectors() {
    quietly yoke_cc -w -fyoke-isa=wide "$@" -o wide
    same_result YOKE_DEVICES=cpu ./wide
}

# cc for AArch64 is the oracle here, since `char` is unsigned there.
on_neon() (
    export YOKE_CC=aarch64-linux-gnu-gcc QEMU_LD_PREFIX=/usr/aarch64-linux-gnu
    mkdir neon && cd neon || exit
    plain_cc -w "$@" -o plain
    qemu-aarch64 ./plain >expected
    quietly yoke cc -w "$@" -L"$BUILD/aarch64/lib" -lm -o program
    YOKE_SUMMARY=1 run_expecting 0 qemu-aarch64 ./program
    diff expected out >&2 || fail "NEON differs from cc"
    expect_in err "rank 0 cpu 100%"
    grep -q 'yoke_.*_neon' program || fail "it has no NEON kernel"
)
