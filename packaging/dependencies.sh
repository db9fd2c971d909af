# What each command of `./dev` needs, by Debian's names, and how it gets what is missing.
# shellcheck shell=bash disable=SC2034

BUILDING=(cmake ninja-build gcc libc6-dev libclang-19-dev libjansson-dev libxxhash-dev
    libopenmpi-dev openmpi-bin ocl-icd-opencl-dev jq)
BUILDING+=(libhwloc-dev libexpat1-dev libcsv-dev)
BUILDING+=(libssl-dev libevent-dev libinih-dev uthash-dev scdoc)
BUILDING+=(liblapacke-dev libedf-dev libavformat-dev libswscale-dev)
PEERS=(clang-19 libomp-19-dev)
TESTING=("${PEERS[@]}" libclang-rt-19-dev libcmocka-dev pocl-opencl-icd procps ccache gdb g++ make)
TESTING+=(pkgconf zlib1g-dev iproute2 mpich libmpich-dev ffmpeg)
[ "$(uname -m)" != x86_64 ] || TESTING+=(gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user)
THOROUGH=(slurmctld slurmd slurm-client munge git dpkg-dev file)
LINTING=(clang-format-19 clang-tidy-19 shellcheck git python3-venv)

# What conda-forge has in place of those. For any other, the build says what it leaves out.
declare -A CONDA_NAMES=(
    [cmake]=cmake [ninja-build]=ninja [gcc]="gcc=12 binutils" [libclang-19-dev]="clangdev=19"
    [libjansson-dev]=jansson [libxxhash-dev]=xxhash [libopenmpi-dev]=openmpi
    [ocl-icd-opencl-dev]="ocl-icd ocl-icd-system opencl-headers" [jq]=jq [libhwloc-dev]=libhwloc
    [libexpat1-dev]=expat [libcmocka-dev]=cmocka [make]=make [pkgconf]=pkg-config [zlib1g-dev]=zlib
)

# A link to the environment, which lies outside build/ since what is installed goes on using it.
CONDA_LINK=build/conda

choose_conda() {
    local folder=${1:-${XDG_DATA_HOME:-$HOME/.local/share}/yoke/conda}
    [ "$(readlink $CONDA_LINK)" != "$folder" ] || return 0
    mkdir -p build
    ln -sfn "$folder" $CONDA_LINK
    forget_configuration
}

uses_conda() { [ -L $CONDA_LINK ]; }

# CMake may have noted that something was absent.
forget_configuration() { rm -f build/CMakeCache.txt build/*/CMakeCache.txt; }

# A cluster's own compiler and MPI suit it better than conda-forge's.
is_provided() {
    case $1 in
    gcc) command -v cc ;;
    libopenmpi-dev) command -v mpicc ;;
    *) false ;;
    esac >/dev/null
}

install_by_conda() {
    local folder package name missing=() client verb=create
    folder=$(readlink $CONDA_LINK)
    for package; do
        is_provided "$package" && continue
        for name in ${CONDA_NAMES[$package]:-}; do
            compgen -G "$folder/conda-meta/${name%=*}-[0-9]*.json" >/dev/null || missing+=("$name")
        done
    done
    if ((${#missing[@]})); then
        if ! client=$(type -P micromamba || type -P mamba || type -P conda); then
            echo "dev: --conda needs micromamba, mamba or conda on PATH" >&2
            exit 1
        fi
        echo "dev: installing ${missing[*]} from conda-forge into $folder" >&2
        [ ! -d "$folder/conda-meta" ] || verb=install
        "$client" $verb -y -q -p "$folder" --override-channels -c conda-forge "${missing[@]}" >&2
        forget_configuration
    fi
    export PATH=$folder/bin:$PATH CMAKE_PREFIX_PATH=$folder${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}
}

install_by_apt() {
    local package missing=() as_root=()
    for package; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    echo "dev: installing ${missing[*]}" >&2
    if ! { "${as_root[@]}" apt-get update -qq &&
        "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
            apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null; }; then
        echo "dev: could not install these; as root, run: apt-get install ${missing[*]}" >&2
        echo "dev: without root, use ./dev --conda" >&2
        exit 1
    fi
    forget_configuration
}

need() {
    if uses_conda; then
        install_by_conda "$@"
    elif command -v apt-get >/dev/null; then
        install_by_apt "$@"
    else
        echo "dev: this needs your system's equivalents of Debian's $*; or use ./dev --conda" >&2
    fi
}

# Debian 12 has no ruff.
need_python_linters() {
    [ -x build/python/bin/mypy ] ||
        { python3 -m venv build/python && build/python/bin/pip install -q 'ruff>=0.6,<1' 'mypy>=1.11,<3'; }
}
