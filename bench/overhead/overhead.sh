#!/usr/bin/env bash
# What yoke costs beside cc: a program's start-up, and the time to compile. `./dev bench overhead`
# runs it. PARTS picks among: start programs others long. FILES picks among the programs.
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

part_start() {
    printf '\n%-13s %7s %7s %8s %8s  %s\n' start-up "cc ms" "yoke ms" "added ms" control target
    echo 'int main(void) { return 0; }' >empty.c
    time_start "no loop" empty.c
    time_start "one loop" "$ROOT/bench/overhead/tiny.c"
}

# compiled SERIES COMMAND...: elapsed seconds, and those of all processors in SERIES-work.
compiled() {
    local TIMEFORMAT='%3R %3U %3S' elapsed user system
    { time quietly "${@:2}" 2>&3; } 3>&2 2>spent
    read -r elapsed user system <spent
    echo "$elapsed" >>"$1.times"
    calculate "$user + $system" 3 | xargs >>"$1-work.times"
}

heading() { printf '\n%-32s %7s %7s %8s %8s %8s  %s\n' "$1" "cc ms" "yoke ms" ratio control work "${2:-}"; }

# time_compiling WHAT ARGUMENTS...: prints a row, without its line's end.
time_compiling() {
    local round
    rm -f {cc,yoke,control}{,-work}.times
    for ((round = 0; round < ROUNDS; round++)); do
        compiled cc cc "${@:2}" -o made
        compiled yoke yoke cc "${@:2}" -o made
        [ ! -s err ] || fail "yoke cc did not lift '$1': $(cat err)"
        compiled control cc "${@:2}" -o made
    done
    printf '%-32s %7s %7s %7sx %7sx %7sx' "$1" "$(milliseconds cc)" "$(milliseconds yoke)" \
        "$(ratio yoke cc)" "$(ratio control cc)" "$(ratio yoke-work cc-work)"
}

part_programs() {
    local name
    heading "${FLAGS[*]} -c" target
    for name in ${FILES:-$(basename -s .c "$ROOT"/bench/programs/*.c | grep -vx unlifted)}; do
        time_compiling "$name" "${FLAGS[@]}" -c "$ROOT/bench/programs/$name.c"
        echo "  at most 3x $(verdict "$(ratio yoke cc) <= 3")"
        echo "$(ratio yoke cc) $(ratio yoke-work cc-work)" >>ratios.times
    done
    printf '%-48s %7sx %16sx\n' median "$(median ratios)" "$(median ratios 2)"
}

other() {
    time_compiling "$@" -fopenmp
    echo
}

part_others() {
    heading "-O2 -fopenmp"
    other "fir, with no -march" -O2 -c "$ROOT/bench/programs/fir.c"
    other "fir, compiled and linked" -O2 "$ROOT/bench/programs/fir.c"
    other "a short file with no loop" -O2 -c "$ROOT/bench/resident/cube.c"
    other "a long file with no loop" -O2 -c -D_GNU_SOURCE -I"$ROOT"/{src,include} "$ROOT/src/base/settings.c"
    echo 'int main(void) { return 0; }' >empty.c
    other "one line" -O2 -c empty.c
    cp made empty.o
    other "a link" empty.o
}

# long_file LINES: of 25-line functions, of which one in twenty has a loop that lifts.
long_file() {
    awk -v lines="$1" 'BEGIN {
        for (f = 0; f < lines / 25; f++) {
            print "void f" f "(int n, double *a, const double *b)\n{"
            print (f % 20 ? "" : "#pragma omp parallel for") "\nfor (int i = 0; i < n; i++) {"
            for (line = 0; line < 19; line++)
                print "a[i] += b[i] * " f + line ".5;"
            print "}\n}"
        }
    }'
}

part_long() {
    local lines ROUNDS=1
    heading "-O0 -march=native -fopenmp -c"
    for lines in 1000 4000; do
        long_file $lines >long.c
        other "$lines lines" -O0 -march=native -c long.c
    done
}

yoke devices | sed -n 's/^cpu *//p'
cc --version | sed -n 1p
echo "work is the ratio of processor time, which is what counts under make -j"
for part in ${PARTS:-start programs others long}; do
    declare -F "part_$part" >/dev/null || fail "there is no part '$part'; use start, programs, others or long"
    "part_$part"
done
