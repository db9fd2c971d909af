#!/usr/bin/env bash
# Measures load-prediction scheduling: `./dev bench balance`. docs/scheduling.md gives the method.
# PARTS picks among: threads libgomp ranks competitor simulated packing cost.
set -euo pipefail
HERE=$(cd "$(dirname "$0")" && pwd)
BUILD=${BUILD:-$HERE/../../build}
# shellcheck source=bench/figures.sh
. "$HERE/../figures.sh"
ROUNDS=${ROUNDS:-5}
LOADS=${LOADS:-triangular heavy-tailed drifting-peak sparse-rows}
FLAGS=(-O3 -march=native -fopenmp -D_GNU_SOURCE)
MPIRUN=(mpirun --allow-run-as-root --bind-to core --mca pml ob1 --mca btl "self,vader")
WORK=$(mktemp -d)
trap 'rm -rf "$WORK"' EXIT
cd "$WORK"
export PATH=$BUILD/bin:$PATH LC_ALL=C YOKE_DEVICES=cpu YOKE_SUMMARY=0 YOKE_MODELS=0 OMP_NUM_THREADS=2

# Divisions in an iteration, and iterations: about 2 µs and 10 ns each, as scalar code.
declare -A SIZES=([coarse]="1250 10000" [fine]="6 400000")

# checked COMMAND...: leaves what it printed on standard error in `err`.
checked() {
    "$@" >out 2>err </dev/null && cmp -s expected out && return
    echo "bench: '$*' does not give the result of cc: $(cat err)" >&2
    exit 1
}

# timed SERIES COMMAND...: notes the median launch, in ms, of all but the first four.
timed() {
    checked env "${@:2}"
    tail -n +5 err | awk '{ print 1000 * $1 }' >launches.times
    median launches >>"$1.times"
}

