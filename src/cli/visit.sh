# shellcheck shell=sh disable=SC2154
# What a host runs when `yoke run --hostfile` or `yoke devices --hostfile` visits it. visit.c sends
# the variables, this file and a call of `visit` to the standard input of its sh.

# A login may print anything, so answers are marked.
answer() { printf '\nyoke-visit %s\n' "$*"; }

refuse() {
    answer problem "$*"
    exit 1
}

# first_match TEXT SED-PATTERN: the pattern's group, in the first line that has it.
first_match() { printf '%s\n' "$1" | sed -n "s/$2/\\1/p" | head -n 1; }

# why_not_loadable FILE WHAT: prints what this host lacks to load it.
why_not_loadable() {
    loaded=$(ldd "$1" 2>&1)
    lacking=$(first_match "$loaded" ".*version .GLIBC_\([0-9.]*\). not found.*")
    if [ -n "$lacking" ]; then
        echo "has too old a libc: $2 needs glibc $lacking, and it has $(getconf GNU_LIBC_VERSION);" \
            "build on the oldest host"
        return
    fi
    lacking=$(first_match "$loaded" ".*\(version .[^ ]*\) not found.*")
    [ -n "$lacking" ] || lacking=$(first_match "$loaded" "^[[:space:]]*\([^ ]*\) => not found")
    [ -z "$lacking" ] || echo "lacks $lacking, which $2 needs"
}

has_it_all() {
    printf '%s' "$checksums" | sha256sum -c >/dev/null 2>&1 &&
        [ -z "$(why_not_loadable "$root/bin/yoke" yoke)$(why_not_loadable "$program" it)" ]
}

# Some hosts allow no programs in /tmp.
make_folder() {
    for parent in "${TMPDIR:-/tmp}" /var/tmp "$HOME"; do
        copy=$(mktemp -d "$parent/$stem-XXXXXX" 2>/dev/null) || continue
        : >"$copy/trial" && chmod +x "$copy/trial" && [ -x "$copy/trial" ] && return
        rm -rf "$copy"
    done
    refuse "has no folder for the program: TMPDIR, /var/tmp and HOME are read-only or noexec"
}

receive() {
    make_folder
    answer send
    read -r bytes
    trouble=$(head -c "$bytes" | tar -xmf - --no-same-owner --no-overwrite-dir -C "$copy" 2>&1) ||
        refuse "cannot store the program in $parent: $(first_match "$trouble" '\(..*\)')"
    answer shipped "$parent"
    root=$copy plugins=$copy/lib/yoke program=${program:+$copy/program/${program##*/}}
    export LD_LIBRARY_PATH="$copy/libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
}

check_loadable() {
    why=$(why_not_loadable "$@")
    [ -z "$why" ] || refuse "$why"
}

# mpirun may hand its ranks these folders, as a login does not.
check_mpi() (
    export LD_LIBRARY_PATH="${mpirun%/*}/../lib${library_path:+:$library_path}${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
    check_loadable "$plugins/libyoke-$plugin.so" "the plug-in for $mpi"
    [ -z "$own_mpi" ] || check_loadable "$program" "the program"
    [ -x "$mpirun" ] || mpirun=$(command -v "${mpirun##*/}") || exit 0
    version=$("$mpirun" --version 2>&1)
    theirs=$(first_match "$version" '.*(Open[^)]*) \(.*\)')
    theirs=${theirs:+Open MPI $theirs}
    [ -n "$theirs" ] || theirs="MPICH $(first_match "$version" ' *Version: *\(.*\)')"
    [ "$theirs" != "MPICH " ] || refuse "cannot run $mpirun: $(first_match "$version" '\(..*\)')"

    # Releases that differ only in their last number work together.
    [ "${theirs%.*}" = "${mpi%.*}" ] || refuse "has another build of MPI: $theirs, not $mpi"
)

visit() {
    copy=
    trap '[ -z "$copy" ] || rm -rf "$copy"' EXIT
    trap 'exit 1' HUP INT TERM PIPE
    export LC_ALL=C
    [ "$(uname -m)" = "$machine" ] ||
        refuse "needs another build: it is $(uname -m), and this one is for $machine"
    [ ! -e "$token" ] || answer sees
    has_it_all || receive
    [ -z "$program" ] || [ -n "$own_mpi" ] || check_loadable "$program" "the program"
    check_loadable "$root/bin/yoke" yoke
    check_mpi || exit
    if [ -z "$program" ]; then
        # shellcheck disable=SC2086
        YOKE_PLUGINS=$plugins "$root/bin/yoke" devices $devices_flags 2>/dev/null </dev/null |
            sed 's/^/yoke-visit lists /'
    fi
    answer ready
    cat >/dev/null
}
