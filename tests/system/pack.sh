#!/usr/bin/env bash
# The GPU pack passes its check on the software GPU, with nothing else of yoke's within reach.
# shellcheck source=tests/common.sh
. "$(dirname "$0")/../common.sh"
has_softgpu || skip "the software GPU needs the CUDA toolkit"
unshare --map-root-user --mount true 2>/dev/null || skip "hiding the build needs a mount namespace"

# The other programs meet the software GPU in tests of their own.
PROGRAMS="teams large" RANDOM_PROGRAMS=1 ISA=scalar BUILD=$BUILD "$TESTS/../bench/pack/make.sh" "$WORK/made"
mv made pack
[ "$(du -sm pack | cut -f1)" -lt 50 ] || fail "the pack is too large"
mkdir driver
cp "$BUILD"/softgpu/lib* driver

# FFmpeg stays, with the OpenCL loader that it links, so that `yoke video` is checked too.
cat >alone.sh <<'END'
set -e
for library in $(ldconfig -p | awk '/lib(jansson|csv|clang|hwloc|mpi|xxhash|cmocka|event|inih|lapack|edf)/ { print $NF }'); do
    mount --bind /dev/null "$library"
done
mount -t tmpfs none "$1"
mount -t tmpfs none "$2"
exec pack/check
END
check_alone() {
    PATH=${PATH#*:}:/sbin LD_LIBRARY_PATH=$WORK/driver \
        unshare --map-root-user --mount bash alone.sh "$BUILD" "$(dirname "$TESTS")"
}

run_expecting 0 check_alone
cat out
expect_in out "Every result was right"
expect_in out "of their sum"
[ "$(grep -cE '^(pairs|escape|product|stencil) ' out)" = 4 ] || fail "the table lacks a row"
[ ! -d pack/nbody ] || [ "$(grep -cE '^(direct|tree|hermite) ' out)" = 3 ] || fail "nbody lacks a row"
[ ! -d pack/ecg ] || grep -q '^maps ' out || fail "ecg lacks a row"
[ ! -e pack/bench/video-metrics ] || [ "$(grep -cE '^(Video metrics|yoke video), ' out)" = 3 ] || fail "video lacks a row"

echo wrong >>pack/programs/large.expected
run_expecting 1 check_alone
expect_in err "gives another result"
