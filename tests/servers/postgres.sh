#!/usr/bin/env bash
# ctx-remember on PostgreSQL: the behaviour that every store shares, and what is the server's own.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=../memory.sh
. "$ROOT/tests/memory.sh"
# shellcheck source=../examples.sh
. "$ROOT/tests/examples.sh"
# shellcheck source=postgres_server.sh
. "$ROOT/tests/servers/postgres_server.sh"

ROLE=ctx_test_$$
PASSWORD=pw$RANDOM$RANDOM
SERVER=$(mktemp -d)

# As a plain role, so that row-level security applies. A schema stands for a database.
new_store() {
    local schema=${ROLE}_$1_$BASHPID
    sql "$POSTGRES" "CREATE SCHEMA $schema AUTHORIZATION $ROLE"
    echo "postgresql://$ROLE:$PASSWORD@${POSTGRES#*@}?options=-csearch_path%3D$schema"
}

stored_bytes() {
    sql "$POSTGRES?${S#*\?}" 'TABLE ctx_facts; TABLE ctx_decks; TABLE ctx_log; TABLE ctx_settings'
}

finish() {
    sql "$POSTGRES" "SET client_min_messages = error;
        DROP OWNED BY $ROLE, ${ROLE}_worker CASCADE; DROP ROLE $ROLE, ${ROLE}_worker"
    stop_postgres "$SERVER" QUIT
    rm -rf "$SERVER"
}

test_same_bytes_as_sqlite_and_moves_either_way() {
    fresh
    for S in m.db "$S"; do
        fill_with_everything
        for user in Zed ana éva _x; do fillers 70 | load --user $user; done
        remember export --all-tenants >dump
        remember recall --user ana --session s1 --task 'filler 7 size' -k 9 >recalled
        remember log --all-tenants | cat dump recalled - >"seen-${S:0:1}"
    done
    cmp seen-m seen-p
    remember export --all-tenants | ctx-remember import --store back.db >/dev/null
    S=$(new_store again)
    ctx-remember export --store back.db --all-tenants | remember import >/dev/null
    remember export --all-tenants | cmp - dump
}

test_row_level_security() {
    fresh
    tell --tenant acme ours >/dev/null
    tell --tenant globex theirs >/dev/null
    for table in ctx_facts ctx_decks ctx_log; do
        assert_no_output sql "$S" "SELECT tenant FROM $table"
        assert_eq acme "$(sql "$S" "SET ctx.tenant = 'acme'; SELECT tenant FROM $table")"
    done
    sql "$S" "GRANT USAGE ON SCHEMA ${S##*%3D} TO ${ROLE}_worker;
        GRANT SELECT, INSERT, UPDATE, DELETE ON ctx_facts, ctx_decks, ctx_log TO ${ROLE}_worker;
        GRANT SELECT ON ctx_settings TO ${ROLE}_worker;
        INSERT INTO ctx_role_tenants VALUES('${ROLE}_worker', 'acme')"
    local owner=$S
    S=${S/$ROLE:/${ROLE}_worker:}
    tell --tenant acme more >/dev/null
    assert_eq 'ours|more' "$(listed --all-tenants)"
    assert_no_output recalled theirs --tenant globex
    expect_error 6 'row-level security' tell --tenant globex planted
    expect 6 remember forget --tenant globex --all --all-users
    assert_eq theirs "$(S=$owner listed --tenant globex)"
}

test_no_credentials_in_any_message() {
    fresh
    local place=${POSTGRES#*@}
    expect_error 6 'authentication failed' ctx-remember list --store "${S/$PASSWORD/s3cret}"
    assert_lacks err s3cret
    for url in "u:s3cret%zz@$place" "u:a@s3cret@$place" "u:s3cret/x@$place" "u:s3cret?x@$place" \
        "u:s3cret@[::1" "$place?password=s3cret&sslmod=x"; do
        if ctx-remember recall --task x --store "postgresql://$url" >out 2>&1; then fail "$url"; fi
        assert_lacks out s3cret
    done
    tell x >/dev/null
    remember recall --task x -o stream --depfile deps
    assert_lacks deps "$PASSWORD"
}

test_libpqs_environment_and_password_file() {
    fresh
    S=${S/:$PASSWORD/}
    PGPASSWORD=$PASSWORD tell x >/dev/null
    (umask 077 && echo "*:*:*:$ROLE:$PASSWORD" >passwords)
    assert_eq x "$(PGPASSFILE=passwords listed)"
}

test_a_newer_format_is_refused() {
    fresh
    tell x >/dev/null
    sql "$S" 'UPDATE ctx_format SET version = 99'
    expect_error 6 'upgrade ctx' tell y
}

test_the_receipt_says_what_is_left() {
    fresh
    tell x >/dev/null
    remember forget --all --user ana >out
    assert_json out '.[0] | .scrubbed == false and (.not_reached | index("write-ahead log"))'
}

test_the_owner_can_dump_every_tenant() {
    fresh
    tell --tenant acme 'a zebra' >/dev/null
    expect 1 pg_dump --schema "${S##*%3D}" "$S"
    assert_has err 'row-level security'
    PGOPTIONS='-c ctx.all_tenants=on' pg_dump --enable-row-security --schema "${S##*%3D}" "${S%\?*}" >dump
    assert_has dump 'a zebra'
}

test_models_in_folders() {
    fresh
    python3 -IS "$ROOT/tests/helpers/tiny_bert.py" write model
    python3 -IS "$ROOT/tests/helpers/tiny_bert.py" write other seed=2
    python3 -IS "$ROOT/tests/helpers/tiny_bert.py" write judge pooling=classify
    tell 'the red cat sleeps' >/dev/null
    tell --embed model 'a blue bird runs' >/dev/null
    tell 'the green dog runs' >/dev/null
    for fact in 'the red cat sleeps' 'a blue bird runs' 'the green dog runs'; do
        assert_eq "$fact" "$(cd / && recalled "$fact" -k 1 --rank vectors)"
    done
    assert_eq 'a blue bird runs' "$(recalled 'blue bird' -k 1 --rerank ./judge)"
    expect_error 2 'holds the model' tell --embed other x
    mv model moved
    expect_error 6 'has moved' remember recall --user ana --task cat
    assert_eq 'the red cat sleeps' "$(recalled 'the red cat sleeps' -k 1 --rank vectors --embed moved)"
}

test_the_manuals_examples() {
    fresh
    STORE=$S run_examples "$ROOT/man/ctx-servers.7" postgresql
}

trap finish EXIT
POSTGRES=${CTX_TEST_POSTGRES-}
[ -n "$POSTGRES" ] || start_postgres "$SERVER"
sql "$POSTGRES" "CREATE ROLE $ROLE LOGIN PASSWORD '$PASSWORD';
    CREATE ROLE ${ROLE}_worker LOGIN PASSWORD '$PASSWORD'" || exit

run_tests
