#!/usr/bin/env bash
# A PostgreSQL server that is killed.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=../memory.sh
. "$ROOT/tests/memory.sh"
# shellcheck source=postgres_server.sh
. "$ROOT/tests/servers/postgres_server.sh"

# The behaviour that every store shares is for postgres.sh.
# shellcheck disable=SC2046 # a list of names
unset -f $(compgen -A function test_)

DOOMED=$(mktemp -d)

is_writing() {
    [ "$(sql "$POSTGRES" "SELECT count(*) FROM pg_stat_activity
        WHERE application_name = 'ctx-remember' AND backend_xid IS NOT NULL")" = 1 ]
}

test_a_server_killed_during_a_write() {
    local writer status=0
    start_postgres "$DOOMED"
    S=$POSTGRES
    tell acknowledged >/dev/null
    fillers 5000 >facts
    load facts 2>err &
    writer=$!
    wait_for is_writing
    stop_postgres "$DOOMED" KILL
    wait $writer || status=$?
    assert_eq 7 $status
    expect_error 7 PostgreSQL remember list
    start_postgres "$DOOMED"
    assert_eq acknowledged "$(listed)"
    load facts
    assert_eq 5001 "$(remember export | wc -l)"
    assert_eq 'filler number 4321' "$(recalled 4321)"
}

trap 'stop_postgres "$DOOMED" QUIT; rm -rf "$DOOMED"' EXIT
run_tests
