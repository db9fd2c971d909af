# shellcheck shell=sh
# mpi.sh ROOT [FOLDER]: what `yoke mpi` runs. ROOT is where yoke is installed.
set -eu
root=$1 own=$1/lib/yoke sources=$1/libexec/yoke/mpi
folder=$(realpath -m "${2:-$own}")
mpicc=${MPICC:-mpicc}

fail() {
    echo "yoke: $*" >&2
    exit 1
}

command -v "$mpicc" >/dev/null || fail "there is no '$mpicc'; load an MPI's module, or set MPICC"
# conda-forge's wrappers ask for a compiler that need not be installed.
compiler=$("$mpicc" -show 2>/dev/null | cut -d ' ' -f 1)
[ -z "$compiler" ] || command -v "$compiler" >/dev/null || export OMPI_CC=cc MPICH_CC=cc

mkdir -p "$folder" 2>/dev/null && draft=$(mktemp -d "$folder/.draft-XXXXXX" 2>/dev/null) ||
    fail "cannot write in '$folder'; name a folder of your own, as in 'yoke mpi ~/plugins'"
trap 'rm -rf "$draft"' EXIT
trap 'exit 1' INT TERM HUP

# compile NAME SOURCE-FOLDER. gcc takes MPICH's MPI_STATUSES_IGNORE for an array with no room, and warns.
compile() {
    "$mpicc" -std=gnu11 -O2 -w -D_GNU_SOURCE -shared -fPIC -fvisibility=hidden -pthread \
        -I"$root/include" -I"$sources" "$sources/$2"/*.c "$sources/base/status.c" -ldl \
        -o "$draft/libyoke-$1.so" || fail "'$mpicc' could not build '$sources/$2'; nothing has changed"
}

# Where there is a second pair for MPICH, that is the one which its launcher gets.
if [ -e "$folder/libyoke-mpich.so" ] &&
    echo '#include <mpi.h>' | "$mpicc" -E -dM -x c - | grep -q '^#define MPICH '; then
    compile mpich backends/mpi
    compile recorder-mpich topology/recorder
else
    compile mpi backends/mpi
    compile recorder topology/recorder
fi
mv -f "$draft"/*.so "$folder"
echo "built the plug-in for $(command -v "$mpicc") in $folder"

[ "$folder" != "$(realpath "$own")" ] || exit 0
for plugin in "$own"/libyoke-*.so; do
    case ${plugin##*/} in
    *-mpi* | *-recorder*) ;;
    *) [ ! -e "$plugin" ] || ln -sf "$plugin" "$folder" ;;
    esac
done
echo "to use it, set YOKE_PLUGINS to that folder"
