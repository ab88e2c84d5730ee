#!/usr/bin/env bash
# Nodes of OpenSearch that are killed.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=../search.sh
. "$ROOT/tests/search.sh"
# shellcheck source=opensearch_server.sh
. "$ROOT/tests/servers/opensearch_server.sh"

NODES=$(mktemp -d)
chmod go+x "$NODES"
DOCUMENTS=40000

finish() {
    for node in "$NODES"/*; do kill_node "$node"; done
    rm -rf "$NODES"
}

chunks_taken() {
    curl -fs "${INDEX#opensearch+}-ctx-*/_stats/indexing" | jq '._all.total.indexing.index_total // 0'
}

has_taken_over() { [ "$(chunks_taken)" -gt "$1" ]; }

# kill_during NODE ARGUMENT...: of ctx-index, and then starts the node again.
kill_during() {
    local writer status=0 before
    before=$(chunks_taken)
    ctx-index -o "$INDEX" "${@:2}" 2>err &
    writer=$!
    wait_for has_taken_over $((before + DOCUMENTS / 8))
    kill_node "$1"
    wait $writer || status=$?
    [[ $status == [67] ]] || fail "status $status"
    assert_eq 1 "$(wc -l <err)"
    expect_error 6 'cannot connect' ctx-retrieve --task refund "$INDEX"
    launch_node "$1"
    await_node "$1"
}

# assert_completes ARGUMENT...: of ctx-index.
assert_completes() {
    expect_error 0 "$DOCUMENTS chunks" ctx-index -v -o "$INDEX" "$@" docs.jsonl
    assert_counts_as_in docs.jsonl
    assert_eq 1 "$(curl -fs "${INDEX#opensearch+}-ctx-*/_alias" | jq length)"
}

test_a_server_killed_during_a_write() {
    local node=$NODES/alone
    create_node "$node"
    launch_node "$node"
    await_node "$node"
    INDEX=opensearch+$(node_url "$node")/kb

    random_docs 1 $DOCUMENTS a >docs.jsonl
    kill_during "$node" docs.jsonl
    expect_error 2 'no such index' ctx-retrieve --task refund "$INDEX"
    assert_completes

    random_docs 2 $DOCUMENTS b >docs.jsonl
    kill_during "$node" docs.jsonl
    assert_completes

    ctx-retrieve --task refund "$INDEX" >before
    random_docs 3 $DOCUMENTS c >docs.jsonl
    kill_during "$node" --rebuild docs.jsonl
    ctx-retrieve --task refund "$INDEX" | cmp - before
    assert_completes --rebuild
    kill_node "$node"
}

# Of two nodes, one manages the cluster, and the other cannot elect itself. Each is killed in turn.
test_a_replica_answers_when_either_node_is_killed() {
    local name port ports hosts
    ports=("$(free_port)" "$(free_port)")
    for port in "${ports[@]}"; do
        create_node "$NODES/$port" "node.name: n$port" "transport.port: $port" \
            "discovery.seed_hosts: [127.0.0.1:${ports[0]}, 127.0.0.1:${ports[1]}]" \
            "cluster.initial_cluster_manager_nodes: [n${ports[0]}]"
        launch_node "$NODES/$port"
        hosts+=,127.0.0.1:$(<"$NODES/$port/port")
    done
    for port in "${ports[@]}"; do await_node "$NODES/$port" 2; done
    hosts=opensearch+http://${hosts#,}
    random_docs 1 500 d >docs.jsonl
    ctx-index -o "$hosts/kb" docs.jsonl
    CTX_OPENSEARCH_SHARDS=2 CTX_OPENSEARCH_REPLICAS=0 ctx-index -o "$hosts/halves" docs.jsonl
    await_node "$NODES/${ports[0]}" 2
    ctx-retrieve --task 'late refund' --explain "$hosts/kb" >whole
    assert_json whole 'any(.kind == "evidence")'

    for name in "${ports[1]}" "${ports[0]}"; do
        kill_node "$NODES/$name"
        for _ in {1..10}; do ctx-retrieve --task 'late refund' --explain "$hosts/kb" | cmp - whole; done
        expect 7 ctx-retrieve --task 'late refund' "$hosts/halves"
        assert_eq '' "$(values evidence doc out)"
        launch_node "$NODES/$name"
        await_node "$NODES/$name" 2
    done
    for port in "${ports[@]}"; do kill_node "$NODES/$port"; done
}

trap finish EXIT
run_tests
