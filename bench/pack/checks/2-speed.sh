# Times the benchmark programs beside gcc's OpenMP and hand-written CUDA, in one table.
#
# The hand-written kernels without fused multiply-add give the result that each of yoke's runs must
# match. yoke's first run on the GPU fills the kernel cache, and is not timed.
# shellcheck shell=bash
# shellcheck source=bench/figures.sh
. "$PACK/bench/figures.sh"

if grep -q 'Software GPU' devices; then
    sizes=(pairs 200 escape 48 product 50 stencil 60) rounds=1 judged=false
else
    sizes=(pairs 49152 escape 7680 product 2500 stencil 4000) rounds=3 judged=true
fi

for fmad in true false; do
    nvcc -ptx --fmad=$fmad "$PACK/bench/kernels.cu" -o fmad-$fmad.ptx
done
gcc -O2 -c -I"$TOOLKIT/include" "$PACK/bench/host.c"

# timed SERIES DEVICES PROGRAM SIZE
timed() {
    same_as expected YOKE_DEVICES="$2" YOKE_REPORT=report.json stopwatch one "${@:3}"
    cat one >>"$1.times"
}

measure() {
    local source=$PACK/bench/$1.c yoke=("$PACK/bench/$1" "$2") round
    rm -f ./*.times
    gcc -O3 -march=native -fopenmp "$source" -lm -o peer
    gcc -O2 -ffp-contract=off -DBY_HAND "$source" host.o -L"$TOOLKIT/lib64/stubs" -lcuda -o by-hand
    KERNELS=fmad-false.ptx ./by-hand "$2" >expected 2>err || fail "$(cat err)"
    same_as expected YOKE_DEVICES=cuda:0 YOKE_REQUIRE=gpu "${yoke[@]}"
    stopwatch gcc.times ./peer "$2" >/dev/null
    for ((round = 0; round < rounds; round++)); do
        timed cpu cpu "${yoke[@]}"
        timed both '' "${yoke[@]}"
        timed gpu cuda:0 "${yoke[@]}"
        awk '/"busy_s"/ { sum += $2 } END { print sum }' report.json >>kernel.times
        KERNELS=fmad-true.ptx ./by-hand "$2" >/dev/null 2>>fused.times
        KERNELS=fmad-false.ptx ./by-hand "$2" >/dev/null 2>>unfused.times
    done
}

judge() { if $judged; then verdict "$1"; else echo -; fi; }

# With YOKE_DEVICES empty, as users run it, yoke would take every GPU.
visible=${CUDA_VISIBLE_DEVICES:-0}
row='%-8s %7s %7s %7s %7s %7s %-7s %8s %8s %8s %7s %s\n'
# shellcheck disable=SC2059
{
    printf '\n%-8s %-47s %s\n' "" "  whole program, s" "  kernels alone, s"
    printf "$row" "" gcc CPU GPU both /better "<= 1.03" yoke "by hand" "no fma" speed ">= 0.80"
    for ((i = 0; i < ${#sizes[@]}; i += 2)); do
        CUDA_VISIBLE_DEVICES=${visible%%,*} measure "${sizes[@]:i:2}"
        holds "$(median cpu) < $(median gpu)" && better=cpu || better=gpu
        printf "$row" "${sizes[i]}" "$(shown gcc)" "$(shown cpu)" "$(shown gpu)" "$(shown both)" \
            "$(ratio both $better)" "$(judge "$(ratio both $better) <= 1.03")" \
            "$(shown kernel 4)" "$(shown fused 4)" "$(shown unfused 4)" \
            "$(ratio unfused kernel)" "$(judge "$(ratio unfused kernel) >= 0.8")"
    done
}
$judged || echo "This is the software GPU, on tiny sizes: these times say nothing of a GPU's speed."
