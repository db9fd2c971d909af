#!/usr/bin/env bash
# bench.sh [NAME]...: times whole programs beside gcc and clang. `./dev bench` runs it.
#
# Rivals take turns, ROUNDS times, and the median counts. The control is a second series of the
# faster peer: a gap no larger than the control's is a tie.
set -euo pipefail
BENCH=$(cd "$(dirname "$0")" && pwd)
BUILD=${BUILD:-$BENCH/../build}
# shellcheck source=bench/figures.sh
. "$BENCH/figures.sh"
ROUNDS=${ROUNDS:-5}
FLAGS=(-O3 -march=native -fopenmp)
WORK=$(mktemp -d)
trap 'rm -rf "$WORK"' EXIT
cd "$WORK"
export PATH=$BUILD/bin:$PATH LC_ALL=C YOKE_DEVICES=cpu YOKE_SUMMARY=0

# NAME, the speed-up that yoke aims for, the source, and its flags. Those named after their source
# make up the geometric mean, but for `launches`, which times no loop.
PROGRAMS="pairs 6 pairs
escape 6 escape
product 6 product
$(for name in layer lu singular sparse stencil wave options blur edges life fir kmeans dynamics \
    pagerank spheres; do echo "$name 0.97 $name"; done)
pairs-double - pairs -DREAL=double -DSQRT=sqrt
launches 1.5 launches"

