# shellcheck shell=bash
# Nodes of OpenSearch on loopback, from the installation in OPENSEARCH_DIR. Each keeps all its
# files in a folder of its own, and starts again from them.

free_port() {
    python3 -ISc 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
}

# launch_opensearch FOLDER [SETTING...]: does not wait. By default the node is its own cluster.
launch_opensearch() {
    local node=$1 as_user=() java=${OPENSEARCH_DIR:-}/../../lib/jvm
    shift
    [ -x "${OPENSEARCH_DIR:-}/bin/opensearch" ] ||
        fail "OpenSearch is missing: run 'make check-servers', or set OPENSEARCH_DIR"
    if [ ! -d "$node/config" ]; then
        mkdir -p "$node"/{config,tmp}
        cp -r "$OPENSEARCH_DIR" "$node/home"
        mkdir -p "$node"/home/{plugins,logs}
        cp "$OPENSEARCH_DIR"/config/log4j2.properties "$node/config"
        grep -v 'Xm[sx]\|G1\|[Xx]log\|HeapDump' "$OPENSEARCH_DIR/config/jvm.options" >"$node/config/jvm.options"
        free_port >"$node/port"
        printf '%s\n' 'network.host: 127.0.0.1' "http.port: $(<"$node/port")" \
            'cluster.routing.allocation.disk.threshold_enabled: false' \
            "${@:-discovery.type: single-node}" >"$node/config/opensearch.yml"
    fi
    if [ "$(id -u)" = 0 ]; then
        chown -R nobody "$node"
        # The installation may lie where that user cannot reach it.
        as_user=(setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups
            --inh-caps +dac_read_search --ambient-caps +dac_read_search)
    fi
    [ -d "$java" ] || java=${OPENSEARCH_JAVA_HOME:-}
    OPENSEARCH_JAVA_HOME=$java OPENSEARCH_PATH_CONF=$node/config OPENSEARCH_TMPDIR=$node/tmp \
        OPENSEARCH_JAVA_OPTS='-Xms512m -Xmx512m -XX:+UseSerialGC -XX:TieredStopAtLevel=1' \
        "${as_user[@]}" "$node/home/bin/opensearch" </dev/null >>"$node/log" 2>&1 &
    echo $! >"$node/pid"
    disown
}

opensearch_url() {
    echo "http://127.0.0.1:$(<"$1/port")"
}

# await_opensearch FOLDER [NODES]
await_opensearch() {
    for _ in {1..600}; do
        curl -fs -o /dev/null "$(opensearch_url "$1")/_cluster/health?wait_for_status=yellow&wait_for_nodes=${2:-1}&timeout=1s" &&
            return
        kill -0 "$(<"$1/pid")" 2>/dev/null || break
        sleep 0.5
    done
    fail "OpenSearch did not start:" "$(tail -n 20 "$1/log")"
}

# kill_opensearch FOLDER: as a power cut would.
kill_opensearch() {
    [ -s "$1/pid" ] || return 0
    kill -9 "$(<"$1/pid")" 2>/dev/null || :
    rm "$1/pid"
}
