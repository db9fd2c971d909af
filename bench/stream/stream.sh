#!/usr/bin/env bash
# Times streams on two cores, beside pigz, the serial loop and StarPU. `./dev bench stream` runs it;
# PARTS picks among: compress even uneven trivial memory.
set -euo pipefail
ROOT=$(cd "$(dirname "$0")/../.." && pwd)
BUILD=${BUILD:-$ROOT/build}
# shellcheck source=bench/figures.sh
. "$ROOT/bench/figures.sh"
WORK=$(mktemp -d)
trap 'rm -rf "$WORK"' EXIT
cd "$WORK"
export PATH=$BUILD/bin:$PATH LC_ALL=C YOKE_DEVICES=cpu YOKE_SUMMARY=0 OMP_NUM_THREADS=2
export STARPU_HOME=$WORK STARPU_NCPU=2 STARPU_NOPENCL=0 STARPU_NCUDA=0 STARPU_SILENT=1

fail() {
    echo "bench: $*" >&2
    exit 1
}

rounds() { seq "${ROUNDS:-5}"; }

# whole SERIES COMMAND...: the whole process's seconds and megabytes.
whole() {
    "$BUILD/bench/stopwatch" one "${@:2}" >/dev/null 2>&1
    cat one >>"$1.times"
}

# inner SERIES EXPECTED COMMAND...: the seconds that it reports, once its result has been checked.
inner() {
    [ "$("${@:3}" 2>err)" = "$2" ] || fail "'${*:3}' gave a wrong result: $(cat err)"
    tail -n 1 err >>"$1.times"
}

# two_ranks SETTING ARGS...: rank 0 has one thread, and so has rank 1 unless SETTING says otherwise.
two_ranks() {
    printf '#!/bin/sh\n[ "$OMPI_COMM_WORLD_RANK" = 0 ] || export %s\nexec ./items "$@"\n' "$1" >rank.sh
    chmod +x rank.sh
    OMP_NUM_THREADS=1 yoke run -n 2 ./rank.sh -- "${@:2}"
}

# row WHAT YOKE PEER FIGURE CONTROL TARGET VERDICT
row() { printf '%-41s %9s %9s %8s %8s  %-8s %s\n' "$@"; }

# share WHAT SERIES PEER-SECONDS CONTROL LEAST-PERCENT
share() {
    local percent
    percent=$(awk "BEGIN { printf \"%.1f\", 100 * $3 / $(median "$2") }")
    row "$1" "$(shown "$2") s" "$(awk "BEGIN { printf \"%.3f s\", $3 }")" "$percent%" "$4" ">= $5%" \
        "$(verdict "$percent >= $5")"
}

measure_compress() {
    yoke cc -O2 "$ROOT/examples/stream/compress.c" -lz -o compress
    { find /usr/include -name '*.h' -print0 | sort -z | xargs -0 cat 2>/dev/null || true; } | head -c 60M >text
    ./compress <text | gzip -dc | cmp - text || fail "the compressor's output is wrong"
    for _ in $(rounds); do
        whole pigz pigz -p2 <text
        whole compress ./compress <text
        whole pigz_again pigz -p2 <text
    done
    share "$(($(stat -c %s text) >> 20)) MiB of text, against pigz -p2" compress "$(median pigz)" \
        "$(ratio pigz pigz_again)" 95
}

# both_cores SERIES ARGS...: the serial program's seconds while a copy runs on the other core, as
# the harmonic mean of the two. Two busy cores are each slower than one, whatever they run.
both_cores() {
    ./plain "${@:2}" 2>first >/dev/null &
    ./plain "${@:2}" 2>second >/dev/null
    wait $!
    awk '{ rate += 1 / $1 } END { print 2 / rate }' first second >>"$1.times"
}

measure_even() {
    local expected each
    expected=$(./plain even 2000 2>/dev/null)
    for _ in $(rounds); do
        both_cores halves even 1000
        inner threads "$expected" ./items even 2000
        inner ranks "$expected" two_ranks SLOWNESS=1 even 2000
        both_cores halves_again even 1000
    done
    each="$(shown halves 1) ms items"
    share "$each on 2 threads, against ideal" threads "$(median halves)" "$(ratio halves halves_again)" 95
    share "$each on 2 ranks, against ideal" ranks "$(median halves)" "$(ratio halves halves_again)" 95
}

measure_uneven() {
    local expected
    expected=$(./plain uneven 600 2>/dev/null)
    for _ in $(rounds); do
        both_cores uneven uneven 600
        inner unequal "$expected" two_ranks SLOWNESS=3 uneven 600
        both_cores uneven_again uneven 600
    done
    share "uneven, a rank 3x slower (simulated)" unequal "$(median uneven) * 3 / 4" \
        "$(ratio uneven uneven_again)" 90
}

# per_item WHAT SERIES MOST: yoke ran 10 times as many items as StarPU.
per_item() {
    local part
    part=$(awk "BEGIN { printf \"%.3f\", $(median "$2") / 10 / $(median starpu) }")
    row "$1" "$(awk "BEGIN { printf \"%.3f us\", $(median "$2") / 3 }")" \
        "$(awk "BEGIN { printf \"%.3f us\", $(median starpu) / 0.3 }")" "$part" \
        "$(ratio starpu starpu_again)" "<= $3" "$(verdict "$part <= $3")"
}

measure_trivial() {
    local expected
    # shellcheck disable=SC2046
    cc -O2 "$ROOT/bench/stream/starpu.c" $(pkg-config --cflags --libs starpu-1.3) -o starpu
    expected=$(./plain trivial 3000000 2>/dev/null)
    for _ in $(rounds); do
        inner starpu 300000 ./starpu 300000
        inner between_threads "$expected" ./items trivial 3000000
        # Only rank 1 has the two cores that the stage then needs, so every item crosses.
        inner between_ranks "$expected" two_ranks OMP_NUM_THREADS=2 trivial 3000000 2
        inner starpu_again 300000 ./starpu 300000
    done
    per_item "trivial item, threads, against StarPU" between_threads 0.2
    per_item "trivial item, ranks, against StarPU" between_ranks 1
}

measure_memory() {
    for _ in $(rounds); do
        whole short ./items trivial 1000000
        whole long ./items trivial 10000000
        whole short_again ./items trivial 1000000
    done
    local short long
    short=$(median short 2) long=$(median long 2)
    row "peak memory, 10 against 1 million" "$long MB" "$short MB" "$(awk "BEGIN { printf \"%.2f\", $long / $short }")" \
        "$(awk "BEGIN { printf \"%.2f\", $short / $(median short_again 2) }")" "flat" "$(verdict "$long <= $short + 2")"
}

yoke devices | sed -n 's/^cpu *//p'
cc -O2 "$ROOT/bench/stream/items.c" -o plain
yoke cc -O2 "$ROOT/bench/stream/items.c" -o items
row "" yoke peer figure control target ""
for part in ${PARTS:-compress even uneven trivial memory}; do
    "measure_$part"
done
