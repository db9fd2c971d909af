#!/usr/bin/env bash
# The server's life and its commands.
# shellcheck source=tests/remote/common.sh
. "$(dirname "$0")/common.sh"

# Other tests take the cores at whim, so the band is wide. `./dev bench serve` holds it to 2 points.
shares_follow_weights_and_priorities() {
    add_weighted_tenants
    add_tenant urgent --priority high --weight 0.1
    start_server server
    contest 1 2 one:10000:4 one:10000:4 one:10000:4 two:100:400 five:1000:100
    cat shares
    awk "BEGIN { exit !($(weighted_gap) <= 6) }" || fail "the shares are not 1:2:5"
    contest 1 1 urgent:1000:200 five:1000:10
    cat shares
    awk "BEGIN { exit !($(share_of urgent) >= 90) }" || fail "a high priority does not go first"
}

test_a_client_gets_the_least_loaded_gpu() {
    SOFTGPU_DEVICES=3 start_server server
    start first ann hold 1
    start second ann hold 1
    local second=$!
    start third ann hold 1
    expect_text <(cat first.out second.out third.out) "$(printf 'Software GPU %d\n' 0 1 2)"
    kill $second
    ends_with 143 $second
    run_expecting 0 as ann actor take 1
    expect_text out "Software GPU 1"
}

test_a_quota_covers_all_of_a_tenants_clients() {
    add_tenant ann --memory 8M
    add_tenant bob
    SOFTGPU_DEVICES=2 start_server server
    start holder ann hold 5
    run_expecting 1 as ann actor take 4
    expect_in err CUDA_ERROR_OUT_OF_MEMORY
    run_expecting 0 as ann actor take 3
    run_expecting 0 as bob actor take 9
}

test_top_and_the_metrics_tell_the_use() {
    add_tenant ann --memory 8M --weight 2.5
    add_tenant bob
    start_server server --metrics 127.0.0.1:0
    start holder ann hold 5
    yoke top --server "$SOCKET" --json >all
    expect_json all '.format == 1 and .gpus[0].used_bytes == 5242880 and [.tenants[].tenant] == ["owner", "ann", "bob"]'
    expect_json all '.tenants[1] | .weight == 2.5 and .quota_bytes == 8388608 and .clients == 1'
    yoke top --server "$TCP" --key bob.key --json >own
    expect_json own '[.tenants[].tenant] == ["bob"]'
    run_expecting 0 yoke top --server "$SOCKET"
    grep -qE '^ann +2.5 normal +1 .* 5.0 +8.0$' out || fail "the table is: $(cat out)"
    exec 5<>"/dev/tcp/127.0.0.1/$(sed -n 's|.*127.0.0.1:\([0-9]*\)/metrics|\1|p' server.err)"
    printf 'GET /metrics HTTP/1.0\r\n\r\n' >&5
    cat <&5 >metrics
    expect_in metrics 'yoke_tenant_used_bytes{tenant="ann"} 5242880'
    expect_in metrics 'yoke_gpu_clients{gpu="0"} 1'
    expect_in metrics '# TYPE yoke_gpu_busy_seconds_total counter'
}

test_sigterm_lets_clients_finish_and_takes_no_more() {
    start_server server
    start worker ann count
    local worker=$!
    kill "$SERVER"
    eventually grep -q draining server.err
    run_expecting 1 as ann true
    touch enough
    ends_with 0 $worker
    ends_with 0 "$SERVER"
    [ ! -e server.sock ] || fail "the socket is left"

    start_server hasty --drain 0.2
    start idler ann hold 1
    kill "$SERVER"
    ends_with 0 "$SERVER"
}

test_a_crashed_worker_ends_only_its_client() {
    start_server server
    start victim ann count
    local victim=$! worker
    worker=$(pgrep -P "$SERVER")
    start bystander ann count
    local bystander=$!
    kill -ILL "$worker"
    ends_with 1 $victim
    eventually figure_is crashes 1
    touch enough
    ends_with 0 $bystander
}

test_sighup_adds_and_revokes_keys_and_survives_a_bad_file() {
    start_server server
    start old ann count
    local old=$!
    rm tenants
    add_tenant bob
    kill -HUP "$SERVER"
    ends_with 1 $old
    run_expecting 1 as ann true
    echo 'weight = heavy' >>tenants
    kill -HUP "$SERVER"
    eventually grep -q 'the tenants stay as they were' server.err
    run_expecting 0 as bob actor take 1
}

test_the_usual_socket_is_its_owners_alone() {
    export XDG_RUNTIME_DIR=$PWD
    LD_LIBRARY_PATH=$DRIVER in_background server yoke serve
    eventually grep -q serving server.err
    expect_text <(stat -c %a yoke.sock) 600
    run_expecting 7 yoke remote sh -c 'actor take 1 && exit 7'
    LD_LIBRARY_PATH=$DRIVER run_expecting 1 yoke serve
    expect_in err "Address already in use"
}

test_tcp_takes_no_client_without_tls() {
    start_server server
    exec 5<>"/dev/tcp/127.0.0.1/${TCP##*:}"
    printf 'yoke\1\0\0\0\0\0\0\0\0\0\0\0' >&5
    expect_in <(tr -cd '[:print:]' <&5) "only its owner may come without a key"
}

test_adding_a_tenant_prints_its_key_and_keeps_the_file() {
    add_tenant ann --weight 2 --memory 1.5G
    expect_text <(stat -c %a tenants ann.key | xargs) "600 600"
    expect_in tenants "memory = 1536M"
    expect_in tenants "$(grep '^key' ann.key)"
    cp tenants before
    run_expecting 1 yoke serve --tenants tenants --add-tenant ANN
    expect_in err "there is already a tenant"
    run_expecting 1 sh -c 'yoke serve --tenants tenants --add-tenant bob >/dev/full'
    cmp before tenants
}

test_misuse_is_told() {
    local status cause words name
    add_tenant ann
    while IFS='|' read -r status cause words; do
        # shellcheck disable=SC2086
        run_expecting "$status" yoke $words
        expect_in err "$cause"
    done <<'END'
2|TCP needs --tenants|serve --listen tcp:127.0.0.1:0
2|use unix:PATH or tcp:HOST:PORT|serve --listen somewhere
2|with its unit|serve --tenants tenants --add-tenant bob --memory 8
2|letters, digits|serve --tenants tenants --add-tenant a"b
2|goes with --add-tenant|serve --weight 2
2|needs a program|remote --server unix:absent
2|needs --key|remote --server tcp:127.0.0.1:1 true
1|cannot reach|remote --server unix:absent true
1|is the key of ann, not of bob|remote --server unix:absent --tenant bob --key ann.key true
1|this is a tenants file|top --server unix:absent --key tenants
END
    for name in serve remote top; do
        run_expecting 0 yoke $name --help
        expect_in out "usage: yoke $name"
    done
    CUDA_VISIBLE_DEVICES='' LD_LIBRARY_PATH=$DRIVER run_expecting 1 yoke serve --listen unix:here
    expect_in err "there is no GPU to serve"
}

play "$1"
