# What the tests of `yoke ecg` share.
# shellcheck shell=bash
# shellcheck source=tests/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../common.sh"
# shellcheck source=tests/ecg/phantom.sh
. "$TESTS/ecg/phantom.sh"

ecg() { run_expecting 0 yoke ecg "$@"; }

# refuses STATUS TEXT ARGS...
refuses() {
    run_expecting "$1" yoke ecg "${@:3}"
    expect_in err "$2"
}

# Leaves a small body with a lung in `body`, and the flags that run it quickly in SMALL.
small_body() {
    phantom body 14 4
    ball 40 3 80 >body/lung.tri
    # shellcheck disable=SC2034
    SMALL=(--geometry body --spacing 4 --duration 400)
}

# expect_near VALUE WANTED TOLERANCE
expect_near() {
    awk "BEGIN { exit !(($1) - ($2) <= $3 && ($2) - ($1) <= $3) }" || fail "$1 is not within $3 of $2"
}