# prepare LOAD TRIPS ITERATIONS LAUNCHES: sets ARGS, and notes what cc's build prints.
prepare() {
    [ -e oracle ] || gcc "${FLAGS[@]}" -ffp-contract=off "$HERE/loads.c" -lm -o oracle
    [ -e loads ] || yoke cc "${FLAGS[@]}" "$HERE/loads.c" -lm -o loads
    ARGS=("$@")
    rm -f ./*.times
    OMP_SCHEDULE=dynamic,64 ./oracle "$@" >expected 2>/dev/null
}

fastest() { for series; do echo "$(median "$series") $series"; done | sort -g | awk 'NR == 1 { print $2 }'; }

percent() { awk "BEGIN { printf \"%.1f%%\", 100 * ($1) }"; }

# against_schedules PEER...: the command runs under each schedule, which follows its last word.
against_schedules() {
    local -x OMP_PROC_BIND=true
    local load grain round schedule best over behind schedules=(static "dynamic,1" "dynamic,64" guided)
    printf '%-14s %-6s %8s %8s %9s %10s %8s %8s %8s %8s %8s  %s\n' "ms a launch" "" perfect "${schedules[@]}" lps \
        over behind control "5% and 3%"
    for load in $LOADS; do
        for grain in coarse fine; do
            # shellcheck disable=SC2086
            prepare "$load" ${SIZES[$grain]} 11
            for ((round = 0; round < ROUNDS; round++)); do
                timed alone OMP_NUM_THREADS=1 ./loads "${ARGS[@]}"
                timed lps ./loads "${ARGS[@]}"
                for schedule in "${schedules[@]}"; do timed "$schedule" "$1=$schedule" "$2" "${ARGS[@]}"; done
                timed control "$1=$(fastest "${schedules[@]}")" "$2" "${ARGS[@]}"
            done
            best=$(fastest "${schedules[@]}")
            over="2 * $(median lps) / $(median alone) - 1" behind="$(median lps) / $(median "$best") - 1"
            printf '%-14s %-6s %8.2f %8.2f %9.2f %10.2f %8.2f %8.2f %8s %8s %8s  %s\n' "$load" $grain \
                "$(awk "BEGIN { print $(median alone) / 2 }")" "$(median static)" "$(median dynamic,1)" \
                "$(median dynamic,64)" "$(median guided)" "$(median lps)" "$(percent "$over")" "$(percent "$behind")" \
                "$(percent "$(median control) / $(median "$best") - 1")" "$(verdict "$over <= 0.05 && $behind <= 0.03")"
        done
    done
}

threads() {
    echo "Two threads, with yoke's vector kernel under each schedule"
    against_schedules YOKE_SCHEDULE ./loads
}

libgomp() {
    echo "Two threads, with scalar code: libgomp's schedules beside yoke's"
    YOKE_ISA=scalar against_schedules OMP_SCHEDULE ./oracle
}

# unequal ARGS...: sets UNEQUAL to a command that runs a vector rank and a scalar one.
unequal() { UNEQUAL=("${MPIRUN[@]}" -n 1 ./loads "$@" : -n 1 env YOKE_ISA=scalar ./loads "$@"); }

# Both run at once, each on its rank's core, since cores may differ and may slow each other.
time_each_alone() {
    mkdir -p beside
    cp expected beside
    (cd beside && timed ../scalar YOKE_ISA=scalar taskset -c 1 ../loads "${ARGS[@]}") &
    timed vector taskset -c 0 ./loads "${ARGS[@]}"
    wait $!
}

# part_of_sum SERIES: its speed, as a part of the sum of the two ranks' speeds.
part_of_sum() { echo "1 / $(median "$1") / (1 / $(median vector) + 1 / $(median scalar))"; }

ranks() {
    local load round schedule
    local -x OMP_NUM_THREADS=1
    echo "A vector rank and a scalar rank, as parts of the sum of their speeds"
    printf '%-14s %9s %9s %8s %8s %8s %8s %8s  %s\n' "" "vector ms" "scalar ms" vector static dynamic lps control "90%, and first"
    for load in $LOADS; do
        prepare "$load" 1250 15000 11
        unequal "${ARGS[@]}"
        for ((round = 0; round < ROUNDS; round++)); do
            time_each_alone
            for schedule in static dynamic lps; do timed $schedule YOKE_SCHEDULE=$schedule "${UNEQUAL[@]}"; done
            timed control YOKE_SCHEDULE=dynamic "${UNEQUAL[@]}"
        done
        printf '%-14s %9.2f %9.2f %8s %8s %8s %8s %8s  %s\n' "$load" "$(median vector)" "$(median scalar)" \
            "$(percent "$(part_of_sum vector)")" "$(percent "$(part_of_sum static)")" "$(percent "$(part_of_sum dynamic)")" \
            "$(percent "$(part_of_sum lps)")" "$(percent "$(median control) / $(median dynamic) - 1")" \
            "$(verdict "$(part_of_sum lps) >= 0.9 && \"$(fastest static dynamic lps)\" == \"lps\"")"
    done
}

competitor() {
    local core round launch ideal back parts
    local -x OMP_NUM_THREADS=1
    echo "A competitor takes half of a rank's core: each later launch, as a part of the speed that is left"
    prepare triangular 1250 200000 7
    for ((round = 0; round < 3; round++)); do time_each_alone; done
    OMP_SCHEDULE=guided OMP_NUM_THREADS=2 ./oracle triangular 1250 200000 24 >expected 2>/dev/null
    for core in 0 1; do
        ideal="1 / ((1 + $core) / 2 / $(median vector) + (2 - $core) / 2 / $(median scalar)) / 1000"
        unequal triangular 1250 200000 24 $core
        rm -f launch*.times
        for ((round = 0; round < 3; round++)); do
            checked "${UNEQUAL[@]}"
            tail -n 12 err | awk "{ print $ideal / \$1 >> (\"launch\" NR \".times\") }"
        done
        back=1 parts=""
        for launch in {1..12}; do
            parts+=" $(shown "launch$launch" 2)"
            holds "$(median "launch$launch") >= 0.9" || back=$((launch + 1))
        done
        echo "rank $core:$parts; at 90% from launch $back on, $(verdict "$back <= 10")"
    done
}

simulated() { "$BUILD/tests/simulator/simulate"; }

packing() {
    local round build
    local -x OMP_NUM_THREADS=1 YOKE_ISA=avx2
    gcc "${FLAGS[@]}" -ffp-contract=off "$HERE/tenth.c" -o gcc
    yoke cc -O3 -fyoke-pack=none "$HERE/tenth.c" -o masks
    yoke cc -O3 "$HERE/tenth.c" -o packed
    cp masks control
    ./gcc >expected 2>/dev/null
    for ((round = 0; round < ROUNDS; round++)); do
        for build in masks packed control; do
            checked ./$build
            awk '{ print 1000 * $1 }' err >>$build.times
        done
    done
    echo "A random tenth is heavy, on 8 float lanes: masks $(shown masks 1) ms, packed $(shown packed 1) ms," \
        "$(ratio masks packed)x (control $(ratio control masks)x); 3x $(verdict "$(ratio masks packed) >= 3")"
}

cost() {
    local round two=(env OMP_NUM_THREADS=1 YOKE_SPLIT=even "${MPIRUN[@]}" -n 2 ./empty)
    rm -f ./*.times
    gcc "${FLAGS[@]}" "$HERE/empty.c" -o gcc
    yoke cc "${FLAGS[@]}" "$HERE/empty.c" -o empty
    mpicc -O2 "$HERE/bare_mpi.c" -o mpi
    # shellcheck disable=SC2046
    gcc -O2 "$HERE/bare_starpu.c" $(pkg-config --cflags --libs starpu-1.3) -o starpu
    for ((round = 0; round < ROUNDS; round++)); do
        ./gcc 100000 64 >>libgomp.times
        ./empty 100000 64 >>one.times
        ./gcc 100000 64 >>control.times
        "${MPIRUN[@]}" -n 2 ./mpi >>mpi.times
        "${two[@]}" 30000 64 >>two.times
        STARPU_SILENT=1 STARPU_HOME=$WORK STARPU_NCPU=1 STARPU_NOPENCL=0 ./starpu >>starpu.times
    done
    "${two[@]}" 600000 64 >many.times
    echo "A launch on one rank: $(shown one) µs, libgomp $(shown libgomp) (control $(ratio control libgomp)x);" \
        "at most 1.5x $(verdict "$(ratio one libgomp) <= 1.5")"
    echo "Split over two: $(shown two 2) µs, $(ratio two mpi)x a broadcast and reduce of $(shown mpi 2);" \
        "at most 8x $(verdict "$(ratio two mpi) <= 8"); under StarPU's $(shown starpu 2) $(verdict "$(median two) < $(median starpu)")"
    echo "Memory after 30,000 and 600,000 of those: $(median two 2) and $(median many 2) kB;" \
        "flat $(verdict "$(median many 2) < $(median two 2) + 1024")"
}

yoke devices | sed -n 's/^cpu *//p'
for part in ${PARTS:-threads libgomp ranks competitor simulated packing cost}; do
    echo
    $part
done
