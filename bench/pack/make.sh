#!/usr/bin/env bash
# make.sh FOLDER: writes the GPU pack there. `./dev gpu-pack` runs it.
set -euo pipefail
ROOT=$(cd "$(dirname "$0")/../.." && pwd)
BUILD=${BUILD:-$ROOT/build}
PACK=$1
ISAS=(${ISA:+"-fyoke-isa=$ISA"}) # ISA narrows the timed programs' CPU kernels, for a quicker build
export PATH=$BUILD/bin:$PATH
if [ ! -e "$BUILD/lib/yoke/libyoke-cuda.so" ]; then
    echo "gpu-pack: this build has no CUDA plug-in; install the CUDA toolkit, and remove build/" >&2
    exit 1
fi

rm -rf "$PACK"
mkdir -p "$PACK"/{bin,lib/yoke,programs,bench}
cp -r "$ROOT"/bench/pack/{check,checks} "$PACK"
cp "$BUILD/bin/yoke" "$BUILD/bench/stopwatch" "$PACK/bin"
cp "$BUILD/lib/yoke/libyoke-cuda.so" "$PACK/lib/yoke"
cp "$(ldd "$BUILD/bin/yoke" | awk '/libjansson/ { print $3 }')" "$PACK/lib"
cp "$ROOT"/bench/programs/{bench.h,pairs.c,escape.c,product.c,stencil.c} "$ROOT"/bench/cuda/* \
    "$ROOT/bench/figures.sh" "$PACK/bench"

# add_program NAME SOURCE [FLAGS]: yoke's build, and what the build of plain cc prints.
add_program() {
    local program=$PACK/programs/$1
    cc -O2 -w -fopenmp -ffp-contract=off "${@:2}" -lm -o "$program"
    "$program" >"$program.expected"
    yoke cc -O2 -w -fyoke-isa=sse2 "${@:2}" -lm -o "$program"
}

for source in "$ROOT"/tests/programs/*.c; do
    name=$(basename "$source" .c)
    [[ " ${PROGRAMS:-$name} " != *" $name "* ]] || add_program "$name" "$source"
done
for name in hosts dialects gradients; do
    [[ " ${PROGRAMS:-$name} " != *" $name "* ]] || add_program "$name" "$ROOT"/tests/resident/{"$name",steps,plain}.c
done
for ((seed = 1; seed <= ${RANDOM_PROGRAMS:-30}; seed++)); do
    "$BUILD/tests/generate" $seed >"$PACK/random.c"
    add_program random-$seed "$PACK/random.c" "$ROOT/tests/random/support.c" \
        -I"$ROOT/tests/random" -I"$ROOT/src"
    rm "$PACK/random.c"
done
for source in "$PACK"/bench/{pairs,escape,product,stencil}.c; do
    yoke cc -O3 "${ISAS[@]}" "$source" -lm -o "${source%.c}"
done
for name in loads tenth; do
    sed 's|../programs/||' "$ROOT/bench/balance/$name.c" >"$PACK/bench/$name.c"
    yoke cc -O3 -D_GNU_SOURCE "${ISAS[@]}" "$PACK/bench/$name.c" -lm -o "$PACK/bench/$name"
done
yoke cc -O3 -fyoke-isa=scalar -fyoke-pack=none "$PACK/bench/tenth.c" -o "$PACK/bench/tenth-unpacked"
if [ -e "$BUILD/tests/remote/programs/add" ]; then
    mkdir -p "$PACK"/{libexec/yoke,serve}
    cp "$BUILD/libexec/yoke/yoke-server" "$PACK/libexec/yoke"
    cp -r "$BUILD/lib/yoke/remote" "$PACK/lib/yoke"
    ldd "$BUILD/libexec/yoke/yoke-server" | awk '/lib(ssl|crypto|event|inih)/ { print $3 }' | xargs cp -t "$PACK/lib"
    cp "$BUILD"/tests/remote/{actor,client,stranger,costs} "$PACK/bin"
    find "$BUILD/tests/remote/programs" -type f -executable -exec cp -t "$PACK/serve" {} +
    cp "$ROOT/tests/remote/scenes.sh" "$ROOT/bench/serve/measures.sh" "$PACK/bench"
fi
if [ -e "$BUILD/libexec/yoke/yoke-nbody" ]; then
    mkdir -p "$PACK"/{libexec/yoke,nbody}
    cp "$BUILD/libexec/yoke/yoke-nbody" "$PACK/libexec/yoke"
    ldd "$BUILD/libexec/yoke/yoke-nbody" | awk '/libcsv/ { print $3 }' | xargs cp -t "$PACK/lib"
    cc -E -fopenmp -I"$ROOT"/{apps,src,include} "$ROOT/apps/nbody/sums.c" -o "$PACK/nbody/sums.i"
    ld -r -S -u main "$BUILD"/apps/{nbody/libnbody_parts,libapp_common}.a "$BUILD"/src/lib{report,base}.a \
        -o "$PACK/nbody/rest.o"
fi
if [ -e "$BUILD/libexec/yoke/yoke-ecg" ]; then
    mkdir -p "$PACK"/{libexec/yoke,ecg}
    cp "$BUILD/libexec/yoke/yoke-ecg" "$PACK/libexec/yoke"
    ldd "$BUILD/libexec/yoke/yoke-ecg" | awk '/lapack|blas|tmglib|fortran|quadmath|libedf|inih/ { print $3 }' |
        xargs cp -t "$PACK/lib"
    cp "$ROOT/tests/ecg/phantom.sh" "$PACK/ecg"
    cc -E -fopenmp -I"$ROOT/apps" "$ROOT/apps/ecg/loops.c" -o "$PACK/ecg/loops.i"
    ld -r -S -u main "$BUILD"/apps/{ecg/libecg_parts,libapp_common}.a "$BUILD"/src/lib{report,base}.a \
        -o "$PACK/ecg/rest.o"
fi
if [ -e "$BUILD/libexec/yoke/yoke-video" ]; then
    mkdir -p "$PACK/libexec/yoke"
    cp "$BUILD/libexec/yoke/yoke-video" "$PACK/libexec/yoke"
    ldd "$BUILD/libexec/yoke/yoke-video" | awk '/libcsv/ { print $3 }' | xargs cp -t "$PACK/lib"
    yoke cc -O2 -D_GNU_SOURCE -I"$ROOT"/{apps,src,include} "$ROOT/bench/video/metrics.c" \
        "$BUILD"/apps/video/{loops.lifted.o,libvideo_parts.a} "$BUILD/src/libbase.a" -lm -o "$PACK/bench/video-metrics"
fi
find "$PACK" -type f ! -name check -executable -exec strip {} +
echo "$PACK: $(du -sm "$PACK" | cut -f1) MiB; copy it to a machine with a GPU, and run its ./check"
