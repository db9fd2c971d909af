#!/usr/bin/env bash
# Builds one example with cc and with yoke, and compares the two. `./dev demo` runs it.
set -euo pipefail
cd "$(dirname "$0")/.."
export PATH=$PWD/build/bin:$PATH
out=build/demo
mkdir -p $out

show() {
    printf '$ %s\n' "$*"
    "$@"
}

# timed NAME COMMAND...: prints what it did, and leaves its time in `milliseconds`.
timed() {
    local start=${EPOCHREALTIME/[.,]/}
    printf '$ %s\n' "${*:2}"
    "${@:2}" >"$out/$1.txt"
    milliseconds=$(((${EPOCHREALTIME/[.,]/} - start) / 1000))
    echo "$(cat "$out/$1.txt")    ($milliseconds ms)"
}

agree() {
    cmp -s "$out/cc.txt" "$out/$1.txt" && return
    echo "The results differ, which is a fault in yoke." >&2
    exit 1
}

printf '\nOne unchanged file, built twice:\n\n'
show cc -O3 -march=native -fopenmp -ffp-contract=off examples/field.c -lm -o $out/field-cc
show yoke cc -O3 -march=native -fyoke-explain examples/field.c -lm -o $out/field-yoke
echo
timed cc $out/field-cc
cc_ms=$milliseconds
timed yoke $out/field-yoke
agree yoke
tenths=$((10 * cc_ms / (milliseconds ? milliseconds : 1)))
printf '\nThey agree to the last digit, and yoke is %d.%d times as fast.\n' $((tenths / 10)) $((tenths % 10))

printf 'The same executable on 2 MPI ranks of 1 thread:\n\n'
timed ranks env OMP_NUM_THREADS=1 yoke run -n 2 $out/field-yoke
agree ranks
printf '\nThe result is the same again. That time includes starting MPI.\n'
