#!/usr/bin/env bash
# Evidence on OpenSearch: the behaviour that every index shares, and what is the server's own.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=../search.sh
. "$ROOT/tests/search.sh"
# shellcheck source=../examples.sh
. "$ROOT/tests/examples.sh"
# shellcheck source=../mock.sh
. "$ROOT/tests/mock.sh"
# shellcheck source=opensearch_server.sh
. "$ROOT/tests/servers/opensearch_server.sh"

NODE=$(mktemp -d)

# api METHOD PATH [BODY]
api() { curl -sS --fail-with-body -X "$1" -H 'Content-Type: application/json' ${3:+-d "$3"} "$SERVER/$2"; }

indexes() { api GET "_cat/indices/$1?h=index" | sort; }
generations() { indexes "${INDEX##*/}-ctx-*" | wc -l; }

# start_gateway [OPTION...]: sets GATEWAY to its host and port, and VIA to INDEX by way of it.
start_gateway() {
    rm -f gateway.port
    background python3 -IS "$ROOT/tests/servers/gateway.py" "$SERVER" gateway.port "$@"
    wait_for test -s gateway.port
    GATEWAY=127.0.0.1:$(<gateway.port)
    VIA=opensearch+http://$GATEWAY/${INDEX##*/}
}

model_and_documents() {
    python3 -IS "$ROOT/tests/helpers/tiny_model.py" model 'refund tax money' 'order card' 'parcel late' days
    {
        doc refunds 'tax'
        doc meaningless 'zebra'
        doc rumour 'refund' '"authority":"unknown"'
        for n in {1..99}; do doc "near$n" "money $n" '"tenant":"globex"'; done
        for n in {1..99}; do doc "far$n" "order of parcel $n"; done
    } >docs.jsonl
    new_index
}

# assert_hybrid INDEX: it holds those documents, and ranks them as a file would.
assert_hybrid() {
    assert_eq refunds "$(found money -k 1 "$1")"
    assert_no_output found money --rank words "$1"
    assert_eq meaningless "$(found zebra -k 1 "$1")"
    ctx-retrieve --task 'money and tax' -k 1 --explain "$1" >got
    ctx-retrieve --task 'money and tax' -k 1 --explain --embed model --no-cache docs.jsonl | cmp - got
    assert_has got '"cosine"'
}

test_hybrid_search() {
    model_and_documents
    ctx-index -o "$INDEX" --embed model docs.jsonl
    assert_hybrid "$INDEX"
}

test_hybrid_search_by_knn() {
    model_and_documents
    start_gateway --knn
    ctx-index -o "$VIA" --embed model docs.jsonl
    assert_hybrid "$VIA"
    assert_json knn.log 'length > 0 and all(.filter | tostring | contains("tenant"))'
}

test_a_model_is_added_kept_and_moved_but_not_swapped() {
    model_and_documents
    python3 -IS "$ROOT/tests/helpers/tiny_model.py" other money 'tax card'
    doc b parcel >b.jsonl
    ctx-index -o "$INDEX" docs.jsonl b.jsonl
    expect_error 2 'holds other sources' ctx-index -o "$INDEX" --add --embed model b.jsonl
    ctx-index -o "$INDEX" --embed model b.jsonl
    ctx-index -o "$INDEX" docs.jsonl
    expect_error 2 'its vectors are from' ctx-index -o "$INDEX" --embed other docs.jsonl
    mv model moved
    ctx-index -o "$INDEX" --embed moved docs.jsonl
    assert_eq refunds "$(found money -k 1 "$INDEX")"
    assert_eq 1 "$(generations)"
}

