#!/usr/bin/env bash
# ctx-model get, against a hub on loopback.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"
unset "${!HF_@}" "${!HUGGING@}"

start_hub() {
    python3 -IS "$ROOT/tests/helpers/tiny_bert.py" write hub/acme/tiny
    background python3 -IS "$ROOT/tests/helpers/mock_hub.py" hub log port
    wait_for test -s port
    HF_ENDPOINT=http://127.0.0.1:$(<port)
    export HF_ENDPOINT
}

get_whole() {
    ctx-model get "$@" acme/tiny >folder
    diff -r hub/acme/tiny "$(<folder)"
}

ranges() {
    jq -rs 'map(select(.cdn).range | tostring) | join(" ")' log
}

test_a_model_goes_into_the_standard_cache_and_is_then_taken_from_it() {
    start_hub
    get_whole
    local repository=$HOME/.cache/huggingface/hub/models--acme--tiny
    assert_eq "$(realpath "$repository/snapshots/$(<"$repository/refs/main")")" "$(<folder)"
    assert_eq "../../blobs/$(git hash-object hub/acme/tiny/config.json)" "$(readlink "$(<folder)/config.json")"
    echo '{"text":"cat"}' | embed "$(<folder)" >vector
    assert_json vector '.[0] | length == 36'
    : >log
    get_whole
    HF_HUB_OFFLINE=1 get_whole
    assert_no_output cat log
}

test_the_variables_say_where_the_cache_is() {
    start_hub
    [[ $(XDG_CACHE_HOME=$PWD/x ctx-model get acme/tiny) == "$PWD"/x/huggingface/hub/models--* ]]
    [[ $(XDG_CACHE_HOME=$PWD/x HF_HOME=h ctx-model get acme/tiny) == "$PWD"/h/hub/models--* ]]
    [[ $(HF_HOME=h HF_HUB_CACHE=c ctx-model get acme/tiny) == "$PWD"/c/models--* ]]
    HF_HUB_OFFLINE=1 expect_error 6 HF_HUB_OFFLINE ctx-model get acme/tiny
}

test_a_broken_download_goes_on_in_the_same_run_or_the_next() {
    start_hub
    echo 40000 >hub/cut
    HF_HOME=first get_whole
    assert_eq 'null bytes=40000- bytes=80000-' "$(ranges)"
    mv hub/cut hub/stop
    expect_error 6 410 ctx-model get acme/tiny
    cp -a "$HOME/.cache/huggingface" second
    rm hub/stop log
    get_whole
    assert_eq bytes=40000- "$(ranges)"
    touch hub/no-ranges
    HF_HOME=second get_whole
}

test_wrong_bytes_are_never_kept() {
    start_hub
    touch hub/corrupt
    expect_error 6 'model.safetensors: what came does not have the hash' ctx-model get acme/tiny
    assert_no_output find "$HOME" -size +50k
    rm hub/corrupt
    get_whole
    get_whole
    printf x | dd of="$(<folder)/model.safetensors" bs=1 seek=50000 conv=notrunc status=none
    get_whole
}

test_a_newer_commit_comes_only_when_asked_for() {
    start_hub
    local old
    old=$(ctx-model get acme/tiny)
    echo 'A tiny model.' >hub/acme/tiny/README.md
    assert_eq "$old" "$(ctx-model get acme/tiny)"
    get_whole --update
    assert_eq null "$(ranges)"
    assert_eq "$old" "$(ctx-model get --revision "${old##*/}" acme/tiny)"
}

test_a_lost_file_comes_from_the_commit_that_is_in_use() {
    start_hub
    get_whole
    rm "$(<folder)/tokenizer.json" log
    get_whole
    assert_json log "all(.path | contains(\"/resolve/$(basename "$(<folder)")/\"))"
}

test_a_reply_cannot_choose_where_files_go() {
    start_hub
    for header in X-Repo-Commit ETag X-Linked-Etag; do
        jq -n --arg name $header '{($name): ("../../../" + "a" * 31)}' >hub/headers
        HF_HOME=$PWD/a/b expect_error 6 'commit, hash or size' ctx-model get acme/tiny
        [ ! -e a ]
    done
    echo "{\"Location\": \"file://$PWD/hub/acme/tiny/model.safetensors\"}" >hub/headers
    expect_error 2 'must start with http' ctx-model get acme/tiny
}

test_first_uses_at_once_agree() {
    start_hub
    echo 40000 >hub/cut
    local jobs=()
    for run in 1 2 3; do
        (set -e && folder=$(ctx-model get acme/tiny) && echo '{"text":"cat"}' | embed "$folder" >$run) &
        jobs+=($!)
    done
    for job in "${jobs[@]}"; do wait "$job"; done
    assert_json 1 '.[0] | length == 36'
    cmp 1 2
    cmp 1 3
    assert_eq 'null bytes=40000- bytes=80000-' "$(ranges)"
}

test_a_token_goes_to_the_hub_alone() {
    start_hub
    cp -r hub/acme hub/private
    expect_error 6 HF_TOKEN ctx-model get private/tiny
    HF_HOME=a HF_TOKEN=sesame expect 0 ctx-model get private/tiny
    mkdir b
    echo sesame >b/token
    HF_HOME=b expect 0 ctx-model get private/tiny
    assert_json log 'map(select(.cdn).token) == [null, null]'
    : >log
    HF_HOME=c HF_TOKEN=$'sesame\nRange: bytes=0-' expect 2 ctx-model get private/tiny
    if grep -q sesame err log; then fail 'the token was shown or sent'; fi
}

test_a_model_that_cannot_run_is_refused_before_its_weights_come() {
    start_hub
    cp -r hub/acme/tiny hub/acme/other
    jq '.model_type = "mpnet"' hub/acme/tiny/config.json >hub/acme/other/config.json
    for _ in first again; do
        expect_error 2 'config.json: ctx runs bert and xlm-roberta models, not mpnet' ctx-model get acme/other
    done
    assert_json log 'map(select(.method == "GET").path | sub(".*/"; "")) == ["config.json"]'
    echo '[{"type": "models.Dense"}]' >hub/acme/tiny/modules.json
    expect_error 2 'modules.json: ctx cannot run its Dense' ctx-model get acme/tiny
    assert_json log 'all(.cdn | not)'
    python3 -IS "$ROOT/tests/helpers/tiny_model.py" hub/acme/static cat dog
    expect 0 ctx-model get acme/static
}

test_bad_names() {
    start_hub
    for name in ../x a/../b a/b/c /a a/ 'a b' https://example.com/a/b; do
        expect_error 2 "not a model's name" ctx-model get "$name"
    done
    expect_error 2 'not the name of a branch' ctx-model get --revision ../x acme/tiny
    expect_error 2 'check the name' ctx-model get acme/absent
    rm hub/acme/tiny/model.safetensors
    expect_error 2 'no model.safetensors' ctx-model get acme/tiny
}

run_tests
