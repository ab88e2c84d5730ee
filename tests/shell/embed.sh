#!/usr/bin/env bash
# The embedders themselves, through tests/helpers/embed.c.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=../mock.sh
. "$ROOT/tests/mock.sh"

tiny_model() {
    python3 -IS "$ROOT/tests/helpers/tiny_model.py" "$@"
}

texts() {
    jq -nc '{text: $ARGS.positional[]}' --args "$@"
}

# A server whose vector for a text is [its length, 4], in reverse order.
LENGTHS=$(jq -nc '{run: "jq -c \"{data: .input | to_entries | reverse | map({index: .key, embedding: [(.value | length), 4]})}\""}')

test_a_static_model_folds_splits_and_sums() {
    tiny_model model 'refund money' 'parcel' '##s'
    texts 'RÉFUND!' 'money' 'parcels' 'parcelx [UNK] other' '' | embed model >out
    assert_eq '[1,0,0] [1,0,0] [0,0.707107,0.707107] [0,0,0] [0,0,0]' "$(paste -sd' ' out)"
}

# quantise FOLDER TYPE STRUCT_CODE CELL...: two rows of two cells, shared by three pieces.
quantise() {
    python3 -IS - "$@" <<'PYTHON'
import json, struct, sys
folder, dtype, code, *numbers = sys.argv[1:]
header, data = {}, b""
for name, dtype, code, shape, cells in [
    ("embeddings", dtype, code, [2, 2], [int(cell) for cell in numbers]),
    ("mapping", "I64", "q", [3], [0, 1, 0]),
    ("weights", "F64", "d", [3], [0, 1, 0.5]),
]:
    start = len(data)
    data += struct.pack(f"<{len(cells)}{code}", *cells)
    header[name] = {"dtype": dtype, "shape": shape, "data_offsets": [start, len(data)]}
text = json.dumps(header).encode()
with open(f"{folder}/model.safetensors", "wb") as file:
    file.write(struct.pack("<Q", len(text)) + text + data)
PYTHON
}

test_a_quantised_model_with_weights_and_a_mapping() {
    tiny_model model refund parcel
    for type in F16:e F32:f F64:d I8:b; do
        quantise model "${type%:*}" "${type#*:}" -6 0 0 4
        assert_eq '[0,1] [-0.6,0.8]' "$(texts refund 'refund parcel' | embed model | paste -sd' ')"
    done
}

test_a_changed_model_is_noticed() {
    tiny_model model 'refund' 'parcel'
    assert_eq '[1,0]' "$(texts refund | embed model)"
    tiny_model model 'parcel' 'refund'
    assert_eq '[0,1]' "$(texts refund | embed model)"
    texts refund | expect_error 2 'not 0123' embed model 0123
}

test_a_static_model_needs_no_cache() {
    tiny_model model 'refund' 'parcel'
    assert_eq '[0,1]' "$(texts parcel | HOME='' embed model)"
}

test_a_damaged_cache_never_gives_a_wrong_vector() {
    tiny_model model 'refund' 'parcel'
    texts refund parcel | embed model >good
    cached=$(echo "$HOME"/.cache/ctx/model-*)
    cp "$cached" whole
    for offset in 0 20 50 300 $(seq 590 13 "$(stat -c %s whole)"); do
        cp whole "$cached"
        printf X | dd of="$cached" bs=1 seek="$offset" conv=notrunc status=none
        if ! texts refund parcel | embed model >out 2>err; then
            assert_has err 'run again'
            texts refund parcel | embed model >out
        fi
        cmp good out
    done
}

test_a_cut_off_or_foreign_model_is_named() {
    tiny_model model 'refund' 'parcel'
    truncate -s -4 model/model.safetensors
    texts refund | expect_error 2 'model.safetensors: embeddings does not fit' embed model
    tiny_model model 'refund' 'parcel'
    sed -i s/WordPiece/Unigram/ model/tokenizer.json
    texts refund | expect_error 2 'tokenizer.json: it has Unigram' embed model
    texts refund | expect_error 2 'no such folder' embed nowhere
}

test_files_that_do_not_belong_together_are_refused() {
    tiny_model model 'refund money' 'parcel'
    for words in refund 'refund money card'; do
        tiny_model other "$words" parcel
        cp other/tokenizer.json model
        texts refund | expect_error 2 "another model's" embed model
    done
}

