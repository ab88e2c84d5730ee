#!/usr/bin/env bash
# The embedded index as a file: looking at it, damage, kills and many users at once.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=../search.sh
. "$ROOT/tests/search.sh"

small_index() {
    mkdir docs
    echo 'A refund takes five days.' >docs/refunds.md
    echo 'Parcels ship on Monday.' >docs/shipping.md
    ctx-index -o kb docs
}

ask() {
    ctx-retrieve --task 'late parcel refund' -k 5 "$1"
}

test_show_and_report() {
    small_index
    printf '\0' >docs/blob.bin
    echo more >>docs/shipping.md
    expect 1 ctx-index -v --strict -o kb docs
    assert_has err 'docs/blob.bin: skipped'
    assert_has err '2 chunks; files: 1 added, 1 changed, 0 removed, 1 unchanged'
    expect_error 0 'docs/blob.bin: skipped' ctx-index -o kb docs
    ctx-index --show --verify kb >out
    assert_json out '.[0] == {kind: "index", files: 3, chunks: 2, skipped: 1, language: "english"}'
    assert_eq docs/blob.bin "$(values skipped doc out)"
}

test_a_prebuilt_index_is_a_snapshot_that_can_be_checked() {
    small_index
    touch docs/refunds.md
    ctx-index --check kb
    cp -r docs elsewhere
    echo changed >docs/refunds.md
    mv docs/shipping.md docs/post.md
    assert_eq docs/refunds.md "$(found 'five days' kb)"
    expect_error 1 'out of date' ctx-index --check kb
    assert_eq 'added changed removed' "$(values change change out)"
    expect_error 6 'sources have changed' ctx-retrieve --task x --check-sources kb
    assert_lacks out refunds
    ctx-index --check kb docs=elsewhere
}

test_other_settings_read_the_files_again() {
    mkdir docs
    seq -f 'Refunds case %g.' 50 >docs/a.md
    ctx-index -o kb docs
    for options in '--chunk-tokens 16' '--language none' '--authority unknown' '--dates mtime'; do
        read -ra words <<<"$options"
        ctx-index -o kb "${words[@]}" docs
        [ "${words[0]}" = --language ] || words+=(--language "$(ctx-index --show kb | values index language)")
        ctx-index -o fresh --rebuild "${words[@]}" docs
        cmp <(ctx-retrieve --task Refunds kb) <(ctx-retrieve --task Refunds fresh)
    done
}

test_it_may_lie_within_its_source() {
    small_index
    ctx-index -o docs/kb docs
    expect 0 ctx-index --strict -o docs/kb docs
    ctx-index --check docs/kb
    assert_eq 'kb refunds.md shipping.md' "$(cd docs && echo *)"
}

test_make_rebuilds_it_when_a_file_comes() {
    small_index
    rm kb
    printf 'kb:\n\tctx-index -o $@ --depfile kb.d docs\n-include kb.d\n' >Makefile
    make -s
    touch -d '1 hour ago' docs docs/* kb
    echo voucher >docs/new.md
    make -s
    assert_eq docs/new.md "$(found voucher kb)"
}

test_many_updates_leave_few_segments_and_no_old_text() {
    mkdir docs
    for n in {10..39}; do
        echo "refund case $n" >"docs/$n.md"
        ctx-index -o kb docs
    done
    rm docs/17.md
    ctx-index -o kb docs
    ctx-index --verify kb
    assert_lacks kb 'refund case 17'
    (($(sqlite3 kb 'SELECT count(DISTINCT key >> 40) FROM blob') <= 6))
    cmp <(ctx-retrieve --task refund -k 40 kb) <(ctx-retrieve --task refund -k 40 docs)
}

test_more_chunks_than_a_segment_holds() {
    seq 70000 | sed 's/.*/{"id":"&","text":"item n&"}/' >d.jsonl
    ctx-index -o kb -j 3 d.jsonl
    assert_eq '1 65536 70000' "$(found_set 'n1 n65536 n70000' kb)"
    doc 5 again >>d.jsonl
    expect_error 2 "d.jsonl:70001: '5' is repeated" ctx-index -o kb -j 3 d.jsonl
    ctx-index --verify kb
}

