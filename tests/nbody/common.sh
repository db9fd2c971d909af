# What the tests of `yoke nbody` share.
# shellcheck shell=bash disable=SC2034
# shellcheck source=tests/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../common.sh"
PATH=$BUILD/tests/nbody:$PATH
DATA=$TESTS/../../shared/data/nbody

# nbody ARGS: it succeeds, and leaves its summary in `out`.
nbody() { run_expecting 0 yoke nbody --json "$@"; }

# refused STATUS TEXT ARGS
refused() {
    run_expecting "$1" yoke nbody "${@:3}"
    expect_in err "$2"
}

expect_true() { awk "BEGIN { exit !($1) }" || fail "'$1' does not hold"; }

# gap A B: the largest difference in position or velocity between two NBabel files.
gap() {
    paste "$1" "$2" | awk 'NF != 16 || /nan|inf/ { most = 1e99 }
        { for (c = 3; c <= 8; c++) { d = $c - $(c + 8); if (d < 0) d = -d; if (d > most) most = d } }
        END { printf "%.6g", NR ? most : 1e99 }'
}

# errors_of FILE SOFTENING ARGS: sets MEDIAN and WORST to the errors of the forces on bodies at rest.
errors_of() {
    awk 'NF { print $1, $2, $3, $4, $5, 0, 0, 0 }' "$1" >still.txt
    nbody still.txt --dt 1e-12 --until 1e-12 --softening "$2" --out moved.txt "${@:3}"
    read -r MEDIAN WORST < <(force_error still.txt moved.txt 1e-12 "$2")
}

# Two unit masses, 1 apart at their farthest, with an eccentricity of 1/2. So a = 2/3, E = -3/4, and
# the period is 2 pi sqrt(a^3 / 2).
write_binary() { printf '%s\n' "0 1 0.5 0 0 0 0.5 0" "1 1 -0.5 0 0 0 -0.5 0" >binary.txt; }
PERIOD=2.4183991523122903
