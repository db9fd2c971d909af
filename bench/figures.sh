# Figures from series of timings. A series is the file NAME.times, with a run on each line.
# shellcheck shell=bash

# median SERIES [COLUMN]
median() {
    cut -d' ' -f"${2:-1}" "$1.times" | sort -g |
        awk '{ all[NR] = $1 } END { print all[int((NR + 1) / 2)] }'
}

# shown SERIES [DECIMALS]
shown() { printf '%.*f' "${2:-3}" "$(median "$1")"; }

ratio() { awk "BEGIN { printf \"%.2f\", $(median "$1") / $(median "$2") }"; }

holds() { awk "BEGIN { exit !($1) }"; }

verdict() { if holds "$1"; then echo met; else echo MISSED; fi; }
