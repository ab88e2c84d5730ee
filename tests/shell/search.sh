#!/usr/bin/env bash
# What every back end of the index must do.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=../search.sh
. "$ROOT/tests/search.sh"

test_a_record_says_where_it_is_from_and_why_it_may_be_seen() {
    mkdir docs
    printf -- '---\nupdated_at: 2026-01-05\nacl: [group:staff]\n---\n# Refunds\n\nA refund takes five days.\n' >docs/refunds.md
    new_index
    ctx-index -o "$INDEX" --tenant acme --authority official docs
    assert_eq docs/refunds.md "$(found 'How long do refunds take?' --tenant acme --group staff "$INDEX")"
    assert_json out 'map(select(.kind == "evidence"))[0] | .title == "Refunds" and .lines == [5, 7]
        and .updated_at == "2026-01-05T00:00:00Z" and .authority == "official" and .tenant == "acme"
        and .access == {decision: "allow", scope: "tenant", acl: "group:staff"} and .score > 0'
}

test_a_question_is_never_query_syntax() {
    index_docs <<END
$(doc zh 退款政策适用于所有订单)
$(doc ticket 'OPS-1042 is closed')
$(doc other-ticket 'OPS-7 has 1042 comments')
$(doc call 'use read_file first')
$(doc prose 'a file that you can read')
$(doc path 'see src/io.c')
$(doc version 'fixed in v1.2.3')
$(doc other-version 'fixed in v1.3.2')
$(doc cpp 'written in C++')
$(doc quote 'the door is \"open')
$(doc gate 'an AND gate')
$(doc cafe 'Le Café')
END
    local pair
    for pair in 退款=zh OPS-1042=ticket read_file=call readFile=call src/io.c=path v1.2.3=version \
        C++=cpp '"open=quote' AND=gate and=gate CAFE=cafe; do
        assert_eq "$pair" "${pair%=*}=$(found "${pair%=*}" -k 1 "$INDEX")"
    done
}

test_no_hit_is_a_whole_stream() {
    doc a 'refunds take five days' | index_docs
    for task in zebra '?!'; do
        assert_no_output found "$task" "$INDEX"
        assert_json out 'map(.kind) == ["begin", "request", "end"] and .[2].searched == null'
    done
}

test_a_weak_match_is_not_crowded_out_by_another_tenant() {
    {
        for n in {1..1000}; do doc "big$n" "refund refund refund $n" '"tenant":"big"'; done
        doc weak 'among many other things we once mentioned a refund' '"tenant":"small"'
    } | index_docs
    assert_eq weak "$(found refund --tenant small -k 1 "$INDEX")"
    assert_no_output found refund "$INDEX"
}

test_access_lists() {
    index_docs 2>err <<END
$(doc open 'refund one')
$(doc ana 'refund two' '"acl":["user:ana"]')
$(doc staff 'refund three' '"acl":["group:staff","user:bo"]')
$(doc malformed 'refund four' '"acl":["user:ana","ana"]')
$(doc nobody 'refund five' '"acl":[]')
END
    assert_eq open "$(found_set refund "$INDEX")"
    assert_eq 'ana open' "$(found_set refund --user ana "$INDEX")"
    assert_eq 'open staff' "$(found_set refund --user cy --group staff "$INDEX")"
    assert_eq open "$(found_set refund --user staff --group ana "$INDEX")"
    assert_no_output dropped
}

