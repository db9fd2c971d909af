# Scenes with a server and its clients, which the tests, the benchmark and the GPU pack all play.
# They need `fail`, and `yoke`, `actor`, `client` and `stranger` in PATH. They work in the current folder.
# shellcheck shell=bash

# Ends what this shell has started.
end_scene() {
    local running
    running=$(jobs -rp)
    disown -a
    # shellcheck disable=SC2086
    [ -z "$running" ] || kill -KILL $running 2>/dev/null || true
}

# in_background NAME COMMAND...: its output goes to NAME.out and NAME.err, and its id to $!.
in_background() {
    : >"$1.out" 2>"$1.err"
    "${@:2}" >"$1.out" 2>"$1.err" &
}

# eventually COMMAND...: tries for half a minute.
eventually() {
    local end=$((SECONDS + 30))
    until "$@"; do
        ((SECONDS < end)) || fail "'$*' never holds: $(tail -n 5 ./*.err)"
        sleep 0.05
    done
}

# add_tenant NAME [TERMS]: leaves NAME.key.
add_tenant() { yoke serve --tenants tenants --add-tenant "$@" >"$1.key"; }

# start_server NAME [FLAGS]: sets SERVER to its id, and SOCKET and TCP to its addresses. Its driver is
# looked for in DRIVER first, and it listens on HOST.
start_server() {
    [ -e tenants ] || add_tenant ann --memory 64M
    SOCKET=unix:$1.sock
    LD_LIBRARY_PATH=${DRIVER:+$DRIVER:}${LD_LIBRARY_PATH:-} in_background "$1" \
        yoke serve --listen "$SOCKET" --listen "tcp:${HOST:-127.0.0.1}:0" --tenants tenants "${@:2}"
    SERVER=$!
    eventually grep -q ' on tcp:' "$1.err"
    TCP=$(grep -o 'tcp:.*' "$1.err")
}

# as TENANT PROGRAM...: runs it through the server at VIA, or else at SOCKET.
as() { yoke remote --server "${VIA:-$SOCKET}" --key "$1.key" -- "${@:2}"; }

# start NAME TENANT PART...: starts an actor, and waits until it is in place.
start() {
    in_background "$1" yoke remote --server "${VIA:-$SOCKET}" --key "$2.key" -- actor "${@:3}"
    eventually test -s "$1.out"
}

# figure FIELD: the server's first figure of that name.
figure() { yoke top --server "$SOCKET" --json | sed -n "s/.*\"$1\": \([0-9.]*\).*/\1/p" | sed -n 1p; }
figure_is() { [ "$(figure "$1")" = "$2" ]; }

# is_right COMMAND...: it checks its own results.
is_right() { [ "$("$@" 2>err)" = right ] || fail "'$*' is wrong: $(cat err)"; }

# all_are_right COMMAND...: it runs each of the CUDA programs in PROGRAMS.
all_are_right() {
    local name
    for name in add reduction scan streams blas symbols pitched printing threads devices; do
        is_right "$@" "$PROGRAMS/$name"
    done
}

# ends_with STATUS ID
ends_with() {
    local status=0
    wait "$2" 2>/dev/null || status=$?
    [ $status = "$1" ] || fail "a process ended with $status, not $1: $(tail -n 5 ./*.err)"
}

