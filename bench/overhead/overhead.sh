#!/usr/bin/env bash
# What yoke costs beside cc: a program's start-up, and the time to compile each benchmark program.
# `./dev bench overhead` runs it. PARTS picks among: start compile. FILES picks among the programs.
set -euo pipefail
ROOT=$(cd "$(dirname "$0")/../.." && pwd)
BUILD=${BUILD:-$ROOT/build}
# shellcheck source=bench/figures.sh
. "$ROOT/bench/figures.sh"
# shellcheck source=bench/running.sh
. "$ROOT/bench/running.sh"
ROUNDS=${ROUNDS:-5}
FLAGS=(-O3 -march=native -fopenmp)
WORK=$(mktemp -d)
trap 'rm -rf "$WORK"' EXIT
cd "$WORK"
export PATH=$BUILD/bin:$BUILD/bench:$PATH LC_ALL=C YOKE_CC=cc
unset YOKE_DEVICES

calculate() { awk "BEGIN { printf \"%.${2:-2}f\", $1 }"; }

# milliseconds SERIES [DECIMALS]
milliseconds() { calculate "1000 * $(median "$1")" "${2:-0}"; }

# time_start WHAT SOURCE. One thread, or else cc's program would pay for starting a team, which yoke
# spares so short a loop.
time_start() {
    local round added
    local -x OMP_NUM_THREADS=1
    rm -f ./*.times
    quietly cc "${FLAGS[@]}" "$2" -o plain
    quietly yoke cc "${FLAGS[@]}" "$2" -o lifted
    [ "$(./lifted)" = "$(./plain)" ] || fail "'$2' does not give the result of cc"
    for ((round = 0; round < 40 * ROUNDS; round++)); do
        timed cc ./plain
        timed yoke ./lifted
        timed control ./plain
    done
    added=$(calculate "1000 * ($(median yoke) - $(median cc))")
    printf '%-13s %7s %7s %8s %7sx  under 3 ms %s\n' "$1" "$(milliseconds cc 2)" "$(milliseconds yoke 2)" \
        "$added" "$(ratio control cc)" "$(verdict "$added < 3")"
}

start() {
    printf '\n%-13s %7s %7s %8s %8s  %s\n' start-up "cc ms" "yoke ms" "added ms" control target
    echo 'int main(void) { return 0; }' >empty.c
    time_start "no loop" empty.c
    time_start "one loop" "$ROOT/bench/overhead/tiny.c"
}

# compiled SERIES COMPILER...: elapsed seconds, and those of all processors in SERIES-work.
compiled() {
    local TIMEFORMAT='%3R %3U %3S' elapsed user system
    { time quietly "${@:2}" "${FLAGS[@]}" -c -o file.o; } 2>&1 | read -r elapsed user system
    echo "$elapsed" >>"$1.times"
    calculate "$user + $system" 3 | xargs >>"$1-work.times"
}

time_compiling() {
    local source=$ROOT/bench/programs/$1.c round
    rm -f {cc,yoke,control}{,-work}.times
    for ((round = 0; round < ROUNDS; round++)); do
        compiled cc cc "$source"
        compiled yoke yoke cc "$source"
        [ ! -s err ] || fail "yoke cc did not lift '$source': $(cat err)"
        compiled control cc "$source"
    done
    echo "$(ratio yoke cc) $(ratio yoke-work cc-work)" >>ratios.times
    printf '%-13s %7s %7s %7sx %7sx %7sx  at most 3x %s\n' "$1" "$(milliseconds cc)" "$(milliseconds yoke)" \
        "$(ratio yoke cc)" "$(ratio control cc)" "$(ratio yoke-work cc-work)" \
        "$(verdict "$(ratio yoke cc) <= 3")"
}

compile() {
    local name
    printf '\n%-13s %7s %7s %8s %8s %8s  %s\n' compiling "cc ms" "yoke ms" ratio control work target
    for name in ${FILES:-$(basename -s .c "$ROOT"/bench/programs/*.c)}; do
        time_compiling "$name"
    done
    printf '%-29s %7sx %16sx\n' median "$(median ratios)" "$(median ratios 2)"
    echo "work is the ratio of processor time, which is what counts under make -j"
}

shopt -s lastpipe
yoke devices | sed -n 's/^cpu *//p'
echo "$(cc --version | sed -n 1p), ${FLAGS[*]}"
for part in ${PARTS:-start compile}; do
    [[ $part == start || $part == compile ]] || fail "there is no part '$part'; use start or compile"
    "$part"
done
