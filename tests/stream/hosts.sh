#!/usr/bin/env bash
# A stream on four hosts that share no disk, made as in tests/hosts.
MPIRUN=mpirun
# shellcheck source=tests/hosts/cluster.sh
. "$(dirname "$0")/../hosts/cluster.sh"
export YOKE_MPIRUN=$MPIRUN

cat "$TESTS"/../src/*/*.c "$TESTS"/../src/*/*/*.c >text
plain_cc -O1 "$TESTS/../examples/stream/compress.c" -lz -o plain
yoke_cc -O1 -fyoke-watch=none "$TESTS/../examples/stream/compress.c" -lz -o program
./plain 1 <text >expected
YOKE_SUMMARY=0 YOKE_SPLIT=force run_expecting 0 yoke run --hostfile "$HOSTS" --report report.json ./program -- 1 <text
cmp expected out || fail "the output differs from cc's"
expect_json report.json '.streams[0] | (.ranks | map(.host) | unique | length) == 4 and (.stages[1].shares | length) == 4'
expect_text err ""
