# Four hosts on a bridge: node0, where the test runs, and node1 to node3. Each has its own network,
# name, IPC and mounts, and sees none of the build, the sources, /tmp or the home folder.
# Source it first, in place of common.sh: it starts the test again in namespaces of its own, so
# that nothing outside is touched and no process outlives it.
# shellcheck shell=bash
PATH=$PATH:/usr/sbin:/sbin
APART=(unshare --map-root-user --net --mount --uts --ipc --pid --fork --mount-proc --kill-child)
if [ -z "${IS_APART:-}" ]; then
    if ! "${APART[@]}" sh -c 'ip link add hub type bridge && ip link add type veth &&
        mount -t sysfs sysfs /sys' 2>/dev/null; then
        echo "skipped: hosts need user, network and mount namespaces, and ip"
        exit 77
    fi
    # The first process reaps orphans.
    IS_APART=1 exec "${APART[@]}" bash -c 'bash "$@"; exit' - "$0" "$@"
fi
# shellcheck source=tests/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../common.sh"
has_ranks || skip "there is no MPI"

# The test's `ssh` lies where every host finds it.
TOOLS=/run/tools
mount -t tmpfs tmpfs /run
mount -t sysfs sysfs /sys
mkdir $TOOLS
cp "$TESTS/hosts/ssh.sh" $TOOLS/ssh
export PATH=$TOOLS:$PATH

# Open MPI names its files by host and process number, which tests that run at once have in common.
export TMPDIR=/run/scratch
mkdir $TMPDIR
mount -t tmpfs tmpfs /dev/shm

# What each host's login sets. UCX would find the memory that the hosts have in common.
export UCX_TLS=tcp,self
declare -px UCX_TLS ASAN_OPTIONS LC_ALL >$TOOLS/profile

{
    echo "127.0.0.1 localhost"
    for n in 0 1 2 3 4; do echo "192.0.2.1$n node$n"; done
} >$TOOLS/hosts
mount --bind $TOOLS/hosts /etc/hosts
hostname node0
ip link set lo up
ip link add hub type bridge
ip address add 192.0.2.10/24 dev hub
ip link set hub up

# on HOST SHELL-COMMAND
on() { ssh "$1" "$2"; }

# add_host N FOLDER...: starts nodeN, which has empty folders in place of those.
add_host() {
    local n=$1
    (cd / && exec unshare --net --mount --uts --ipc sh -c "echo \$\$ >$TOOLS/node$n; exec sleep infinity") &
    disown
    eventually test -s "$TOOLS/node$n"
    ip link add "port$n" master hub up type veth peer name wire netns "$(cat "$TOOLS/node$n")"
    on "node$n" "hostname node$n && mount -t sysfs sysfs /sys && ip link set lo up &&
        ip address add 192.0.2.1$n/24 dev wire && ip link set wire up"
    local folder
    for folder in "${@:2}"; do
        on "node$n" "[ ! -d '$folder' ] || mount -t tmpfs tmpfs '$folder'"
    done
}

for n in 1 2 3; do
    add_host $n "$WORK" "$BUILD" "$(dirname "$TESTS")" /tmp /var/tmp $TMPDIR /dev/shm "$HOME"
done
HOSTS=$WORK/hosts
printf 'node%d\n' 0 1 2 3 >"$HOSTS"
