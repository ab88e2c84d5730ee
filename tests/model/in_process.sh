#!/usr/bin/env bash
# Real models, fetched by ctx-model and run in process.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=documents.sh
. "$ROOT/tests/model/documents.sh"

get() {
    HF_HUB_CACHE=${HF_HUB_CACHE:-$MODEL_DIR/hub} ctx-model get --quiet "$1"
}

best() {
    ctx-retrieve -k 1 --task "$@" | values evidence doc
}

test_each_embedder_finds_an_answer_in_other_words() {
    write_documents
    for name in sentence-transformers/all-MiniLM-L6-v2 intfloat/e5-small-v2; do
        ctx-index -o kb --rebuild --embed "$(get $name)" docs
        assert_eq docs/lamp.md "$(best 'Can I get my money back?' --rank words kb)"
        assert_eq docs/refunds.md "$(best 'Can I get my money back?' --rank vectors kb)"
    done
}

test_an_answer_in_other_words_is_not_abstained_from() {
    local options=(--tenant acme --abstain --embed "$(get sentence-transformers/all-MiniLM-L6-v2)" "$FIXTURES/support/docs")
    assert_eq docs/warranty.md "$(best 'My tent ripped after a month' "${options[@]}")"
    assert_no_output best 'What are your opening hours?' "${options[@]}"
}

test_the_multilingual_embedder_crosses_languages() {
    write_documents
    ctx-index -o kb --embed "$(get sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2)" docs
    assert_eq docs/refunds.md "$(best 'Wann bekomme ich meine Rückerstattung?' kb)"
    assert_eq docs/shipping.md "$(best '包裹什么时候离开仓库？' kb)"
}

# The pairs and their logits are those of the model's card.
test_the_cross_encoder_gives_its_published_logits() {
    jq -nc '{query: "How many people live in Berlin?", text: $ARGS.positional[]}' --args \
        'Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square kilometers.' \
        'Berlin is well known for its museums.' |
        transformer logits "$(get cross-encoder/ms-marco-MiniLM-L6-v2)" >scores
    assert_json scores '(.[0] - 8.607 | fabs) < 0.2 and (.[1] + 4.320 | fabs) < 0.2'
}

run_tests