test_transformers_in_folders_rank_as_they_do_on_a_file() {
    python3 -IS "$ROOT/tests/helpers/tiny_bert.py" write model
    python3 -IS "$ROOT/tests/helpers/tiny_bert.py" write other seed=2
    python3 -IS "$ROOT/tests/helpers/tiny_bert.py" write judge pooling=classify
    {
        doc cat 'the red cat sleeps'
        doc bird 'a blue bird runs'
        doc dog 'the green dog runs'
        doc hidden 'a red bird' '"tenant":"globex"'
    } >docs.jsonl
    new_index
    ctx-index -o "$INDEX" --embed model docs.jsonl
    assert_eq bird "$(found 'a blue bird runs' -k 1 --rank vectors "$INDEX")"
    doc long "$(printf 'red dog %.0s' {1..40}) bird" >>docs.jsonl
    ctx-index -o "$INDEX" docs.jsonl
    for options in '' '--rerank ./judge' '--trim --abstain 0'; do
        read -ra search <<<"ctx-retrieve --explain $options --task"
        "${search[@]}" 'red bird' "$INDEX" >got
        "${search[@]}" 'red bird' --embed model --no-cache docs.jsonl | diff - got
        assert_has got '"cosine"'
    done
    expect_error 2 'its vectors are from' ctx-index -o "$INDEX" --embed other docs.jsonl
}

test_an_embedding_server_that_only_the_cluster_names_gets_no_document() {
    start_mock <<<'{"run": "jq -c \"{data: .input | map({embedding: [1, 0]})}\""}'
    doc a refund | HOME=$PWD/maker index_docs --embed "$MOCK" --embed-model small
    doc diary 'private notes' >diary.jsonl
    assert_eq a "$(found money "$INDEX")"
    expect_error 2 'never named' ctx-index -o "$INDEX" diary.jsonl
    assert_lacks mock.log private
    ctx-index -o "$INDEX" --embed "$MOCK" --embed-model small diary.jsonl
    assert_eq diary "$(found money "$INDEX")"
}

test_the_shipped_cases_pass_with_a_url_for_their_folder() {
    cp -R "$FIXTURES"/{support,agent} .
    new_index
    ctx-index -o "$INDEX" support/docs
    sed -i "s|sources: \[docs\]|sources: ['$INDEX']|" support/cases.yaml
    assert_has support/cases.yaml "$INDEX"
    ctx-eval support/cases.yaml
}

