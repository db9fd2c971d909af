#!/usr/bin/env bash
# Times `yoke ecg` beside its own source under gcc, and on unequal ranks. `./dev bench ecg` runs it.
# PARTS picks among: leads maps ranks. SPACING sets the cells' size for the last two.
set -euo pipefail
ROOT=$(cd "$(dirname "$0")/../.." && pwd)
BUILD=$(cd "${BUILD:-$ROOT/build}" && pwd)
ROUNDS=${ROUNDS:-5}
ECG=$BUILD/libexec/yoke/yoke-ecg
if [ ! -e "$ECG" ]; then
    echo "bench: 'ecg' is left out, since it needs LAPACKE, EDFlib and inih" >&2
    exit 0
fi
# shellcheck source=bench/figures.sh
. "$ROOT/bench/figures.sh"
# shellcheck source=bench/running.sh
. "$ROOT/bench/running.sh"
WORK=$(mktemp -d)
trap 'rm -rf "$WORK"' EXIT
cd "$WORK"
export PATH=$BUILD/bin:$BUILD/bench:$PATH LC_ALL=C YOKE_DEVICES=cpu YOKE_SUMMARY=0 YOKE_MODELS=0

# Fused multiply-add changes the last bits, so yoke is checked against a build without it.
build_peer() {
    [ ! -e by-gcc ] || return 0
    gcc -O3 -march=native -fopenmp -D_GNU_SOURCE -I"$ROOT"/{apps,src,include} "$ROOT"/apps/ecg/*.c \
        "$BUILD"/apps/libapp_common.a "$BUILD"/src/lib{report,base}.a -llapacke -ledf -linih -ljansson -lm -o by-gcc
    quietly "$BUILD/tests/ecg/ecg-oracle" --spacing 3 --map-every 10 --out expected.csv --out expected.vtk
    quietly "$ECG" --spacing 3 --map-every 10 --out got.csv --out got.vtk
    { cmp -s expected.csv got.csv && cmp -s expected.vtk got.vtk; } || fail "yoke does not give the result of cc"
    printf '\n%-12s %7s %7s %9s %8s %8s  %s\n' "gcc $(gcc -dumpfullversion)" "gcc s" "yoke s" speed-up control "yoke MB" target
}

# beside_gcc NAME TARGET ARGS: whole programs.
beside_gcc() {
    build_peer
    rm -f ./*.times
    for ((round = 0; round < ROUNDS; round++)); do
        timed gcc ./by-gcc "${@:3}"
        timed yoke "$ECG" "${@:3}"
        timed control ./by-gcc "${@:3}"
    done
    printf '%-12s %7s %7s %8sx %7sx %8.0f  ' "$1" "$(shown gcc 2)" "$(shown yoke 2)" "$(ratio gcc yoke)" \
        "$(ratio control gcc)" "$(median yoke 2)"
    if [ "$2" = - ]; then echo; else echo "${2}x $(verdict "$(ratio gcc yoke) >= $2")"; fi
}

# in_loops SERIES COMMAND...: notes the time in lifted loops, once the result is right.
in_loops() {
    YOKE_REPORT=report.json quietly "${@:2}"
    cmp -s expected.vtk got.vtk || fail "'${*:2}' gives another result"
    jq '[.loops[].seconds] | add' report.json >>"$1.times"
}

# Each rank has one thread, and the slow one no vector unit. The runs that take ten times as long
# as the others are timed once.
on_unequal_ranks() {
    local run=("$ECG" --spacing "${SPACING:-3}" --out got.vtk) schedule slower
    local slow=(env YOKE_ISA=scalar "${run[@]}") mpirun=(mpirun --allow-run-as-root --oversubscribe --bind-to none)
    local -x OMP_NUM_THREADS=1 YOKE_SCHEDULE=
    rm -f ./*.times
    quietly "${run[@]}"
    mv got.vtk expected.vtk
    for ((round = 0; round < ROUNDS; round++)); do
        in_loops fast "${run[@]}"
        ((round)) || in_loops slow "${slow[@]}"
        for schedule in lps static dynamic; do
            [ "$round" = 0 ] || [ $schedule != static ] || continue
            YOKE_SCHEDULE=$schedule in_loops 1-$schedule "${mpirun[@]}" -n 1 "${run[@]}" : -n 1 "${slow[@]}"
            YOKE_SCHEDULE=$schedule in_loops 0-$schedule "${mpirun[@]}" -n 1 "${slow[@]}" : -n 1 "${run[@]}"
        done
        in_loops control "${run[@]}"
    done
    awk "BEGIN { print 1 / (1 / $(median fast) + 1 / $(median slow)) }" >ideal.times
    printf '\n%-13s %9s %7s %7s %7s %7s %7s %7s %8s  %s\n' "part of ideal" "slow rank" "fast s" "slow s" "ideal s" \
        lps static dynamic control target
    for slower in 1 0; do
        printf '%-13s %9s %7s %7s %7s' "${SPACING:-3} mm" $slower "$(shown fast)" "$(shown slow)" "$(shown ideal)"
        for schedule in lps static dynamic; do printf ' %7s' "$(ratio ideal $slower-$schedule)"; done
        printf ' %7sx  0.90 %s\n' "$(ratio control fast)" "$(verdict "$(ratio ideal $slower-lps) >= 0.9")"
    done
}

yoke devices | sed -n 's/^cpu *//p'
for part in ${PARTS:-leads maps ranks}; do
    case $part in
    leads) beside_gcc "12 leads" - --out got.csv ;;
    maps) beside_gcc "1,000 maps" 3 --spacing "${SPACING:-1.5}" --out got.vtk ;;
    ranks) on_unequal_ranks ;;
    *) fail "there is no part '$part'" ;;
    esac
done
