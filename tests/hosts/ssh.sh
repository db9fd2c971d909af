#!/bin/sh
# ssh [-FLAG]... HOST COMMAND...: logs in to one of cluster.sh's hosts, and reaches nothing else.
# As with the real one, no variable and no folder of the caller's comes along.
while [ "${1#-}" != "$1" ]; do shift; done
if ! process=$(cat "/run/tools/${1#*@}" 2>/dev/null); then
    echo "ssh: connect to host $1 port 22: No route to host" >&2
    exit 255
fi
shift
nsenter --target "$process" --net --mount --uts --ipc \
    env -i HOME="$HOME" PATH=/run/tools:/usr/sbin:/usr/bin:/sbin:/bin \
    bash -c ". /run/tools/profile; $*"