# contest LEAD-SECONDS SECONDS TENANT:MICROSECONDS:BURST...: each runs kernels of that length on one
# GPU. Leaves in `shares` each tenant's part of the time that the kernels themselves measured, and
# then the part of the whole time that they filled.
contest() {
    local from to entry tenant length burst ids=() id
    from=$(($(yoke remote --server "$SOCKET" -- actor time) + $1 * 1000000000))
    to=$((from + $2 * 1000000000))
    for entry in "${@:3}"; do
        IFS=: read -r tenant length burst <<<"$entry"
        in_background "$tenant.${#ids[@]}.time" yoke remote --server "$SOCKET" --key "$tenant.key" -- \
            actor compete "$length" "$burst" $from $to
        ids+=($!)
    done
    for id in "${ids[@]}"; do ends_with 0 "$id"; done
    awk -v seconds="$2" '{ split(FILENAME, name, "."); own[name[1]] += $1; all += $1 }
        END { for (tenant in own) printf "%s %.1f\n", tenant, 100 * own[tenant] / all
              printf "~busy %.1f\n", 100 * all / seconds }' [a-z]*.time.out | sort >shares
    rm ./*.time.*
}

share_of() { awk -v tenant="$1" '$1 == tenant { print $2 }' shares; }

add_weighted_tenants() {
    add_tenant one --weight 1
    add_tenant two --weight 2
    add_tenant five --weight 5
}

# The largest gap in `shares` from 1:2:5, in points.
weighted_gap() {
    awk 'BEGIN { due["one"] = 12.5; due["two"] = 25; due["five"] = 62.5 }
        $1 in due { gap = $2 - due[$1]; if (gap < 0) gap = -gap; if (gap > most) most = gap }
        END { printf "%.1f", most }' shares
}

has_namespaces() {
    PATH=$PATH:/usr/sbin unshare --map-root-user --net ip link add near type veth peer name far 2>/dev/null
}

# The server is in a new namespace too, so that the host's own network is left alone.
across_namespaces() {
    PATH=$PATH:/usr/sbin PROGRAMS=$PROGRAMS DRIVER=${DRIVER:-} unshare --map-root-user --net \
        bash -euc "$(declare -f); trap end_scene EXIT; within_namespace"
}

is_apart() { [ "$(readlink /proc/self/ns/net)" != "$(readlink "/proc/$1/ns/net")" ]; }

within_namespace() {
    in_background far unshare --net sleep 600
    local far=$!
    eventually is_apart $far
    ip link add near type veth peer name far netns $far
    ip address add 192.0.2.1/24 dev near
    ip link set near up
    nsenter --net --target $far sh -c 'ip address add 192.0.2.2/24 dev far && ip link set far up'
    HOST=192.0.2.1 start_server server
    local client=(nsenter --net --target "$far" yoke remote --server "$TCP" --tenant ann --key ann.key --)
    all_are_right "${client[@]}"

    # With its cable pulled, the server sends neither a close nor a reset.
    in_background cut "${client[@]}" actor count
    local cut=$!
    eventually test -s cut.out
    ip link set near down
    ends_with 1 $cut
    grep -q CUDA_ERROR_DEVICE_UNAVAILABLE cut.err || fail "a client that is cut off got: $(cat cut.err)"
    eventually figure_is used_bytes 0
}

# It is killed in the middle of a kernel, with its turn and most of its tenant's quota.
scene_a_killed_client_frees_its_quota_and_stalls_nobody() {
    start_server server
    start bystander ann count
    local bystander=$! killed
    for VIA in "$SOCKET" "$TCP"; do
        start victim ann run-away 60
        killed=$!
        sleep 0.1
        kill -KILL $killed
        ends_with 137 $killed
        as ann actor take 60 >/dev/null || fail "the quota is not free"
    done
    unset VIA
    touch enough
    ends_with 0 $bystander
}

scene_a_bad_kernel_or_a_runaway_harms_nobody_else() {
    add_tenant ann
    add_tenant bob
    start_server server --watchdog 1
    start bystander bob count
    local bystander=$!
    as ann actor stray || fail "a stray write is not told"
    start runaway ann run-away 1
    ends_with 1 $!
    grep -q CUDA_ERROR_DEVICE_UNAVAILABLE runaway.err || fail "the runaway got: $(cat runaway.err)"
    figure_is watchdog_kills 1 || fail "the watchdog has not counted it"
    touch enough
    ends_with 0 $bystander
}

scene_a_dead_server_is_an_error_and_not_a_hang() {
    start_server server
    start near ann count
    local near=$!
    VIA=$TCP start far ann run-away 1
    local far=$!
    kill -KILL "$SERVER"
    ends_with 1 $near
    ends_with 1 $far
    [ "$(cat near.err far.err | grep -c 'CUDA_ERROR_DEVICE_UNAVAILABLE\|lost the GPU server')" = 4 ] ||
        fail "they were told: $(cat near.err far.err)"
}

scene_64_clients_go_on_while_strangers_are_refused() {
    local ids=() id i silent half=$((${CROWD:-64} / 2))
    add_tenant ann --clients $half
    add_tenant bob --clients $half
    add_tenant eve --memory 16M
    start_server server
    in_background silent stranger silent "$TCP" 20
    silent=$!
    for ((i = 0; i < half; i++)); do
        in_background ann$i yoke remote --server "$SOCKET" --key ann.key -- actor count
        ids+=($!)
        in_background bob$i yoke remote --server "$TCP" --key bob.key -- actor count
        ids+=($!)
    done
    for ((i = 0; i < half; i++)); do eventually test -s ann$i.out -a -s bob$i.out; done
    ! as ann actor take 1 2>err && grep -q 'as many clients as it may' err || fail "one too many got: $(cat err)"
    sed 's/^key = .\{16\}/key = 0123456789abcdef/' ann.key >wrong.key
    ! VIA=$TCP as wrong true 2>err && grep -q 'does not accept this key' err || fail "a wrong key got: $(cat err)"
    for i in "$SOCKET" "$TCP"; do
        stranger nonsense "$i" 6
        stranger fuzz "$i" "${FUZZ_SESSIONS:-4}" eve.key
    done
    stranger pry "$TCP" 1 eve.key
    touch enough
    for id in "${ids[@]}"; do ends_with 0 "$id"; done
    ends_with 0 $silent
    figure_is crashes 0 || fail "a worker has crashed: $(grep -v softgpu server.err)"
}
