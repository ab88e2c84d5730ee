#!/usr/bin/env bash
# Search by meaning, against a real embeddings server and a real reranker.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=documents.sh
. "$ROOT/tests/model/documents.sh"
# shellcheck source=servers.sh
. "$ROOT/tests/model/servers.sh"

best() {
    ctx-retrieve -k 1 --task 'Can I get my money back?' "$@" | values evidence doc
}

test_evidence_tools_and_memory_are_found_by_meaning() {
    start_model embed
    embed=(--embed "$MODEL_URL" --embed-model embed)
    write_documents
    ctx-index -o index "${embed[@]}" docs
    assert_eq docs/lamp.md "$(best --rank words index)"
    assert_eq docs/refunds.md "$(best --rank vectors index)"
    assert_eq docs/refunds.md "$(best --query 'I want to be reimbursed' index)"

    echo '[{"name":"issue_refund"},{"name":"track_parcel"},{"name":"get_weather"}]' >tools.json
    ctx-retrieve --task 'I want my money back' --tools tools.json --max-tools 1 "${embed[@]}" >out
    assert_eq issue_refund "$(values tool name out)"

    for fact in 'Ana is allergic to dairy.' 'Ana drives a blue van.' 'Ana lives in Lima.'; do
        ctx-remember add --store m.db --user ana --source user --consent "${embed[@]}" "$fact"
    done
    ctx-remember recall --store m.db --user ana -k 1 --task 'Does it contain cheese?' >out
    assert_eq 'Ana is allergic to dairy.' "$(values memory text out)"
}

test_a_chunk_longer_than_the_model_s_window_is_embedded() {
    start_model embed
    write_documents
    seq -f 'Cow %g grazes in the meadow.' 300 >docs/long.txt
    ctx-index -o index --chunk-tokens 4000 --embed "$MODEL_URL" --embed-model embed docs
    assert_eq docs/long.txt "$(best --query 'farm animals' index)"
}

test_a_reranker_reorders_the_best() {
    start_model rerank
    write_documents
    echo 'You get your money again once the item has come back to us.' >docs/returns.md
    echo 'Money back, money back: the name of a song that you can get.' >docs/song.md
    assert_eq docs/song.md "$(best docs)"
    ctx-retrieve --task 'When do I get my money back for an item?' --rerank "$MODEL_URL" docs >out
    assert_json out 'map(select(.kind == "evidence")) | .[0].doc == "docs/returns.md"
        and .[-1].doc == "docs/lamp.md" and .[-1].score < 0'
}

test_a_task_longer_than_the_reranker_s_window() {
    start_model rerank
    write_documents
    task="How many days do refunds take? $(seq -f 'It is order %g.' 200)"
    assert_eq docs/refunds.md "$(best --query "$task" --rerank "$MODEL_URL" docs)"
}

run_tests
