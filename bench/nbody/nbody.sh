#!/usr/bin/env bash
# Times `yoke nbody` beside REBOUND, beside its own source under gcc, and on unequal ranks.
# `./dev bench nbody` runs it. PARTS picks among: direct tree gcc memory ranks.
#
# REBOUND names a folder with REBOUND 5's headers and a librebound.so that has OpenMP.
set -euo pipefail
ROOT=$(cd "$(dirname "$0")/../.." && pwd)
BUILD=$(cd "${BUILD:-$ROOT/build}" && pwd)
ROUNDS=${ROUNDS:-5}
REBOUND=${REBOUND:+$(cd "$REBOUND" && pwd)}
NBODY=$BUILD/libexec/yoke/yoke-nbody
if [ ! -e "$NBODY" ]; then
    echo "bench: 'nbody' is left out, since it needs libcsv" >&2
    exit 0
fi
# shellcheck source=bench/figures.sh
. "$ROOT/bench/figures.sh"
# shellcheck source=bench/running.sh
. "$ROOT/bench/running.sh"
WORK=$(mktemp -d)
trap 'rm -rf "$WORK"' EXIT
cd "$WORK"
export PATH=$BUILD/bin:$BUILD/bench:$BUILD/tests/nbody:$PATH LC_ALL=C YOKE_DEVICES=cpu YOKE_SUMMARY=0
export YOKE_MODELS=0