test_shards_change_no_byte() {
    random_docs 1 600 d '' '' '"tenant":"globex"' '"authority":"unknown"' >docs.jsonl
    CTX_OPENSEARCH_SHARDS=3 index_docs <docs.jsonl
    assert_eq 3 "$(api GET "${INDEX##*/}/_count" | jq ._shards.total)"
    ctx-retrieve --task 'late parcel refund' -k 9 --explain "$INDEX" >got
    index_docs <docs.jsonl
    ctx-retrieve --task 'late parcel refund' -k 9 --explain "$INDEX" | cmp - got
    assert_counts_as_in docs.jsonl
}

test_a_long_question_keeps_its_rare_words() {
    {
        for n in {1..40}; do doc "all$n" "$(seq -f 'w%g' -s ' ' $((n % 4 * 150 + 1)) $((n % 4 * 150 + 150))) $n"; done
        doc rare zebra
    } | index_docs
    assert_has <(found "$(seq -f 'w%g' 600) zebra $(seq -f 'x%g' 900)" -k 99 --no-variety "$INDEX") rare
}

test_revisions_past_one_page() {
    seq 2500 | jq -c '{id: "v\(.)", text: "refund rule \(.)", supersedes: "v\(. - 1)"}' | index_docs
    assert_eq v2500 "$(found refund "$INDEX")"
}

test_an_update_sends_only_what_changed() {
    mkdir docs
    random_docs 1 3000 d >docs/many.jsonl
    echo one >docs/a.md
    echo two >docs/b.md
    new_index
    expect_error 0 '3002 chunks; files: 3 added, 0 changed' ctx-index -v -o "$INDEX" docs
    expect_error 0 '0 added, 0 changed, 0 removed, 3 unchanged' ctx-index -v -o "$INDEX" docs
    sed -i '1500s/"text": "/&zebra /' docs/many.jsonl
    mv docs/b.md docs/c.md
    expect_error 0 '3002 chunks; files: 1 added, 1 changed, 1 removed, 1 unchanged' ctx-index -v -o "$INDEX" docs
    assert_eq d1499 "$(found zebra "$INDEX")"
    api GET "${INDEX##*/}/_stats/indexing" >stats
    assert_json stats '.[0]._all.primaries.indexing.index_total < 3500'
}

test_an_update_shows_when_it_is_whole() {
    doc old refund | index_docs
    start_gateway --before _delete_by_query "ctx-retrieve --task refund '$INDEX' >during"
    doc new refund >new.jsonl
    ctx-index -o "$VIA" new.jsonl
    assert_eq old "$(values evidence doc during)"
    assert_eq new "$(found refund "$INDEX")"
}

test_a_rebuild_is_all_or_nothing() {
    doc old refund | index_docs
    random_docs 1 9000 new >new.jsonl
    echo '{"id": "cut' >bad.jsonl
    expect_error 2 bad.jsonl:1 ctx-index -o "$INDEX" --rebuild new.jsonl bad.jsonl
    assert_eq 1 "$(generations)"
    start_gateway --before _aliases "ctx-retrieve --task refund '$INDEX' >during"
    ctx-index -o "$VIA" --rebuild new.jsonl
    assert_eq old "$(values evidence doc during)"
    [[ $(found refund -k 1 "$INDEX") == new* ]] || fail "$(cat out)"
    assert_eq 1 "$(generations)"
}

test_searches_go_on_through_rebuilds() {
    local writer
    for name in a b; do
        { doc "${name}1" 'refund soon' && doc "${name}2" 'refund later'; } >$name.jsonl
    done
    index_docs <a.jsonl
    (for name in b a b a b a; do ctx-index -o "$INDEX" --rebuild $name.jsonl; done) &
    writer=$!
    until
        found_set refund "$INDEX" >>seen
        is_gone $writer
    do :; done
    wait $writer
    assert_no_output sed '/^a1 a2$/d; /^b1 b2$/d' seen
}

test_first_writers_start_together() {
    local n writers=()
    new_index
    for n in {1..6}; do
        doc "d$n" refund >"$n.jsonl"
        ctx-index -o "$INDEX" --tenant "t$n" "$n.jsonl" &
        writers+=($!)
    done
    for n in "${writers[@]}"; do wait "$n"; done
    for n in {1..6}; do assert_eq "d$n" "$(found refund --tenant "t$n" "$INDEX")"; done
    assert_eq 1 "$(generations)"
}

test_a_writer_that_a_rebuild_overtakes_says_so() {
    local step
    doc loser refund >loser.jsonl
    doc winner refund >winner.jsonl
    for step in '_bulk --add' '_bulk --rebuild' '_aliases --rebuild'; do
        doc old refund | index_docs
        start_gateway --before "${step% *}" "ctx-index -o '$INDEX' --rebuild winner.jsonl"
        expect_error 7 'run the command again' ctx-index -o "$VIA" "${step#* }" loser.jsonl
        assert_eq winner "$(found refund "$INDEX")"
        assert_eq 1 "$(generations)"
    done
}

test_a_failed_first_build_leaves_nothing() {
    new_index
    doc a refund >a.jsonl
    expect_error 2 missing ctx-index -o "$INDEX" a.jsonl missing
    expect_error 2 'unknown language' ctx-index -o "$INDEX" --language klingon a.jsonl
    expect_error 2 'no such index' ctx-retrieve --task refund "$INDEX"
    assert_eq 0 "$(generations)"
}

test_anothers_index_or_a_newer_one_is_left_alone() {
    doc a refund >a.jsonl
    new_index
    api PUT "${INDEX##*/}" >/dev/null
    expect_error 2 'left alone' ctx-index -o "$INDEX" --rebuild a.jsonl
    index_docs <a.jsonl
    api PUT "${INDEX##*/}/_mapping" '{"_meta":{"ctx":{"format":99}}}' >/dev/null
    expect_error 6 'newer ctx' ctx-index -o "$INDEX" --rebuild a.jsonl
    expect_error 6 'newer ctx' ctx-retrieve --task refund "$INDEX"
}

test_one_refused_chunk_fails_the_update() {
    doc old refund | index_docs
    { doc new refund && doc "$(printf 'x%.0s' {1..40000})" parcel; } >new.jsonl
    expect_error 6 'was not stored' ctx-index -o "$INDEX" new.jsonl
    assert_eq old "$(found refund "$INDEX")"
}

# A full disk has the server answer 429.
test_a_busy_server_is_waited_for() {
    local setting='{"index.blocks.read_only_allow_delete":true}'
    doc old refund | index_docs
    api PUT "${INDEX##*/}/_settings" "$setting" >/dev/null
    start_gateway --before _bulk "echo >>tries; [ \$(wc -l <tries) != 5 ] || curl -fsS -o /dev/null -X PUT \
        -H 'Content-Type: application/json' -d '${setting/true/null}' '$SERVER/${INDEX##*/}/_settings'"
    doc new refund >new.jsonl
    ctx-index -o "$VIA" new.jsonl
    assert_eq 5 "$(wc -l <tries)"
    assert_eq new "$(found refund "$INDEX")"
}

test_the_server_sends_nothing_that_is_hidden_and_would_not_be_believed() {
    {
        doc ours refund
        doc theirs 'refund s3cret' '"tenant":"globex"'
        doc private 'refund s3cret too' '"acl":["user:bo"]'
        doc rumour 'refund soon' '"authority":"unknown"'
        doc expired 'refund later' '"expires_at":"2001-01-01"'
    } | index_docs
    start_gateway --edit-answer 'if tostring | contains("s3cret") then {} else . end'
    assert_eq ours "$(found refund "$VIA")"
    start_gateway --edit-search '.query = {match_all: {}}'
    assert_eq ours "$(found refund "$VIA")"
    assert_eq 'expired:expired rumour:authority' "$(dropped)"
}

test_a_search_that_is_not_whole_is_an_error() {
    local fault
    doc a refund | index_docs
    for fault in '.timed_out = true' '._shards.failed = 1' '._shards.total += 1'; do
        start_gateway --edit-answer "if .hits.hits[0] then $fault else . end"
        expect_error 7 'did not answer' ctx-retrieve --task refund "$VIA"
        assert_no_output values evidence doc out
    done
    start_gateway --before _search 'until [ ! -e gateway.port ]; do sleep 0.1; done'
    CTX_OPENSEARCH_TIMEOUT=0.2 expect 7 ctx-retrieve --task refund "$VIA"
    rm gateway.port
}

test_no_credentials_in_any_message() {
    doc a refund | index_docs
    start_gateway
    local place=ana:s3cret@$GATEWAY name=${INDEX##*/} url
    for url in {opensearch,OpenSearch+http,http,opensearch+ftp}"://$place/$name" \
        "opensearch+http://$place"{,/Capital,/a-ctx,/\*,/a\,b} \
        "opensearch+http://$GATEWAY/$name?password=s3cret"; do
        expect 2 ctx-retrieve --task refund "$url"
        assert_lacks <(cat out err) s3cret
        expect 2 ctx-index -o "$url" docs-*.jsonl
        assert_lacks err s3cret
    done
    start_gateway --authorization "Basic $(printf ana:s3cret | base64)"
    url=opensearch+http://ana:s3cret@$GATEWAY/$name
    for option in --rank=vectors --language=german --check-sources; do
        expect 2 ctx-retrieve --task refund "$option" "$url"
        assert_lacks <(cat out err) s3cret
    done
    expect 2 ctx-index -o kb.db "$url"
    assert_lacks err s3cret
}

test_the_manuals_examples() {
    new_index
    KB=$INDEX run_examples "$ROOT/man/ctx-servers.7" opensearch
}

test_tls() {
    doc a refund | index_docs
    certificate server
    certificate other
    start_gateway --tls server.pem
    VIA=${VIA/http/https}
    expect_error 6 certificate ctx-retrieve --task refund "$VIA"
    CTX_OPENSEARCH_CA=other.crt expect_error 6 certificate ctx-retrieve --task refund "$VIA"
    CTX_OPENSEARCH_CA=server.crt expect_error 6 localhost ctx-retrieve --task refund "${VIA/127.0.0.1/localhost}"
    assert_eq a "$(CTX_OPENSEARCH_CA=server.crt found refund "$VIA")"
    assert_eq a "$(CTX_OPENSEARCH_INSECURE=1 found refund "$VIA")"
}

test_a_client_certificate() {
    doc a refund | index_docs
    certificate server
    certificate client
    start_gateway --tls server.pem --client-ca client.crt
    export CTX_OPENSEARCH_CA=server.crt
    [[ $(found refund "${VIA/http/https}") == status\ [67]* ]] || fail "$(cat out)"
    assert_eq a "$(CTX_OPENSEARCH_CERT=client.crt CTX_OPENSEARCH_KEY=client.key found refund "${VIA/http/https}")"
}

test_a_password_from_the_url_or_the_environment() {
    local password='s3cret/@:#=%' url
    new_index
    doc a refund >a.jsonl
    start_gateway --prefix /search --authorization "Basic $(printf %s "ana:$password" | base64)"
    url=$GATEWAY/search/${INDEX##*/}
    ctx-index -o "opensearch+http://ana:$(jq -rn --arg p "$password" '$p | @uri')@$url" --depfile index.d a.jsonl
    ctx-retrieve --task refund --explain --depfile stream.d "kb=opensearch+http://ana:$password@$url" b=a.jsonl >stream
    for file in index.d stream.d stream; do assert_lacks $file s3cret; done
    export CTX_OPENSEARCH_PASSWORD=$password
    assert_eq a "$(found refund "opensearch+http://ana@$url")"
    assert_eq a "$(CTX_OPENSEARCH_USER=ana found refund "opensearch+http://$url")"
    CTX_OPENSEARCH_USER=bo expect_error 6 'HTTP 401' ctx-retrieve --task refund "opensearch+http://$url"
    assert_lacks out "$(printf %s "bo:$password" | base64)"
}

test_a_token_or_an_api_key() {
    local way
    doc a refund | index_docs
    for way in 'Bearer CTX_OPENSEARCH_TOKEN' 'ApiKey CTX_OPENSEARCH_API_KEY'; do
        start_gateway --authorization "${way% *} right"
        expect 0 env "${way#* }=right" ctx-retrieve --task refund "$VIA"
        assert_eq a "$(values evidence doc out)"
        expect_error 6 'HTTP 401' env "${way#* }=s3cret" ctx-retrieve --task refund "$VIA"
        assert_lacks out s3cret
    done
}

# Those that new_index names.
scratch_indexes() { indexes 'index-*' | grep -xE 'index-[0-9]+-[0-9]+(-ctx-[0-9a-f]+)?'; }

finish() {
    if [ -e "$NODE/before" ]; then
        for name in $(comm -13 "$NODE/before" <(scratch_indexes)); do api DELETE "$name" >/dev/null; done
    fi
    kill_node "$NODE"
    rm -rf "$NODE"
}

trap finish EXIT
SERVER=${CTX_TEST_OPENSEARCH-}
SERVER=${SERVER%/}
if [ -n "$SERVER" ]; then
    api GET '' >/dev/null || exit
    scratch_indexes >"$NODE/before"
else
    create_node "$NODE"
    launch_node "$NODE"
    await_node "$NODE"
    SERVER=$(node_url "$NODE")
fi
export CTX_TEST_INDEX_URL=opensearch+$SERVER

bash "$ROOT/tests/shell/search.sh" || exit
bash "$ROOT/tests/shell/edits.sh" || exit
run_tests
