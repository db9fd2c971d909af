# The CPU and one GPU on a triangular load, under each schedule; and packed warps beside plain ones.
#
# An iteration gets the most divisions with which the GPU, its transfers included, is within 4 times
# of the CPU. Data is not resident, as a moving boundary would not leave it so.
# shellcheck shell=bash

if grep -q 'Software GPU' devices; then
    choices=(2) iterations=500 tenth=3000 judged=false
else
    choices=(8 32 128 512 2048) iterations=4000000 tenth=16000000 judged=true
fi

# launch_ms SERIES DEVICES SCHEDULE TRIPS: notes the median of the last five launches.
launch_ms() {
    same_as "expected$4" YOKE_MODELS=0 YOKE_RESIDENT=0 YOKE_REQUIRE="$([ "$2" = cuda:0 ] && echo gpu)" \
        YOKE_DEVICES="$2" YOKE_SCHEDULE="$3" "$PACK/bench/loads" triangular "$4" $iterations "$launches"
    tail -n 5 err | awk '{ print 1000 * $1 }' >launches.times
    median launches >"$1.times"
}

# A GPU joins only once a loop has run for some tenths of a second.
$judged && launches=200 || launches=6
gcc -O3 -march=native -fopenmp -ffp-contract=off -D_GNU_SOURCE "$PACK/bench/loads.c" -lm -o peer
chosen=${choices[0]}
for trips in "${choices[@]}"; do
    OMP_SCHEDULE=guided ./peer triangular "$trips" $iterations $launches >"expected$trips" 2>/dev/null
    launch_ms "cpu$trips" cpu lps "$trips"
    launch_ms "gpu$trips" cuda:0 lps "$trips"
    holds "$(ratio "cpu$trips" "gpu$trips") <= 4" || break
    chosen=$trips
done
for schedule in static dynamic lps; do launch_ms $schedule cpu,cuda:0 $schedule "$chosen"; done
part="1 / $(median lps) / (1 / $(median "cpu$chosen") + 1 / $(median "gpu$chosen"))"
echo
echo "balance, ms a launch of $chosen divisions an iteration: CPU $(shown "cpu$chosen"), GPU $(shown "gpu$chosen")," \
    "static $(shown static), dynamic $(shown dynamic), lps $(shown lps)"
echo "lps has $(awk "BEGIN { printf \"%.0f\", 100 * $part }")% of their sum; 90% and first:" \
    "$(judge "$part >= 0.9 && $(median lps) < $(median static) && $(median lps) < $(median dynamic)")"

gcc -O2 -fopenmp -ffp-contract=off "$PACK/bench/tenth.c" -o peer
./peer $tenth >expected 2>/dev/null
for build in tenth tenth-unpacked; do
    same_as expected YOKE_DEVICES=cuda:0 YOKE_REQUIRE=gpu YOKE_REPORT=report.json "$PACK/bench/$build" $tenth
    awk '/"busy_s"/ { print $2 + 0 }' report.json >$build.times
done
echo "a random tenth is heavy: packed warps are $(ratio tenth-unpacked tenth)x as fast as plain ones"
