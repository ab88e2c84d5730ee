#!/usr/bin/env bash
# The SQLite memory store under faults: kills, failed writes, full disks and damage.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

export SOURCE_DATE_EPOCH=1769904000
ADD=(ctx-remember add --store m.db --user ana --source user --consent)

dump() { ctx-remember export --store m.db --all-tenants; }

assert_whole() {
    assert_eq ok "$(sqlite3 m.db 'PRAGMA integrity_check')"
    assert_eq "$(ctx-remember list --store m.db | jq -r .id | sort | xargs)" \
        "$(ctx-remember recall --store m.db --user ana -n -k 999 | jq -r '.id // empty' | sort | xargs)"
}

# fault_loop FAULT CALLS COMMAND...: has the first of each system call meet the fault, then the
# second, and so on until a run meets none. The store must be as before, or as after.
fault_loop() {
    local fault=$1 calls=$2 call n status met=0
    shift 2
    cp m.db start.db
    dump >before
    "$@" >/dev/null
    dump >after
    for call in $calls; do
        for ((n = 1; ; n++)); do
            cp start.db m.db
            status=0
            # The leak checker cannot run under a tracer.
            { ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 strace -o trace -e "trace=$call" \
                -e "inject=$call:$fault:when=$n${PERSIST-}" "$@" >out; } 2>err || status=$?
            grep -qE 'INJECTED|killed by' trace || break
            met=$((met + 1))
            dump >now
            [[ $status =~ ^(0|6|137)$ ]] || fail "$call $n: status $status" "$(cat err)"
            cmp -s now after || { [ $status != 0 ] && cmp -s now before; } ||
                fail "$call $n: status $status, and the store holds:" "$(cat now)"
            [ $status != 6 ] || [ ! -s out ]
            "$@" >/dev/null
            dump | cmp - after
            if grep -qs "${GONE:-nothing at all}" m.db*; then fail "$call $n: traces are left"; fi
        done
    done
    assert_whole
    [ "$met" -gt 3 ]
}

test_kill_at_every_write_of_an_add() {
    "${ADD[@]}" --key city Oslo >/dev/null
    fault_loop signal=KILL 'pwrite64 fdatasync unlink' "${ADD[@]}" --key city Lima
}

test_kill_at_every_write_of_a_new_store() {
    : >m.db
    fault_loop signal=KILL 'pwrite64 fdatasync unlink' "${ADD[@]}" Lima
}

test_kill_at_every_write_of_a_forget() {
    "${ADD[@]}" --key city Valparaiso >/dev/null
    "${ADD[@]}" 'likes tea' >/dev/null
    GONE=Valparaiso fault_loop signal=KILL 'pwrite64 fdatasync unlink' \
        ctx-remember forget --store m.db --user ana --key city
}

test_every_write_fails_once() {
    "${ADD[@]}" Oslo >/dev/null
    fault_loop error=EIO 'pwrite64 fdatasync unlink' "${ADD[@]}" Lima
}

test_every_write_of_a_gc_fails_once() {
    "${ADD[@]}" --ttl 1d --now 2026-01-01 Valparaiso >/dev/null
    "${ADD[@]}" 'likes tea' >/dev/null
    GONE=Valparaiso fault_loop error=ENOSPC 'pwrite64 fdatasync' ctx-remember gc --store m.db
}

test_the_disk_fills_at_every_write_and_stays_full() {
    "${ADD[@]}" Oslo >/dev/null
    seq 9 | jq -c '{text: "fact \(.)", user: "ana", consent: true}' >facts
    PERSIST=+ fault_loop error=ENOSPC pwrite64 ctx-remember import --store m.db facts
}

test_a_full_disk_is_a_clear_error() {
    "${ADD[@]}" Oslo >/dev/null
    seq 2000 | jq -c '{text: "fact \(.)", user: "ana", consent: true}' >facts
    (ulimit -f 100 && expect_error 6 m.db ctx-remember import --store m.db facts)
    assert_eq Oslo "$(dump | jq -r .text)"
    assert_whole
}

test_a_read_only_store() {
    mkdir shelf
    (cd shelf && "${ADD[@]}" Oslo >/dev/null)
    chmod a-w shelf shelf/m.db
    # Root would write regardless.
    local as=()
    [ "$(id -u)" != 0 ] || as=(setpriv --bounding-set=-dac_override --inh-caps=-dac_override)
    assert_eq Oslo "$("${as[@]}" ctx-remember recall --store shelf/m.db --user ana -n | values memory text)"
    expect_error 6 readonly "${as[@]}" "${ADD[@]}" --store shelf/m.db Lima
}

test_the_store_is_private() {
    "${ADD[@]}" Oslo >/dev/null
    assert_eq 600 "$(stat -c %a m.db)"
}

# Rows that grow and move leave copies of themselves behind, which deleting does not reach.
test_no_trace_after_much_churn() {
    for round in 1 2 3; do
        seq 600 | jq -c --arg r $round '{key: "k\(. % 150)", consent: true, session: "s\(. % 150 % 2)",
            user: "u\(. % 3)", text: "\(["walrus", "tern"][. % 2]) \($r) \(.) \("x" * (. * 7 % 300))"}' |
            ctx-remember import --store m.db >/dev/null
    done
    ctx-remember forget --store m.db --all-users --session s0 --no-scrub >out
    assert_json out '.[0] | .memories + .versions == 900 and .scrubbed == false'
    ctx-remember gc --store m.db >out
    assert_json out '.[0].scrubbed'
    assert_lacks m.db walrus
    assert_eq 900 "$(dump | grep -c tern)"
    assert_eq 'm.db out' "$(echo *)"
}