# race NAME TARGET NOTE: whole programs, from the arrays `peer` and `ours`.
race() {
    rm -f ./*.times
    for ((round = 0; round < ROUNDS; round++)); do
        timed peer "${peer[@]}"
        timed yoke "${ours[@]}"
        timed control "${peer[@]}"
    done
    printf '%-16s %7s %7s %8sx %7sx  %-10s %s\n' "$1" "$(shown peer 2)" "$(shown yoke 2)" "$(ratio peer yoke)" \
        "$(ratio control peer)" "${2}x $(verdict "$(ratio peer yoke) >= $2")" "$3"
}

heading() { printf '\n%-16s %7s %7s %9s %8s  %-10s %s\n' "$1" "peer s" "yoke s" speed-up control target "$2"; }

# error_of COMMAND...: the median error of the forces in its step of 1e-8 from in.txt to end.txt.
error_of() {
    quietly "$@"
    force_error in.txt end.txt 1e-8 | cut -d' ' -f1
}

STEP=(in.txt --dt 1e-8 --until 1e-8 --out end.txt)

build_rebound() {
    [ ! -e rebound ] || return 0
    gcc -O2 -Wall -Wextra -fopenmp -DOPENMP -isystem "$REBOUND" "$ROOT/bench/nbody/peer.c" \
        -L"$REBOUND" -Wl,-rpath,"$REBOUND" -lrebound -lm -o rebound
    ldd "$REBOUND/librebound.so" | grep omp >/dev/null || fail "that REBOUND has no OpenMP"
    heading REBOUND "median error of the forces"
}

direct_beside_rebound() {
    local theirs own
    quietly "$NBODY" --plummer 4096 --until 0 --out in.txt
    theirs=$(error_of ./rebound in.txt end.txt 1 1e-8 0) own=$(error_of "$NBODY" "${STEP[@]}")
    holds "$theirs < 1e-6 && $own < 1e-6" || fail "direct sums err by $theirs and $own"
    peer=(./rebound in.txt end.txt 40 0.001 0) ours=("$NBODY" in.txt --until 0.04 --out end.txt)
    race "direct 4,096" 4 "both under 1e-6"
}

tree_beside_rebound() {
    local theirs own theta
    quietly "$NBODY" --plummer 100000 --method tree --until 0 --out in.txt
    theirs=$(error_of ./rebound in.txt end.txt 1 1e-8 0.5)
    for theta in 0.5 0.48 0.46 0.44 0.42 0.4 ""; do
        [ -n "$theta" ] || fail "the tree does not reach REBOUND's error of $theirs"
        own=$(error_of "$NBODY" "${STEP[@]}" --method tree --theta "$theta")
        ! holds "$own <= $theirs" || break
    done
    peer=(./rebound in.txt end.txt 2 0.001 0.5)
    ours=("$NBODY" in.txt --method tree --theta "$theta" --until 0.002 --out end.txt)
    race "tree 100,000" 2 "REBOUND $theirs at theta 0.5, yoke $own at $theta"
}

# Fused multiply-add changes the last bits, so gcc's build is checked without it.
beside_gcc() {
    local flags=(-O3 -march=native -fopenmp -D_GNU_SOURCE -I"$ROOT"/{apps,src,include}) name
    local libraries=("$BUILD"/apps/libapp_common.a "$BUILD"/src/lib{report,base}.a -lcsv -ljansson -lm)
    gcc "${flags[@]}" "$ROOT"/apps/nbody/*.c "${libraries[@]}" -o by-gcc
    gcc "${flags[@]}" -ffp-contract=off "$ROOT/apps/nbody/sums.c" "$BUILD/apps/nbody/libnbody_parts.a" \
        "${libraries[@]}" -o oracle
    heading "gcc $(gcc -dumpfullversion)" ""
    while read -r name arguments; do
        read -ra arguments <<<"$arguments"
        peer=(./by-gcc "${arguments[@]}") ours=("$NBODY" "${arguments[@]}")
        quietly ./oracle "${arguments[@]}" --out expected.txt
        quietly "${ours[@]}" --out end.txt
        cmp -s expected.txt end.txt || fail "'${ours[*]}' does not give the result of cc"
        race "${name/:/ }" 3 ""
    done <<'END'
direct:8,192 --plummer 8192 --until 0.004
hermite:2,048 --plummer 2048 --method hermite --until 0.125
hermite:4,096 --plummer 4096 --method hermite --until 0.0625
END
}

measure_memory() {
    timed memory "$NBODY" --plummer 1000000 --method tree --until 0.001 --out in.txt --checkpoint run
    timed memory "$NBODY" in.txt --method tree --until 0 --out plot.svg
    local most
    most=$(cut -d' ' -f2 memory.times | sort -g | tail -n 1)
    printf '\na million bodies by the tree: %s MB; at most 500 MB %s\n' "$most" "$(verdict "$most <= 500")"
}

# in_loops SERIES COMMAND...: notes the time in lifted loops, once the result is right.
in_loops() {
    YOKE_REPORT=report.json quietly "${@:2}"
    cmp -s expected out || fail "'${*:2}' gives another result"
    jq '[.loops[].seconds] | add' report.json >>"$1.times"
}

# unequal NAME ARGS: each rank has one thread, and the slow one no vector unit.
unequal() {
    local fast=("$NBODY" --json "${@:2}") slow=(env YOKE_ISA=scalar "$NBODY" --json "${@:2}")
    local mpirun=(mpirun --allow-run-as-root --bind-to core --mca pml ob1 --mca btl "self,vader") schedule ideal slower
    local -x OMP_NUM_THREADS=1 YOKE_SCHEDULE=
    rm -f ./*.times
    quietly "${fast[@]}"
    mv out expected
    for ((round = 0; round < ROUNDS; round++)); do
        in_loops fast "${fast[@]}"
        in_loops slow "${slow[@]}"
        for schedule in lps static dynamic; do
            YOKE_SCHEDULE=$schedule in_loops 1-$schedule "${mpirun[@]}" -n 1 "${fast[@]}" : -n 1 "${slow[@]}"
            YOKE_SCHEDULE=$schedule in_loops 0-$schedule "${mpirun[@]}" -n 1 "${slow[@]}" : -n 1 "${fast[@]}"
        done
        in_loops control "${fast[@]}"
    done
    awk "BEGIN { print 1 / (1 / $(median fast) + 1 / $(median slow)) }" >ideal.times
    for slower in 1 0; do
        printf '%-16s %9s %7s %7s %7s' "$1" $slower "$(shown fast)" "$(shown slow)" "$(shown ideal)"
        for schedule in lps static dynamic; do printf ' %7s' "$(ratio ideal $slower-$schedule)"; done
        ideal=$(ratio ideal $slower-lps)
        printf ' %7sx  0.90 %s\n' "$(ratio control fast)" "$(verdict "$ideal >= 0.9")"
    done
}

on_unequal_ranks() {
    printf '\n%-16s %9s %7s %7s %7s %7s %7s %7s %8s  %s\n' "part of ideal" "slow rank" "fast s" "slow s" "ideal s" \
        lps static dynamic control target
    for method in ${METHODS:-direct tree hermite}; do
        case $method in
        direct) unequal "direct 4,096" --plummer 4096 --until 0.015 ;;
        tree) unequal "tree 16,000" --plummer 16000 --method tree --until 0.003 ;;
        hermite) unequal "hermite 4,096" --plummer 4096 --method hermite --dt 0.015625 --until 0.015625 ;;
        esac
    done
}

yoke devices | sed -n 's/^cpu *//p'
for part in ${PARTS:-direct tree gcc memory ranks}; do
    case $part in
    direct | tree)
        if [ -n "$REBOUND" ]; then
            build_rebound
            "${part}_beside_rebound"
        else
            echo "bench: '$part' is left out; docs/nbody.md tells how to set REBOUND" >&2
        fi
        ;;
    gcc) beside_gcc ;;
    memory) measure_memory ;;
    ranks) on_unequal_ranks ;;
    *) fail "there is no part '$part'" ;;
    esac
done
