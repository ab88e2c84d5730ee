# shellcheck shell=bash
# Nodes of OpenSearch on loopback, from the conda environment in OPENSEARCH_DIR. Each keeps all its
# files in a folder of its own, and starts again from them.
# shellcheck source=common.sh
. "$ROOT/tests/servers/common.sh"

# create_node FOLDER [SETTING...]: by default the node is its own cluster.
create_node() {
    local node=$1 installed=${OPENSEARCH_DIR-}/libexec/opensearch
    shift
    [ -x "$installed/bin/opensearch" ] ||
        fail "OpenSearch is missing: run 'make check-servers', or set OPENSEARCH_DIR"
    mkdir -p "$node"/{tmp,lib}
    # Its Java too, as the installation may lie where only root can reach it.
    cp -a "$OPENSEARCH_DIR"/lib/{jvm,lib{z,gcc_s,stdc++}.so*} "$node/lib"
    cp -r "$installed" "$node/home"
    mkdir -p "$node"/home/{plugins,logs}
    sed -i '/Xm[sx]\|G1\|[Xx]log\|HeapDump/d' "$node/home/config/jvm.options"
    free_port >"$node/port"
    printf '%s\n' 'network.host: 127.0.0.1' "http.port: $(<"$node/port")" \
        'cluster.routing.allocation.disk.threshold_enabled: false' \
        "${@:-discovery.type: single-node}" >"$node/home/config/opensearch.yml"
}

# launch_node FOLDER: does not wait.
launch_node() {
    local as_user=()
    if [ "$(id -u)" = 0 ]; then
        # The server refuses to run as root.
        chown -R nobody "$1"
        as_user=(setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups)
    fi
    OPENSEARCH_JAVA_HOME=$1/lib/jvm OPENSEARCH_PATH_CONF=$1/home/config \
        OPENSEARCH_TMPDIR=$1/tmp \
        OPENSEARCH_JAVA_OPTS='-Xms512m -Xmx512m -XX:+UseSerialGC -XX:TieredStopAtLevel=1' \
        env -C "$1" "${as_user[@]}" "$1/home/bin/opensearch" </dev/null >>"$1/log" 2>&1 &
    echo $! >"$1/pid"
    disown
}

node_url() {
    echo "http://127.0.0.1:$(<"$1/port")"
}

# await_node FOLDER [NODES]: until its cluster has that many nodes, and every shard is in place.
await_node() {
    for _ in {1..600}; do
        curl -fs -o /dev/null \
            "$(node_url "$1")/_cluster/health?wait_for_status=green&wait_for_nodes=${2:-1}&timeout=1s" &&
            return
        if is_gone "$(<"$1/pid")"; then break; fi
        sleep 0.5
    done
    fail "OpenSearch did not start:" "$(tail -n 20 "$1/log")"
}

# kill_node FOLDER: as a power cut would.
kill_node() {
    [ -s "$1/pid" ] || return 0
    kill -9 "$(<"$1/pid")" 2>/dev/null || :
    wait_for is_gone "$(<"$1/pid")"
    rm "$1/pid"
}

# assert_counts_as_in FILE: of random_docs. INDEX has the same chunks with a rare word, and weighs
# them alike, which it would not with any chunk lost or doubled. Chunks that only resemble those are
# left out, as each store cuts their many ties in its own way.
assert_counts_as_in() {
    local search=(ctx-retrieve --task rust -k 5000 --explain --keep-duplicates --no-variety)
    local matches='select(.kind == "evidence" and .explain.bm25 > 0)'
    "${search[@]}" "$INDEX" | jq -c "$matches" >counted
    [ -s counted ] || fail "no chunk holds the word"
    "${search[@]}" --no-cache "$1" | jq -c "$matches" | cmp - counted
}
