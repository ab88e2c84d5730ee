# shellcheck shell=bash
# Embedding and reranking.

# Texts about money point one way, and all others another.
start_embedder() {
    jq -n '{run: ("jq -c " + ("{data: (.input | to_entries | map({index: .key, embedding:
        (if .value | test(\"refund|money\") then [1, 0, 0] else [0, 1, 0] end)}))}" | @sh))}' >replies
    start_mock <replies
}

test_meaning() {
    fresh
    start_embedder
    tell 'wants a refund' >/dev/null
    expect 2 remember recall --user ana --task x --rank vectors
    assert_eq 'wants a refund' "$(recalled money -k 1 --embed "$MOCK/v1" --embed-model toy)"
    tell --embed "$MOCK/v1" --embed-model toy 'has a bad back' >/dev/null
    fillers 20 | load
    : >mock.log
    assert_eq 'wants a refund' "$(recalled 'money back' -k 1 --rank vectors)"
    assert_json mock.log 'map(.json.input) == [["money back"]]'
    assert_eq 'has a bad back' "$(recalled 'money back' --rank words)"
    assert_eq 'has a bad back|wants a refund' "$(recalled 'money back' | tr '|' '\n' | sort | paste -sd'|')"
    expect_error 2 "'toy'" tell --embed "$MOCK/v1" --embed-model other x
    expect_error 2 "'toy'" remember recall --task x --embed-model other
}

test_abstaining_with_a_model_is_not_fooled_by_a_shared_word() {
    fresh
    start_embedder
    tell --embed "$MOCK/v1" --embed-model toy 'wants a refund' >/dev/null
    tell 'has a sore back' >/dev/null
    assert_eq 'wants a refund' "$(recalled 'money back' --abstain)"
}

test_a_server_that_another_named_gets_only_queries() {
    fresh
    start_embedder
    tell --embed "$MOCK/v1" --embed-model toy 'wants a refund' >/dev/null
    mkdir stranger
    : >mock.log
    assert_eq 'wants a refund' "$(HOME=$PWD/stranger recalled money --rank vectors)"
    HOME=$PWD/stranger expect 2 tell 'has a bad back'
    assert_json mock.log 'map(.json.input) == [["money"]]'
}

test_a_failing_embedder_fails_unless_words_will_do() {
    fresh
    start_embedder
    tell --embed "$MOCK/v1" --embed-model toy 'wants a refund' >/dev/null
    start_mock broken <<<'{"status": 400, "json": {"error": {"message": "no such model"}}}'
    expect 6 tell --embed "$MOCK/v1" 'lost'
    expect 6 remember recall --user ana --task refund --embed "$MOCK/v1"
    expect 0 remember recall --user ana --task refund --embed "$MOCK/v1" --fallback-words
    assert_eq 'words wants a refund' "$(values end fallback out) $(texts <out)"
    expect 0 tell --embed "$MOCK/v1" --fallback-words 'more money'
    assert_eq 'more money|wants a refund' "$(recalled refund --rank vectors | tr '|' '\n' | sort | paste -sd'|')"
}

test_rerank() {
    fresh
    tell 'green tea' >/dev/null
    tell 'black coffee' >/dev/null
    start_mock <<<'{"json": {"results": [{"index": 0, "relevance_score": -3},
        {"index": 1, "relevance_score": 5}]}}'
    assert_eq 'black coffee' "$(recalled tea -k 1 --rerank "$MOCK/v1")"
    expect_error 2 URL remember recall --user ana --task tea --rerank ./script
    expect_error 2 --rerank remember recall --user ana --task tea --rerank-model toy
}