# build_checked SOURCE [FLAGS]: leaves yoke's build, once it has given the result of cc.
build_checked() {
    rm -f ./*.times
    gcc "${FLAGS[@]}" -ffp-contract=off "$BENCH/programs/$1.c" "${@:2}" -lm -o oracle
    yoke cc "${FLAGS[@]}" "$BENCH/programs/$1.c" "${@:2}" -lm -o yoke
    ./oracle >expected 2>/dev/null
    checked ./yoke
}

checked() {
    "$@" >out 2>err </dev/null && cmp -s expected out && return
    echo "bench: '$*' does not give the result of cc: $(cat err)" >&2
    exit 1
}

# timed SERIES PROGRAM
timed() {
    "$BUILD/bench/stopwatch" one "$2" >/dev/null </dev/null
    cat one >>"$1.times"
}

# build_rivals NAME SOURCE [FLAGS]: leaves them in RIVALS. The one by hand is checked without fused
# multiply-add, and timed with it.
build_rivals() {
    local peer input=("${FLAGS[@]}" -w "$BENCH/programs/$2.c" "${@:3}" -lm)
    RIVALS=(gcc clang-19 yoke gcc-fast clang-19-fast polly)
    for peer in gcc clang-19; do
        $peer "${input[@]}" -o $peer
        $peer -ffast-math "${input[@]}" -o $peer-fast
    done
    clang-19 -mllvm -polly "${input[@]}" -o polly
    if [ -f "$BENCH/hand/$1.c" ] && [ "$(uname -m)" = x86_64 ]; then
        gcc -DBY_HAND "$BENCH/hand/$1.c" -ffp-contract=off "${input[@]}" -o hand
        checked ./hand
        gcc -DBY_HAND "$BENCH/hand/$1.c" "${input[@]}" -o hand
        RIVALS+=(hand)
    fi
}

faster() { if holds "$(median "$1") <= $(median "$2")"; then echo "$1"; else echo "$2"; fi; }

compare_with_peers() {
    local name=$1 target=$2 rival best round control speed="" hand=-
    build_checked "${@:3}"
    build_rivals "$name" "${@:3}"
    for ((round = 0; round < ROUNDS; round++)); do
        for rival in "${RIVALS[@]}"; do timed "$rival" "./$rival"; done
        ((round)) || best=$(faster gcc clang-19)
        timed control "./$best"
    done
    control=$(ratio control "$best")
    best=$(faster gcc clang-19)
    [ "$target" = - ] || speed="${target}x $(verdict "$(ratio "$best" yoke) >= $target")"
    [ ! -f hand.times ] || hand=$(ratio "$best" hand)x
    [[ $name != "$3" || $name == launches ]] || { ratio "$best" yoke && echo; } >>speed-ups
    printf '%-13s %7.3f %7.3f %7.3f %8sx %7sx  %-12s %8sx %6sx %8s %6.1f %7.1f  %s\n' "$name" \
        "$(median gcc)" "$(median clang-19)" "$(median yoke)" "$(ratio "$best" yoke)" "$control" "$speed" \
        "$(ratio "$best" "$(faster gcc-fast clang-19-fast)")" "$(ratio "$best" polly)" "$hand" \
        "$(median gcc 2)" "$(median yoke 2)" "$(verdict "$(median yoke 2) <= 1.1 * $(median gcc 2) + 20")"
}

print_mean() {
    local mean count
    count=$(wc -l <speed-ups)
    mean=$(awk '{ sum += log($1) } END { printf "%.2f", exp(sum / NR) }' speed-ups)
    ((count < 15)) || echo "geometric mean of $count: ${mean}x; 2.5x $(verdict "$mean >= 2.5")"
}

# on_ranks SERIES RANKS THREADS: notes the time in loops or, where none lifts, the program's own.
on_ranks() {
    checked env OMP_NUM_THREADS="$3" yoke run -n "$2" --report report.json ./yoke
    if [ -s err ]; then cat err; else jq '[.loops[].seconds] | add' report.json; fi >>"$1.times"
}

# compare_ranks NAME THREADS-ON-EACH-OF-TWO TARGET
compare_ranks() {
    local round
    build_checked "$1"
    for ((round = 0; round < 2 * ROUNDS + 1; round++)); do
        on_ranks one 1 2
        on_ranks two 2 "$2"
        on_ranks control 1 2
    done
    printf '%-13s %9.3f %9.3f %7sx %7sx  %s\n' "$1" "$(median one)" "$(median two)" \
        "$(ratio two one)" "$(ratio control one)" "at most $3x $(verdict "$(ratio two one) <= $3")"
}

# Rank 1 has half of each of two arrays, which go in and out once, and a plane goes each way in each
# step. The program by hand is checked without fused multiply-add, and timed with it.
compare_resident() {
    local from=$BENCH/resident side=160 steps=200 round
    local mpirun=(mpirun --allow-run-as-root --oversubscribe --bind-to none -n 2)
    local -x OMP_NUM_THREADS=1
    rm -f ./*.times
    gcc "${FLAGS[@]}" -ffp-contract=off "$from"/{cube,step}.c -o oracle
    ./oracle >expected 2>/dev/null
    yoke cc "${FLAGS[@]}" -c "$from"/{cube,step}.c
    yoke cc cube.o step.o -o yoke
    mpicc "${FLAGS[@]}" -ffp-contract=off "$from"/{by_hand,step}.c -o by_hand
    checked "${mpirun[@]}" ./by_hand
    mpicc "${FLAGS[@]}" "$from"/{by_hand,step}.c -o by_hand
    for ((round = 0; round < 2 * ROUNDS + 1; round++)); do
        "${mpirun[@]}" ./by_hand 2>>hand.times >/dev/null </dev/null
        checked yoke run -n 2 --report report.json ./yoke
        cat err >>yoke.times
        jq "([.loops[].bytes_moved] | add) / (8 * $side * $side * 2 * ($side + $steps))" report.json >>bytes.times
        "${mpirun[@]}" ./by_hand 2>>control.times >/dev/null </dev/null
        checked ./yoke
        cat err >>alone.times
    done
    printf '\n%-13s %9s %9s %9s %8s %8s  %s\n' "" "1 rank s" "by hand s" "yoke s" ratio control target
    printf '%-13s %9.3f %9.3f %9.3f %7sx %7sx  %s\n' resident "$(median alone)" "$(median hand)" "$(median yoke)" \
        "$(ratio yoke hand)" "$(ratio control hand)" "at most 1.15x $(verdict "$(ratio yoke hand) <= 1.15")"
    printf 'bytes moved: %.2fx the arrays once and the halos; at most 1.2x %s\n' "$(median bytes)" \
        "$(verdict "$(median bytes) <= 1.2")"
}

wanted() { [ -z "$NAMES" ] || [[ " $NAMES " == *" $1 "* ]]; }

NAMES=$*
# A suite is a folder with a script of the same name.
SUITES=$(cd "$BENCH" && for folder in *; do [ ! -x "$folder/$folder.sh" ] || echo "$folder"; done | xargs)
KNOWN="loops $(cut -d' ' -f1 <<<"$PROGRAMS" | xargs) ranks resident $SUITES"
for name; do
    [[ " $KNOWN " == *" $name "* ]] && continue
    echo "bench: there is no '$name'; use $KNOWN" >&2
    exit 2
done

own=${NAMES:-all}
for suite in $SUITES; do
    wanted "$suite" || continue
    BUILD=$BUILD ROUNDS=$ROUNDS "$BENCH/$suite/$suite.sh"
    echo
    own=$(xargs <<<"${own/$suite/}")
done
[ -n "$own" ] || exit 0

yoke devices | sed -n 's/^cpu *//p'
echo "gcc $(gcc -dumpfullversion), clang $(clang-19 -dumpversion), ${FLAGS[*]}, ${OMP_NUM_THREADS:-$(nproc)} threads"
if wanted loops || grep -qE "^(${NAMES// /|}) " <<<"$PROGRAMS"; then
    printf '\n%-13s %7s %7s %7s %9s %8s  %-12s %9s %7s %8s %6s %7s  %s\n' "" "gcc s" "clang s" "yoke s" \
        speed-up control target fast-math Polly "by hand" "gcc MB" "yoke MB" "10% + 20 MB"
    touch speed-ups
    while read -r -a program; do
        if wanted loops || wanted "${program[0]}"; then compare_with_peers "${program[@]}"; fi
    done <<<"$PROGRAMS"
    [ ! -s speed-ups ] || print_mean
fi
if wanted ranks; then
    printf '\n%-13s %9s %9s %8s %8s  %s\n' "" "1 rank s" "2 ranks s" ratio control target
    compare_ranks pairs 1 1.15
    compare_ranks escape 1 1.15
    compare_ranks unlifted 2 1.1
fi
if wanted resident; then compare_resident; fi
