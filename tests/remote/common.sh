# What the server's shell tests share. Each runs the functions whose names start with its argument.
# shellcheck shell=bash
# shellcheck source=tests/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../common.sh"
# shellcheck source=tests/remote/scenes.sh
. "$TESTS/remote/scenes.sh"
PATH=$BUILD/tests/remote:$PATH
# shellcheck disable=SC2034
DRIVER=$BUILD/softgpu
# Modules are translated once for all builds, and a sanitized crowd is a small one.
[ -z "$SANITIZE" ] || export SOFTGPU_CACHE=$BUILD/../test-cache/yoke-softgpu CROWD=8

play() {
    local name names
    names=$(compgen -A function "$1") || fail "no test is named $1..."
    for name in $names; do
        mkdir "$WORK/$name"
        (
            cd "$WORK/$name"
            trap end_scene EXIT
            "$name"
            ! grep -h -A 20 'Sanitizer\|runtime error' ./*.err 2>/dev/null || fail "a sanitizer has spoken"
        )
        echo "ok: $name"
    done
}
