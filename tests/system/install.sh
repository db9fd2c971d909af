#!/usr/bin/env bash
# install.sh prefix|tarball|deb: a tree from there works once it has been moved, with the sources and
# the build out of reach, and what it builds works without libclang.
# shellcheck source=tests/common.sh
. "$(dirname "$0")/../common.sh"
unshare --map-root-user --mount true 2>/dev/null || skip "hiding the build needs a mount namespace"

pack() { cpack --config "$BUILD/CPackConfig.cmake" -G "$1" -B packages >/dev/null; }
case $1 in
prefix) cmake --install "$BUILD" --prefix first >/dev/null ;;
tarball) pack TGZ && mkdir first && tar -xf packages/*.tar.gz -C first --strip-components 1 ;;
deb)
    command -v dpkg-shlibdeps >/dev/null || skip "there is no dpkg-dev"
    pack DEB && dpkg-deb -x packages/*.deb unpacked && mv unpacked/usr first
    dpkg-deb -f packages/*.deb Depends >depends
    expect_in depends libclang1-19
    ;;
esac
mv first moved
cp "$TESTS/system/scale.c" .
mkdir project
cat >project/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.20)
project(user C)
find_package(yoke 0.1 REQUIRED)
add_executable(by_cmake ../scale.o)
set_target_properties(by_cmake PROPERTIES LINKER_LANGUAGE C)
target_link_libraries(by_cmake yoke::yoke)
END

cat >alone.sh <<'END'
set -eu
mount -t tmpfs none "$1"
mount -t tmpfs none "$2"
tree="$PWD/moved" ranks=$3
export PATH=$tree/bin:$PATH YOKE_SPLIT=force
yokecc -O1 -fyoke-isa=scalar -c scale.c
cc scale.o $(PKG_CONFIG_PATH=$tree/lib/pkgconfig pkg-config --libs yoke) -o by_pkg_config
{ cmake -S project -B made -G Ninja -DCMAKE_PREFIX_PATH="$tree" && cmake --build made; } >/dev/null
mount --bind /dev/null "$4"
if yoke explain scale.c >/dev/null 2>&1; then echo "libclang is still there"; fi
made/by_cmake
yoke run -n "$ranks" --report run.json ./by_pkg_config
yoke nbody --plummer 50 --until 0.002 -n "$ranks" --report nbody.json >/dev/null
. "$tree/share/bash-completion/completions/yoke"
COMP_WORDS=(yoke ex) COMP_CWORD=1
_yoke yoke && echo "${COMPREPLY[@]}"
COMP_WORDS=(yoke run --host) COMP_CWORD=2
_yoke yoke && echo "${COMPREPLY[@]}"
END
libclang=$(realpath "$(sed -n 's/^CLANG:[A-Z]*=//p' "$BUILD/CMakeCache.txt")")
has_ranks && ranks=2 || ranks=1
PATH=${PATH#*:} run_expecting 0 unshare --map-root-user --mount bash alone.sh "$BUILD" "$(dirname "$TESTS")" $ranks "$libclang"
expect_text out $'199998\n199998\nexplain\n--hostfile'
for report in run.json nbody.json; do expect_json $report "[.loops[].shares[].device] | unique | length == $ranks"; done

page="moved/share/man/man1/yoke.1"
for command in $(yoke --help | sed -n 's/^  \([a-z][a-z]*\)  .*/\1/p'); do
    [ ! -e "$page" ] || expect_in "$page" "\\fB$command\\fR"
done
