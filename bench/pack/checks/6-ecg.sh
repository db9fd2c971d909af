# `yoke ecg` gives the same leads and maps on the GPU as its source does under gcc, and is timed
# beside that build on one core. The first run on the GPU fills the kernel cache, and is not timed.
# shellcheck shell=bash
# shellcheck source=bench/figures.sh
. "$PACK/bench/figures.sh"

# time_ecg NAME ARGS
time_ecg() {
    local run=(--json "${@:2}") devices
    rm -f ./*.times
    OMP_NUM_THREADS=1 stopwatch serial.times ./ecg-by-gcc "${run[@]}" --out expected.csv --out expected.vtk \
        >expected 2>/dev/null
    same_as expected YOKE_REQUIRE=gpu YOKE_DEVICES=cuda:0 yoke ecg "${run[@]}" --out got.vtk
    for devices in cpu cuda:0 cpu,cuda; do
        same_as expected YOKE_DEVICES=$devices stopwatch $devices.times yoke ecg "${run[@]}" --out got.csv --out got.vtk
        { cmp -s expected.csv got.csv && cmp -s expected.vtk got.vtk; } || fail "the ECG differs on $devices"
    done
    printf '%-8s %9s %7s %7s %7s %9s\n' "$1" "$(shown serial)" "$(shown cpu)" "$(shown cuda:0)" \
        "$(shown cpu,cuda)" "$(ratio serial cpu,cuda)"
}

if [ -d "$PACK/ecg" ]; then
    gcc -O3 -march=native -fopenmp -ffp-contract=off "$PACK"/ecg/{loops.i,rest.o} \
        "$PACK"/lib/lib{lapacke,edf,inih,jansson}.so* -Wl,-rpath-link,"$PACK/lib" -lm -o ecg-by-gcc
    printf '\n%-8s %9s %7s %7s %7s %9s\n' ecg "serial s" CPU GPU both speed-up
    if grep -q 'Software GPU' devices; then
        # shellcheck source=tests/ecg/phantom.sh
        . "$PACK/ecg/phantom.sh"
        phantom body 14 4
        time_ecg maps --geometry body --spacing 4 --duration 100 --map-every 8
        echo "These too are the software GPU's times."
    else
        time_ecg maps
    fi
fi