test_forgetting_erases_the_vector_and_the_users_name() {
    # shellcheck source=../mock.sh
    . "$ROOT/tests/mock.sh"
    start_mock mock <<<'{"json": {"data": [{"index": 0, "embedding": [9,-8,7,-6,5,-4,3,-2,1,2,3,4]}]}}'
    id=$("${ADD[@]}" --user zebedee --embed "$MOCK/v1" --embed-model toy Oslo | jq -r .id)
    vector=$(sqlite3 m.db 'SELECT lower(hex(vector)) FROM ctx_facts')
    od -An -v -tx1 m.db | tr -d ' \n' >bytes
    assert_has bytes "${vector:?}"
    ctx-remember forget --store m.db "$id" >/dev/null
    od -An -v -tx1 m.db | tr -d ' \n' >bytes
    assert_lacks bytes "$vector"
    ctx-remember forget --store m.db --all --all-users >/dev/null
    assert_lacks m.db zebedee
}

test_damage_is_an_error() {
    "${ADD[@]}" 'size 38' >/dev/null
    ctx-remember forget --store m.db --user ben --all >/dev/null
    cp m.db good.db
    for change in "UPDATE ctx_facts SET record = replace(record, '38', '39')" \
        'DELETE FROM ctx_facts' 'UPDATE ctx_decks SET cards = substr(cards, 2)' \
        "UPDATE ctx_settings SET name = name || 'x'"; do
        cp good.db m.db
        sqlite3 m.db "$change"
        expect_error 6 damaged ctx-remember recall --store m.db --user ana --task size
    done
    for change in "record = replace(record, 'add', 'merge')" "owner = 'ana'"; do
        cp good.db m.db
        sqlite3 m.db "UPDATE ctx_log SET $change"
        expect_error 6 damaged ctx-remember log --store m.db --user ana
    done
}

as_ana() { ctx-remember "$@" --store m.db --tenant acme --user ana; }
ask_log() { as_ana log; }
ask_recall() { as_ana recall --session s1 --task 'boots office'; }
ask_add() { as_ana add --source user --consent --key city Lima && as_ana list; }
ask_forget() { as_ana forget ana-order && dump; }
QUESTIONS=(dump ask_log ask_recall ask_add ask_forget)

learn_answers() {
    gunzip <"$FIXTURES/formats/memory-1.db.gz" >good.db
    for question in "${QUESTIONS[@]}"; do
        cp good.db m.db
        "$question" >"$question.answer"
    done
    noticed=0
}

# right_or_refused HARM: each question on bad.db gets the answer of good.db, or fails.
right_or_refused() {
    local question status
    for question in "${QUESTIONS[@]}"; do
        cp bad.db m.db
        status=0
        "$question" >out 2>err || status=$?
        [ $status != 6 ] || noticed=$((noticed + 1))
        [ $status = 6 ] || { [ $status = 0 ] && cmp -s out "$question.answer"; } ||
            fail "$1: $question ends with $status:" "$(cat out err)"
    done
}

# flip OFFSET: bad.db is good.db with the lowest bit of that byte changed.
flip() {
    cp good.db bad.db
    printf '%b' "\\x$(printf %02x $(($(od -An -tu1 -j "$1" -N1 good.db) ^ 1)))" |
        dd of=bad.db bs=1 seek="$1" conv=notrunc status=none
}

test_a_cut_off_store_gives_no_wrong_answer() {
    learn_answers
    local size
    size=$(stat -c %s good.db)
    for cut in 1 50 $(seq 4096 6000 "$size") $((size - 40)) $((size - 1)); do
        head -c "$cut" good.db >bad.db
        right_or_refused "cut at $cut"
    done
    [ "$noticed" -ge 40 ]
}

# In each page: the count of its entries, and bytes of the last ones.
test_a_flipped_bit_gives_no_wrong_answer() {
    learn_answers
    for page in $(seq 4096 4096 $(($(stat -c %s good.db) - 1))); do
        for offset in 4 4095 4094 4090 4085 4040; do
            flip $((page + offset))
            right_or_refused "bit at $((page + offset))"
        done
    done
    [ "$noticed" -ge 60 ]
}

test_other_files_and_newer_formats_are_refused_untouched() {
    echo 'some notes' >m.db
    expect_error 6 'not a ctx memory store' "${ADD[@]}" x
    assert_eq 'some notes' "$(cat m.db)"
    rm m.db
    "${ADD[@]}" Oslo >/dev/null
    sqlite3 m.db 'PRAGMA user_version = 99'
    cp m.db before
    expect_error 6 'upgrade ctx' "${ADD[@]}" x
    for verb in gc list; do expect_error 6 'upgrade ctx' ctx-remember $verb --store m.db; done
    expect_error 6 'upgrade ctx' ctx-remember recall --store m.db -n --missing-ok
    cmp m.db before
}

test_a_store_of_format_1_opens_whole() {
    gunzip <"$FIXTURES/formats/memory-1.db.gz" >m.db
    dump | cmp - "$FIXTURES/formats/memory-1.jsonl"
    ctx-remember recall --store m.db --tenant acme --user ana --task 'Where is my office?' -k 1 >out
    assert_eq ana-city "$(values memory id out)"
    assert_eq 'import import add forget' "$(ctx-remember log --store m.db --tenant acme | values log action)"
    assert_eq 0 "$(ctx-remember import --store m.db "$FIXTURES/formats/memory-1.jsonl" | jq .added)"
    "${ADD[@]}" --tenant acme --key city Lima >/dev/null
    assert_eq Lima "$(ctx-remember list --store m.db --tenant acme --key city | jq -r .text)"
}

run_tests
