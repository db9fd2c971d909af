#!/usr/bin/env bash
# commands.sh PAGE: runs the commands in its `sh` blocks, in order, on the four hosts' first.
# shellcheck source=tests/hosts/cluster.sh
. "$(dirname "$0")/../hosts/cluster.sh"
# shellcheck source=tests/docs/files.sh
. "$TESTS/docs/files.sh"
unset YOKE_DEVICES
export HOME=$WORK OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1

# Prints the reason, if there is one.
not_run() {
    case $1 in
    sudo\ * | chmod\ * | module\ * | spack\ * | scp\ * | ssh\ * | */opt/*) echo "it needs the reader's site" ;;
    sbatch\ *) echo "hosts/slurm.sh runs it" ;;
    *mpich*) command -v mpirun.mpich >/dev/null || echo "there is no MPICH" ;;
    nvcc\ * | yoke\ serve* | yoke\ remote* | yoke\ top\ * | yoke\ top)
        [ -e "$BUILD/libexec/yoke/yoke-server" ] && has_softgpu || echo "there is no GPU server" ;;
    *softgpu* | *traffic.json* | yoke\ topo*) has_softgpu || echo "there is no software GPU" ;;
    *ecgsim-folder*) [ -e ecgsim-folder ] || echo "there is no ../shared/data" ;;
    esac
}

# The tests cannot build and run themselves, so of ./dev only the command's name is checked.
check_dev() {
    local name
    name=$(sed -E 's/^\S+ (--conda\S* )?(\S+).*/\2/' <<<"$1")
    grep -qE "^  $name( |$)" <("$TESTS/../dev" help) || fail "./dev has no command '$name'"
}

is_listening() { grep -q . <(ss -Hl "$@"); }

run_line() {
    echo "\$ $1"
    local reason
    reason=$(not_run "$1")
    if [[ $1 == ./dev\ * ]]; then
        check_dev "$1"
    elif [ "$reason" ]; then
        echo "not run: $reason"
    elif [[ $1 == yoke\ serve*--listen* ]]; then
        eval "$1 &"
        eventually is_listening -t
    else
        eval "$1" || fail "'$1' ended with status $?"
        [[ $1 != *\& ]] || eventually is_listening -x
    fi
}

commands_of() {
    sed -n '/^```sh$/,/^```$/{/^```/!p}' "$1" | sed -E 's/ +# .*//' | sed -e ':a' -e '/\\$/{N;s/\\\n//;ba' -e '}'
}

mapfile -t COMMANDS < <(commands_of "$1")
[ "${COMMANDS[*]}" ] || fail "it has no commands"
make_files "$(basename "$1" .md)"
for line in "${COMMANDS[@]}"; do run_line "$line"; done
