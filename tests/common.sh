# What the shell tests share. BUILD names the build tree; each test works in a folder of its own.
# shellcheck shell=bash
set -euo pipefail

TESTS=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
BUILD=$(cd "${BUILD:-$TESTS/../build}" && pwd)
WORK=$(mktemp -d)
trap 'rm -rf "$WORK"' EXIT
cd "$WORK"
exec </dev/null

unset "${!YOKE_@}" "${!OMP_@}" "${!SOFTGPU_@}" CUDA_VISIBLE_DEVICES
export PATH=$BUILD/bin:$PATH XDG_CACHE_HOME=$BUILD/test-cache LC_ALL=C
# One run must not teach the next.
export YOKE_MODELS=0

# Only the tests that ask for a GPU get one.
export YOKE_DEVICES=cpu
# Tests run side by side, and often with more threads than cores.
export OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive
# PoCL would otherwise compile each kernel a second time.
export POCL_WORK_GROUP_SPECIALIZATION=0

# Sets HOST_CC, and SANITIZE: the flag with which libyoke was built, and programs must be.
# shellcheck source=/dev/null
. "$BUILD/tests/settings.sh"
export YOKE_CC=$HOST_CC
# Drivers and MPI keep memory until exit. The unit tests look for leaks.
export ASAN_OPTIONS=detect_leaks=0 TSAN_OPTIONS="halt_on_error=1 ignore_noninstrumented_modules=1"
TSAN_OPTIONS+=" allow_addr2line=1 external_symbolizer_path=$(command -v addr2line)"
# Archer tells ThreadSanitizer of OpenMP's forks, joins and barriers.
if [[ $SANITIZE == *=thread* ]]; then
    OMP_TOOL_LIBRARIES=$($HOST_CC -print-resource-dir)/../../libarcher.so
    export OMP_TOOL_LIBRARIES
fi

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

skip() {
    echo "skipped: $*"
    exit 77
}

has_plugin() { [ -e "$BUILD/lib/yoke/libyoke-$1.so" ]; }
has_ranks() { has_plugin mpi && command -v mpirun >/dev/null; }
has_opencl() { YOKE_DEVICES=opencl yoke devices >/dev/null 2>&1; }
has_softgpu() { [ -e "$BUILD/softgpu/libcuda.so.1" ] && has_plugin cuda; }
has_neon() { [ -e "$BUILD/aarch64/lib/libyoke.a" ] && command -v qemu-aarch64 >/dev/null; }

# The oracle of every test.
plain_cc() { $YOKE_CC -fopenmp -ffp-contract=off "${@/#-fyoke-*/-fopenmp}" -lm; }
yoke_cc() { yoke cc $SANITIZE "$@" -lm; }

# run_expecting STATUS COMMAND...: leaves what it printed in `out` and `err`.
run_expecting() {
    local wanted=$1 status=0
    shift
    "$@" >out 2>err || status=$?
    [ "$status" = "$wanted" ] || fail "'$*' ended with $status, not $wanted: $(cat err)"
}

# eventually COMMAND...
eventually() {
    local tries
    for ((tries = 0; tries < 1200; tries++)); do
        "$@" && return
        sleep 0.05
    done
    fail "gave up waiting for '$*'"
}

# expect_in FILE TEXT
expect_in() { grep -qF -- "$2" "$1" || fail "$1 lacks '$2'; it has: $(cat "$1")"; }

# expect_text FILE TEXT
expect_text() { [ "$(cat "$1")" = "$2" ] || fail "$1 is not '$2' but: $(cat "$1")"; }

# quietly COMMAND...: it succeeds and prints nothing.
quietly() {
    run_expecting 0 "$@"
    expect_text out ""
    expect_text err ""
}

# expect_json FILE TEST, where TEST is in jq's language
expect_json() { jq -e "$2" "$1" >/dev/null || fail "'$2' does not hold of: $(tr -s ' \n' ' ' <"$1")"; }

# Runs the function that the first argument names or, given none, each one named test_*.
run_tests() {
    local name
    for name in ${1:-$(compgen -A function test_)}; do
        mkdir "$WORK/$name"
        (cd "$WORK/$name" && "$name")
        echo "ok: $name"
    done
}
