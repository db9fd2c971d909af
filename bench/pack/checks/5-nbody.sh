# `yoke nbody` gives the same bits on the GPU as its source does under gcc, and is timed beside that
# build on one core. The first run on the GPU fills the kernel cache, and is not timed.
# shellcheck shell=bash
# shellcheck source=bench/figures.sh
. "$PACK/bench/figures.sh"

# time_nbody NAME ARGS
time_nbody() {
    local run=(--json "${@:2}") devices
    rm -f ./*.times
    OMP_NUM_THREADS=1 stopwatch serial.times ./nbody-by-gcc "${run[@]}" --out expected.txt >expected 2>/dev/null
    same_as expected YOKE_REQUIRE=gpu YOKE_DEVICES=cuda:0 yoke nbody "${run[@]}" --out end.txt
    cmp -s expected.txt end.txt || fail "the GPU leaves the bodies elsewhere with '${*:2}'"
    for devices in cpu cuda:0 cpu,cuda; do
        same_as expected YOKE_DEVICES=$devices stopwatch $devices.times yoke nbody "${run[@]}" --out end.txt
    done
    printf '%-8s %9s %7s %7s %7s %9s\n' "$1" "$(shown serial)" "$(shown cpu)" "$(shown cuda:0)" \
        "$(shown cpu,cuda)" "$(ratio serial cpu,cuda)"
}

if [ -d "$PACK/nbody" ]; then
    gcc -O3 -march=native -fopenmp -ffp-contract=off "$PACK"/nbody/{sums.i,rest.o} \
        "$PACK"/lib/lib{csv,jansson}.so* -lm -o nbody-by-gcc
    printf '\n%-8s %9s %7s %7s %7s %9s\n' nbody "serial s" CPU GPU both speed-up
    if grep -q 'Software GPU' devices; then
        time_nbody direct --plummer 60 --until 0.002
        time_nbody tree --plummer 200 --method tree --until 0.001
        time_nbody hermite --plummer 40 --method hermite --until 0.001
        echo "These too are the software GPU's times."
    else
        time_nbody direct --plummer 32768 --until 0.005
        time_nbody tree --plummer 300000 --method tree --until 0.003
        time_nbody hermite --plummer 16384 --method hermite --until 0.03125
    fi
fi
