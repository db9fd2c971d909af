#!/usr/bin/env bash
# The random programs catch a fault that is planted in the analysis of regions: a write that may not
# happen is taken for one that does.
# shellcheck source=tests/common.sh
. "$(dirname "$0")/../common.sh"
# shellcheck source=tests/setups.sh
. "$TESTS/setups.sh"
has_ranks || skip "there is no MPI"
SOURCE=$TESTS/../src
includes=(-I"$TESTS/random" -I"$SOURCE" -I"$SOURCE/../include")

sed 's/regular && reach->context->exact &&/regular \&\&/' "$SOURCE/memory/footprint.c" >footprint.c
! cmp -s footprint.c "$SOURCE/memory/footprint.c" || fail "nothing was planted"
$YOKE_CC -D_GNU_SOURCE -fPIC -fvisibility=hidden "${includes[@]}" -c footprint.c
$YOKE_CC -O1 -fopenmp "${includes[@]}" -c "$TESTS/random/support.c"
mapfile -t others < <(find "$BUILD/src" -path '*/runtime_objects.dir/*.o' ! -name footprint.c.o)
ld -r footprint.o "${others[@]}" -o runtime.o
objcopy --localize-hidden runtime.o
cp "$BUILD/lib/libyoke.a" .
ar r libyoke.a runtime.o

# About one program in 25 can catch it. The search starts at one that does today.
for seed in {34..133}; do
    "$BUILD/tests/generate" "$seed" >random.c
    build_both random.c support.o "${includes[@]}" -O1 -fyoke-isa=scalar -L.
    if ! (on_ranks) 2>complaint; then
        expect_in complaint "differs from cc"
        echo "seed $seed caught it"
        exit
    fi
done
fail "no program caught it"