test_max_length_is_a_number_or_null() {
    tiny_model model 'refund' 'parcel'
    long="$(printf 'refund %.0s' {1..600}) $(printf 'parcel %.0s' {1..800})"
    assert_eq '[1,0]' "$(texts "$long" | embed model)"
    echo '{"max_length": null}' >model/config.json
    assert_eq '[0.6,0.8]' "$(texts "$long" | embed model)"
    echo '{"max_length": 1}' >model/config.json
    assert_eq '[0,1]' "$(texts 'parcel refund' | embed model)"
    echo '{"max_length": "1"}' >model/config.json
    texts refund | expect_error 2 'config.json: max_length' embed model
}

test_a_folder_as_sentence_transformers_nests_it() {
    tiny_model model/0_StaticEmbedding 'refund' 'parcel'
    assert_eq '[0,1]' "$(texts parcel | embed model)"
}

test_a_server_gets_batches_and_no_blank_text() {
    start_mock <<<"$LENGTHS"
    mapfile -t many < <(yes abc | head -n 200)
    texts ' ' "${many[@]}" "$(printf '%9000s' '' | tr ' ' x)" | embed "$MOCK" small >out
    assert_eq '[0,0] [0.6,0.8] [1,0.0005]' "$(uniq out | paste -sd' ')"
    assert_json mock.log 'map(.json.input | length) == [128, 73]'
    assert_json mock.log 'all(.path == "/v1/embeddings" and .json.model == "small")'
}

test_a_text_too_long_for_the_server_is_cut_alone() {
    long=$(printf '%300s' '' | tr ' ' x)
    start_mock <<<"{\"has\":\"${long:100}\",\"status\":500,\"json\":{\"error\":\"input is too large\"}} $LENGTHS"
    texts abc "$long" | embed "$MOCK/v1/" small >out
    assert_eq '[0.6,0.8]' "$(head -n 1 out)"
    assert_json mock.log 'map(.json.input | map(length)) == [[3, 300], [3], [300], [225], [168]]'
}

test_each_server_s_words_for_a_long_text() {
    long=$(printf '%100s' '' | tr ' ' x)
    for said in '400 maximum input length is 8192' '422 must have less than 512 tokens' '413 no'; do
        start_mock <<<"{\"has\":\"$long\",\"status\":${said%% *},\"body\":\"$said\"} $LENGTHS"
        assert_eq '[0.998581,0.0532576]' "$(texts "$long" | embed "$MOCK" small)"
    done
}

test_a_server_s_limit_on_a_batch_is_learnt() {
    start_mock <<<"{\"has\":\"$(printf 'abc\\",\\"%.0s' {1..40})\",\"status\":400,\"body\":\"bad size\"} $LENGTHS"
    mapfile -t many < <(yes abc | head -n 200)
    texts "${many[@]}" | embed "$MOCK" small >out
    assert_eq '200 [0.6,0.8]' "$(uniq -c out | xargs)"
    assert_json mock.log 'map(.json.input | length) == [128, 64, 32, 32, 32, 32, 32, 32, 8]'
}

test_a_result_with_no_index_is_in_its_place() {
    start_mock <<<'{"json":{"data":[{"embedding":[2,0]},{"index":1,"embedding":[0,2]}]}}'
    assert_eq '[1,0] [0,1]' "$(texts a b | embed "$MOCK" small | paste -sd' ')"
}

test_a_passing_failure_is_retried() {
    start_mock <<<"{\"status\":429,\"times\":2,\"headers\":{\"Retry-After\":0}} $LENGTHS"
    assert_eq '[0.6,0.8]' "$(texts abc | embed "$MOCK" small)"
}

test_a_short_or_uneven_reply_is_an_error() {
    start_mock <<<'{"times":1,"json":{"data":[{"index":0,"embedding":[1]}]}}
        {"times":1,"json":{"data":[{"index":0,"embedding":[1]},{"index":0,"embedding":[1]}]}}
        {"json":{"data":[{"index":0,"embedding":[1]},{"index":1,"embedding":[1,2]}]}}'
    texts a b | expect_error 6 'one result for each' embed "$MOCK" small
    texts a b | expect_error 6 'one result for each' embed "$MOCK" small
    texts a b | expect_error 2 '2 dimensions' embed "$MOCK" small
}

test_only_the_key_meant_for_the_server_goes_there() {
    start_mock <<<"{\"has\":\"deny\",\"status\":401,\"body\":\"bad {{header authorization}}\"} $LENGTHS"
    texts abc | OPENAI_API_KEY=sk-for-openai embed "$MOCK" small
    assert_lacks mock.log sk-for-openai
    texts deny | CTX_EMBED_API_KEY=local-key-1 expect_error 6 401 embed "$MOCK" small
    assert_has mock.log 'Bearer local-key-1'
    assert_lacks err local-key-1
    texts abc | expect_error 2 CTX_EMBED_API_KEY embed "${MOCK/\/\////me:hunter2@}" small
    assert_lacks err hunter2
}

run_tests
