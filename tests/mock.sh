# shellcheck shell=bash
# For tests that need an HTTP server. Source it after lib.sh.

# start_mock [NAME] <SCRIPT: serves the replies on standard input (tests/helpers/mock_server.py
# has their fields) until the test ends. Sets MOCK to its URL, and logs requests to NAME.log; the
# default NAME is "mock".
# shellcheck disable=SC2120 # NAME is optional
start_mock() {
    local name=${1:-mock}
    cat >"$name.script"
    rm -f "$name.port"
    background python3 -IS "$ROOT/tests/helpers/mock_server.py" "$name".{script,log,port}
    wait_for test -s "$name.port"
    MOCK=http://127.0.0.1:$(<"$name.port")
    export MOCK
}
