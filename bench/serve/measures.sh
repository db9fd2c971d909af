# The server's measurements, which the benchmark and the GPU pack both make. They need figures.sh and
# scenes.sh, `costs` in PATH, and a running server.
# shellcheck shell=bash

# row LABEL SERIES BARE UNIT [TARGET]: the target is a comparison of their ratio.
row() {
    local target=""
    [ -z "${5:-}" ] || target="$5 $(verdict "$(median "$2") / $(median "$3") $5")"
    printf '  %-24s %7s %7s %-5s %6sx %7sx  %s\n' "$1" "$(shown "$2" 2)" "$(shown "$3" 2)" "$4" \
        "$(ratio "$2" "$3")" "$(ratio "$3-control" "$3")" "$target"
}

# measure_costs unix|tcp ADDRESS ROUND-TRIPS PART-OF-RATE
measure_costs() {
    rm -f ./*.times
    VIA=$2 as one costs "$1" $((2 * ${ROUNDS:-5} + 1))
    printf '\n%-26s %7s %7s %-5s %7s %8s  %s\n' "$1" yoke bare "" ratio control target
    row "an asynchronous launch" launch trip us "<= 1/6"
    row "and its kernel's run" kernel trip us
    row "a synchronous call" sync trip us "<= $3"
    row "an upload of 64 MiB" up rate GB/s ">= $4"
    row "a download of 64 MiB" down rate GB/s ">= $4"
}

# measure_shares LABEL TENANT:MICROSECONDS:BURST...
measure_shares() {
    contest "${LEAD_S:-1}" "${CONTEST_S:-5}" "${@:2}"
    printf '  %-38s %5s %5s %5s %5s  %s\n' "$1" "$(share_of one)" "$(share_of two)" "$(share_of five)" \
        "$(share_of '~busy')" "2 points $(verdict "$(weighted_gap) <= 2")"
}

measure_sharing() {
    local eight=(one:10000:8{,,,,,,,}) killed_at taken
    printf '\n%-40s %5s %5s %5s %5s  %s\n' "% of kernels' time, due 12.5, 25, 62.5" 1 2 5 busy target
    measure_shares "kernels of 10, 1 and 0.1 ms" one:10000:8 two:1000:80 five:100:800
    measure_shares "kernels of 0.1, 1 and 10 ms" one:100:800 two:1000:80 five:10000:8
    measure_shares "the first with 8 connections" "${eight[@]}" two:1000:80 five:100:800
    measure_shares "the last waits after each, of 1 ms" one:10000:8 two:100:800 five:1000:1

    start victim one run-away 512
    killed_at=$EPOCHREALTIME
    kill -KILL $!
    ends_with 137 $!
    until figure_is used_bytes 0; do holds "$EPOCHREALTIME - $killed_at < 30" || fail "the quota is never free"; done
    taken=$(awk "BEGIN { printf \"%.2f\", $EPOCHREALTIME - $killed_at }")
    printf '\nA client killed within a kernel frees its 512 MiB in %s s: 1 s %s\n' "$taken" "$(verdict "$taken <= 1")"
}

measure_server() {
    measure_costs unix "$SOCKET" 2.5 1/2
    measure_costs tcp "$TCP" 4 1/3
    measure_sharing
}