test_what_is_not_ours_or_is_newer_is_left_untouched() {
    small_index
    sqlite3 kb 'PRAGMA user_version=99'
    sqlite3 other.db 'CREATE TABLE t(x)'
    echo 'my notes' >notes
    cksum kb other.db notes >before
    for flag in --add --rebuild; do
        expect_error 6 'upgrade ctx' ctx-index $flag -o kb docs
        expect_error 6 'not a ctx index' ctx-index $flag -o other.db docs
        expect_error 6 'not a ctx index' ctx-index $flag -o notes docs
    done
    for flag in --show --verify --check; do expect_error 6 'upgrade ctx' ctx-index $flag kb; done
    expect_error 6 'upgrade ctx' ask kb
    expect_error 6 'not a ctx index' ask other.db
    cksum kb other.db notes | cmp - before
}

test_a_damaged_header_is_not_taken_for_a_document() {
    small_index
    head -c 40 kb >short
    expect 6 ask short
    printf XX | dd of=kb conv=notrunc status=none
    expect 6 ask kb
}

test_a_failed_first_build_leaves_nothing() {
    echo '{"id":' >bad.jsonl
    expect_error 2 'bad.jsonl:1' ctx-index -o kb bad.jsonl
    expect_error 2 'missing' ctx-index -o kb missing
    assert_eq 'bad.jsonl err out' "$(echo *)"
}

test_damage_is_an_error_or_harmless() {
    random_docs 1 300 d >d.jsonl
    ctx-index -o good.db d.jsonl
    ask good.db >wanted
    local size status errors=0
    size=$(stat -c %s good.db)
    RANDOM=3
    for round in {1..60}; do
        cp good.db bad.db
        if ((round % 10)); then
            dd if=d.jsonl of=bad.db bs=1 count=3 seek=$((round % 2 ? RANDOM * 32771 % size : RANDOM % (size / 8192) * 8192 + RANDOM % 24)) conv=notrunc status=none
        else
            truncate -s $((round == 10 ? 0 : RANDOM * 32771 % (size - 8192))) bad.db
        fi
        status=0
        ask bad.db >got 2>err || status=$?
        if [ $status = 0 ]; then
            cmp got wanted
        else
            assert_eq 6 $status
            expect 6 ctx-index --verify bad.db
            errors=$((errors + 1))
        fi
    done
    ((errors > 10))
    cp good.db bad.db
    sqlite3 bad.db 'DELETE FROM blob WHERE key >> 32 & 255 = 5 AND first = 0'
    expect_error 6 damaged ctx-index --verify bad.db
    ctx-index --rebuild -o bad.db d.jsonl
    ask bad.db | cmp - wanted
}

test_an_index_cut_off_anywhere_is_an_error() {
    small_index
    local size
    size=$(stat -c %s kb)
    for length in 1 2 15 16 71 100 $(seq 4096 4096 $((size - 1))) $((size - 1)); do
        head -c "$length" kb >short
        expect 6 ask short
        expect 6 ctx-index --verify short
        expect 6 ctx-index -o short docs
        cmp short <(head -c "$length" kb)
    done
    ctx-index --rebuild -o short docs
    cmp <(ask short) <(ask kb)
    : >empty.db
    expect 6 ask empty.db
}