test_policy_leaves_a_record_of_what_it_drops() {
    index_docs <<END
$(doc fresh 'refund alpha' '"updated_at":"2026-01-02","authority":"official"')
$(doc old 'refund beta' '"updated_at":"2026-01-01"')
$(doc undated 'refund gamma')
$(doc rumour 'refund delta' '"authority":"unknown","updated_at":"2026-01-30"')
$(doc offer 'refund epsilon' '"expires_at":"2026-02-01","updated_at":"2026-01-30"')
$(doc legal 'refund zeta' '"domain":"legal","updated_at":"2026-01-30"')
$(doc unrelated 'parcels' '"authority":"unknown"')
END
    assert_eq fresh "$(found refund --now 2026-02-01 --max-age 30 --domain billing "$INDEX")"
    assert_eq 'legal:domain offer:expired old:stale rumour:authority undated:stale' "$(dropped)"
    assert_eq 'fresh legal offer old undated' "$(found_set refund -k 9 --now 2026-01-31 "$INDEX")"
    assert_eq fresh "$(found refund --min-authority official "$INDEX")"
}

test_a_newer_revision_hides_the_older() {
    index_docs <<END
$(doc v1 'refund in ten days')
$(doc v2 'money back in five days' '"supersedes":"v1"')
$(doc law 'refund by law' '"authority":"official"')
$(doc note 'a note' '"supersedes":"law"')
$(doc jan 'refund rates of january' '"revision_of":"rates","updated_at":"2026-01-01"')
$(doc feb 'refund rates of february' '"revision_of":"rates","updated_at":"2026-02-01"')
$(doc mar 'refund rates of march' '"revision_of":"rates","updated_at":"2026-03-01","acl":["user:bo"]')
END
    assert_eq 'feb law' "$(found_set refund "$INDEX")"
    assert_eq 'jan:superseded v1:superseded' "$(dropped)"
    assert_eq 'law mar' "$(found_set refund --user bo "$INDEX")"
    doc apr 'refund rates of april' '"supersedes":"feb"' >later.jsonl
    assert_eq 'apr law' "$(found_set refund "$INDEX" later.jsonl)"
}

test_hidden_documents_change_no_byte() {
    local seed task alone mixed
    for seed in 1 2 3; do
        random_docs $seed 150 d '' '' '"tenant":"acme"' '"acl":["user:ana"]' '"authority":"unknown"' \
            '"updated_at":"2026-01-20"' '"supersedes":"d@"' '"expires_at":"2026-01-01"' >visible
        random_docs "$seed" 300 h '"tenant":"globex"' '"acl":["user:bo"]' '"acl":[]' \
            '"tenant":"globex","supersedes":"d@","authority":"official"' \
            '"tenant":"acme","acl":["group:staff"],"authority":"unknown"' >hidden
        index_docs <visible
        alone=$INDEX
        paste -d '\n' hidden visible | index_docs 2>/dev/null
        mixed=$INDEX
        for task in 'refund' 'late parcel refund days' 'bale fork gimp --max-age=30'; do
            for INDEX in "$alone" "$mixed"; do
                # shellcheck disable=SC2046 # an option, or nothing
                ctx-retrieve --task "${task% --*}" $(grep -o -- '--.*' <<<"$task") --tenant acme \
                    --user ana --now 2026-02-01 -k 7 --explain --why h3 --why d3 "$INDEX" >"${INDEX##*/}.out"
            done
            cmp "${alone##*/}.out" "${mixed##*/}.out"
            assert_json "${alone##*/}.out" 'any(.kind == "evidence") and any(.kind == "dropped")'
        done
    done
}

