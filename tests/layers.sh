#!/usr/bin/env bash
# Checks that includes point one way, as the table in docs/architecture.md draws them. `./dev lint` runs it.
set -euo pipefail
cd "$(dirname "$0")/.."

# Each folder, and all that it may include besides itself.
declare -A MAY_USE=(
    [src/base]=""
    [src/compiler]="base"
    [src/memory]="base"
    [src/schedule]="base"
    [src/backends]="base"
    [src/remote]="base"
    [src/report]="base"
    [src/topology]="base backends"
    [src/runtime]="base backends memory schedule topology"
    [src/stream]="base backends memory schedule topology runtime"
    [src/cli]="base backends memory schedule topology runtime report"
    [apps]="base report common"
)

status=0
while IFS=: read -r file line included; do
    IFS=/ read -r top own _ <<<"$file"
    [ "$top" = apps ] && folder=apps || folder=$top/$own
    included=${included#*\"}
    [[ $included == */* && " $own ${MAY_USE[$folder]} " != *" ${included%%/*} "* ]] || continue
    echo "$file:$line: error: $folder may not include ${included%%/*}/" >&2
    status=1
done < <(grep -rn --include='*.[ch]' '^#include "' src apps)

if grep -rn --include='*.[ch]' '^#include <clang-c/' src apps | grep -v '^src/compiler/front/' >&2; then
    echo "error: only src/compiler/front may see libclang" >&2
    status=1
fi
exit $status