# each_fault FAULT CHECK COMMAND...: strikes the command's first write, then its second, and so on,
# each time in a fresh copy of the folder `before`, and runs CHECK with the command's status. A FAULT
# that ends in + strikes every later write too.
each_fault() {
    local fault=${1%+} check=$2 call n status
    for call in pwrite64 ftruncate fsync fdatasync unlink rename; do
        for ((n = 1; ; n++)); do
            rm -rf now && cp -a before now
            status=0
            (strace -o calls -e "trace=$call" -e "inject=$call:$fault:when=$n${1#"$fault"}" "${@:3}" >out || exit) 2>err || status=$?
            grep -qE 'INJECTED|SIGKILL' calls || break
            [[ $status =~ ^(0|6|137)$ ]] || fail "status $status at $call $n" "$(cat err)"
            "$check" $status
        done
        [ $call != pwrite64 ] || ((n > 3))
    done
}

is_old_or_new() {
    if [ -e before/kb ] || [ -e now/kb ] || [ "$1" = 0 ]; then
        ask now/kb >got
        cmp -s got new || { [ "$1" != 0 ] && cmp got old; }
        ctx-index --verify now/kb
    fi
    ctx-index -o now/kb docs
    ask now/kb | cmp - new
    assert_eq kb "$(ls now)"
}

is_never_old() {
    [ "$1" != 0 ] || cmp out new
    "${cached[@]}" | cmp - new
}

# fault_loop FAULT: on a first build, an update, a rebuild and the update of a private index.
fault_loop() {
    sanitized && return
    mkdir docs before
    local round=0 cached=(ctx-retrieve --task 'late parcel refund' -k 5 -j 1 --cache-dir now/cache docs)
    for flag in --add --add --rebuild; do
        random_docs $((++round)) 40 d >docs/d.jsonl
        ask docs >new
        each_fault "$1" is_old_or_new ctx-index -j 1 $flag -o now/kb docs
        cp now/kb before
        mv new old
    done
    "${cached[@]}" | cmp - old
    cp -a now/cache before
    random_docs 4 40 d >docs/d.jsonl
    ask docs >new
    each_fault "$1" is_never_old "${cached[@]}"
}

test_a_kill_leaves_the_old_or_the_new() {
    fault_loop signal=KILL
}

test_a_failed_write_leaves_the_old_or_the_new() {
    fault_loop error=EIO
}

test_a_full_disk_leaves_the_old_or_the_new() {
    fault_loop error=ENOSPC+
}

test_more_tenants_than_a_segment_has_labels() {
    seq 70000 | sed 's/.*/{"id":"&","text":"refund","tenant":"t&"}/' >d.jsonl
    ctx-index -o kb d.jsonl
    for n in 1 65535 65536 70000; do assert_eq $n "$(found refund --tenant t$n kb)"; done
}

test_readers_and_writers_at_once() {
    for n in {1..8}; do doc "d$n" "refund $n" >"$n.jsonl"; done
    seq 8 | xargs -P 8 -I{} ctx-index -o kb --add {}.jsonl
    assert_eq 'd1 d2 d3 d4 d5 d6 d7 d8' "$(found_set refund -k 9 kb)"
    for n in {1..8}; do doc "d$n" "refund voucher $n" >"$n.jsonl"; done
    for n in {1..8}; do
        echo "ctx-index -o kb --add $n.jsonl"
        printf 'ctx-retrieve --task refund -k 9 kb | grep -c evidence | grep -qx 8\n%.0s' {1..5}
    done | xargs -P 48 -d '\n' -n 1 sh -c
    chmod a-w kb .
    assert_eq 8 "$(ctx-retrieve --task voucher -k 9 kb | grep -c evidence)"
}

test_the_first_format_opens_whole() {
    gzip -dc "$FIXTURES/formats/index-1.db.gz" >kb
    ctx-index --verify kb
    assert_eq docs/refunds.md "$(found 'How long do refunds take?' --tenant acme --rank words -k 1 kb)"
    assert_has out '"reason":"superseded"'
    python3 -IS "$ROOT/tests/helpers/tiny_model.py" model 'refund refunds money' 'parcel shipping'
    assert_eq docs/refunds.md "$(found money --tenant acme --embed model --rank vectors -k 1 kb)"
}

run_tests
