#!/usr/bin/env bash
# A loop that may end the program still lifts, and ends it as cc's build does.
# shellcheck source=tests/common.sh
. "$(dirname "$0")/../common.sh"
SOURCE=$TESTS/system/fatal.c
mkdir cc
plain_cc -O2 "$SOURCE" -o cc/program
quietly yoke_cc -O2 -fyoke-isa=sse2,neon "$SOURCE" -o program
for standard in gnu11 c99; do
    yoke explain --json "$SOURCE" -std=$standard >levels
    expect_json levels '[.loops[].level] == ["anywhere", "anywhere", "anywhere", "host"]'
done

# ends_alike LOOP BAD [LAUNCHER...]
ends_alike() {
    local status=0
    cc/program "$1" "$2" >expected.out 2>expected.err || status=$?
    (($2 < 0 ? status == 0 : status != 0)) || fail "cc's build ended with $status"
    YOKE_SUMMARY=0 run_expecting $status "${@:3}" ./program ${3:+--} "$1" "$2"
    diff expected.out out
    grep -v '^yoke: the program was ended by signal' err | diff expected.err - || [ "${PIPESTATUS[1]}" = 0 ]
}

for loop in 0 1 2 3; do
    for bad in -1 53 1499; do
        ends_alike $loop $bad
    done
    if has_ranks; then YOKE_SPLIT=force:$loop ends_alike $loop 777 yoke run -n 2; fi
    if has_softgpu; then LD_LIBRARY_PATH=$BUILD/softgpu YOKE_DEVICES=cuda ends_alike $loop 777; fi
done
