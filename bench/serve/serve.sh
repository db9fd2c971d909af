#!/usr/bin/env bash
# Times the GPU server beside the bare transports, and measures its shares. `./dev bench serve` runs it.
# The software GPU is behind the server, so these are the server's own costs and no GPU's speed.
set -euo pipefail
ROOT=$(cd "$(dirname "$0")/../.." && pwd)
BUILD=${BUILD:-$ROOT/build}
if [ ! -e "$BUILD/tests/remote/costs" ]; then
    echo "bench: 'serve' is left out, since it needs the CUDA 13 toolkit" >&2
    exit 0
fi
# shellcheck source=bench/figures.sh
. "$ROOT/bench/figures.sh"
# shellcheck source=tests/remote/scenes.sh
. "$ROOT/tests/remote/scenes.sh"
# shellcheck source=bench/serve/measures.sh
. "$ROOT/bench/serve/measures.sh"
WORK=$(mktemp -d)
trap 'end_scene; rm -rf "$WORK"' EXIT
cd "$WORK"
export PATH=$BUILD/bin:$BUILD/tests/remote:$PATH LC_ALL=C

fail() {
    echo "bench: $*" >&2
    exit 1
}

YOKE_DEVICES=cpu yoke devices | sed -n 's/^cpu *//p'
echo "yoke serve on the software GPU; tcp is TLS for yoke, and plain for the bare transport"
add_weighted_tenants
DRIVER=$BUILD/softgpu start_server server
measure_server
