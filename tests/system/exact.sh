#!/usr/bin/env bash
# -fyoke-exact gives the same bits on every mix of threads, instruction sets and devices.
# shellcheck source=tests/common.sh
. "$(dirname "$0")/../common.sh"
SHARES=true
# shellcheck source=tests/setups.sh
. "$TESTS/setups.sh"

quietly yoke_cc -O2 "$TESTS/system/exact.c" -fyoke-isa=sse2 -o program
run_expecting 3 ./program
quietly yoke_cc -O2 "$TESTS/system/exact.c" -fyoke-exact -o program
./program >expected
on_cpu
expect_json report.json '[.loops[].as_written] == [0, 0, 0, 0]'
if has_ranks; then on_ranks; fi
if has_softgpu; then on_cpu_and_two_softgpus; fi
if has_opencl && [ -z "$SANITIZE" ]; then on_opencl; fi
yoke explain -fyoke-exact "$TESTS/system/exact.c" >out
expect_in out "under -fyoke-exact it takes 'exp' from the host's libm"