test_old_text_is_never_served() {
    mkdir docs
    echo 'alpha text' >docs/a.md
    echo 'beta text' >docs/b.md
    echo 'gamma text' >docs/c.md
    new_index
    ctx-index -o "$INDEX" docs
    touch -r docs/a.md when
    echo 'omega text' >docs/a.md
    touch -r when docs/a.md
    mv docs/b.md docs/d.md
    rm docs/c.md
    ctx-index -o "$INDEX" docs
    assert_eq docs/d.md "$(found 'alpha beta gamma' "$INDEX")"
    assert_eq docs/a.md "$(found omega "$INDEX")"
    rm docs/*
    ctx-index -o "$INDEX" docs
    assert_no_output found text "$INDEX"
}

test_updates_give_what_a_fresh_build_does() {
    local round updated
    mkdir docs
    random_docs 0 900 d '' '' '"acl":["user:bo"]' '"authority":"unknown"' '"supersedes":"d@"' >all
    split -l 60 -d all part
    for round in {0..5}; do cp "part0$round" "docs/$round.jsonl"; done
    new_index
    updated=$INDEX
    RANDOM=7
    for round in {06..14}; do
        cp "part$round" "docs/$((RANDOM % 12)).jsonl"
        rm -f "docs/$((RANDOM % 24)).jsonl"
        ctx-index -o "$updated" docs
        ctx-retrieve --task 'late parcel refund' -k 12 --explain "$updated" >got
        new_index
        ctx-index -o "$INDEX" docs
        ctx-retrieve --task 'late parcel refund' -k 12 --explain "$INDEX" | cmp - got
    done
    assert_json got 'map(select(.kind == "evidence")) | length == 12'
}

test_a_call_replaces_only_the_sources_of_its_tenant() {
    for name in a b c; do doc $name "refund $name$name" >$name.jsonl; done
    new_index
    ctx-index -o "$INDEX" --tenant acme a.jsonl
    ctx-index -o "$INDEX" --tenant globex b.jsonl
    assert_eq a "$(found refund --tenant acme "$INDEX")"
    ctx-index -o "$INDEX" --tenant acme c.jsonl
    assert_eq c "$(found refund --tenant acme "$INDEX")"
    ctx-index -o "$INDEX" --tenant acme --add a.jsonl
    assert_eq 'a c' "$(found_set refund --tenant acme "$INDEX")"
    assert_eq b "$(found refund --tenant globex "$INDEX")"
    ctx-index -o "$INDEX" --tenant acme --rebuild a.jsonl
    assert_no_output found refund --tenant globex "$INDEX"
}

test_several_sources_rank_as_one() {
    random_docs 1 14 a >a.jsonl
    random_docs 2 3 b >b.jsonl
    index_docs <a.jsonl
    ctx-retrieve --task 'refund parcel tax' -k 9 --no-variety "$INDEX" b=b.jsonl >apart
    cat a.jsonl b.jsonl | index_docs
    ctx-retrieve --task 'refund parcel tax' -k 9 --no-variety "$INDEX" >together
    assert_eq "$(values evidence ' | [.doc, .score]' together)" "$(values evidence ' | [.doc, .score]' apart)"
    assert_has apart '"doc":"b'
}

test_why_a_document_did_or_did_not_come_back() {
    {
        doc best 'refund refund'
        for n in {1..60}; do doc "fair$n" "refund case $n"; done
        doc weak 'one refund among very many other words that go on and on forever'
        doc other parcels
        doc rumour parcels '"authority":"unknown"'
        doc secret refund '"tenant":"globex"'
    } | index_docs
    found refund -k 1 --explain --why={best,weak,other,rumour,secret,none} "$INDEX" >/dev/null
    assert_eq 'returned rank no_match authority unknown unknown' "$(values explain reason out)"
    assert_json out 'map(select(.kind == "evidence"))[0] | .explain.terms[0].term == "refund"
        and .explain.terms[0].count == 2
        and ((.explain.bm25 + .explain.feedback) * 10000 | round) == (.score * 10000 | round)'
}

test_copies_do_not_use_up_the_places() {
    {
        for n in {1..900}; do doc "copy$n" 'refund refund'; done
        doc different 'a refund is mentioned here among other things'
    } | index_docs
    [[ $(found refund "$INDEX") == copy*[0-9]' different' ]] || fail "$(cat out)"
    assert_json out 'length < 60'
}

test_the_index_records_its_language() {
    doc es 'Las devoluciones tardan cinco días' | index_docs --language spanish
    assert_eq es "$(found devolución "$INDEX")"
    expect_error 2 'indexed as spanish' ctx-retrieve --task x --language french "$INDEX"
}

run_tests
