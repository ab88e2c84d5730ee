#!/usr/bin/env bash
# The converted models behave as the originals do, so that a failure elsewhere is ours.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=servers.sh
. "$ROOT/tests/model/servers.sh"

post() {
    curl -sS --noproxy '*' --fail-with-body -H 'Content-Type: application/json' -d "$2" "$MODEL_URL/$1" >out
}

test_the_chat_model_knows_a_capital() {
    start_model chat
    post chat/completions '{"temperature": 0, "max_tokens": 12,
        "messages": [{"role": "user", "content": "What is the capital of France?"}]}'
    assert_has out Paris
}

# The sentences and their cosines, 0.6660 and 0.1046, are from the Sentence Transformers manual.
test_embeddings_have_the_published_similarities() {
    start_model embed
    post embeddings '{"input": ["The weather is lovely today.", "It'\''s so sunny outside!",
        "He drove to the stadium."]}'
    assert_json out 'def dot(a; b): [a, b] | transpose | map(.[0] * .[1]) | add;
        .[0].data | map(.embedding) |
        (dot(.[0]; .[1]) - 0.6660 | fabs) < 0.005 and (dot(.[0]; .[2]) - 0.1046 | fabs) < 0.005'
}

test_the_reranker_prefers_the_answer() {
    start_model rerank
    post rerank '{"query": "How many people live in Berlin?", "documents": [
        "Berlin is well known for its museums.", "Bananas are yellow.",
        "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square kilometers."]}'
    assert_json out '.[0].results | sort_by(-.relevance_score) | map(.index) == [2, 0, 1]'
}

run_tests
