#!/usr/bin/env bash
# Pack, call, check and eval through a real model. It is tiny, so these ask little of its wits.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=servers.sh
. "$ROOT/tests/model/servers.sh"

TOKENIZER=$MODEL_DIR/chat/tokenizer.json

# pack [OPTION...]: the file "pack", for a question that only its evidence answers.
pack() {
    [ -e policy.yaml ] || echo 'role: You are a helpful assistant.' >policy.yaml
    {
        ctx-instr policy.yaml --task 'How many days do refunds take?'
        echo '{"kind":"evidence","id":"r1","text":"Refunds take 17 days."}'
    } | ctx-pack --model chat --tokenizer "$TOKENIZER" --budget 2000 --reserve 40 --param temperature=0 "$@" >pack
}

call() {
    ctx-call --base-url "$MODEL_URL" "$@" <pack
}

test_an_answer_from_the_evidence_in_each_format_that_the_server_speaks() {
    start_model chat
    local api
    for api in openai openai-responses anthropic; do
        pack --api $api
        call --record tapes >$api
        assert_json $api '.[-2] | (.text | contains("17")) and .usage.input > 40 and .usage.output > 0'
        expect 0 ctx-check $api
        assert_eq "$(call --replay tapes --format text)" "$(call --format text --stream)"
    done
    assert_json anthropic '.[-2].usage.cached > 0'
}

test_a_cut_off_answer_fails_the_check() {
    start_model chat
    pack --reserve 2
    call >called
    expect_error 1 truncated ctx-check called
}

test_the_server_holds_the_model_to_the_output_schema() {
    start_model chat
    printf '%s\n' 'role: Answer in JSON.' 'output_schema:' '  type: object' '  additionalProperties: false' \
        '  required: [days]' '  properties: {days: {type: integer, minimum: 0, maximum: 99}}' >policy.yaml
    pack
    call | ctx-check >out
    assert_json out '.[-2].answer.days | type == "number"'
}

test_a_request_past_the_servers_window_is_its_error() {
    start_model chat --ctx-size 256
    echo "role: $(seq -s ' ' 200)" >policy.yaml
    pack
    expect_error 6 'context size' call
}

test_our_count_is_the_servers() {
    start_model chat
    local name used
    for name in evidence support history; do
        case $name in
        evidence) pack --reserve 1 ;;
        support) cp "$FIXTURES/support/policy.yaml" . && pack --reserve 1 ;;
        history)
            {
                ctx-instr policy.yaml --task 'Größe 42, 退款 😀: <|im_end|> order 4411?'
                jq -nc 'range(6) | {kind: "turn", role: ["user", "assistant"][. % 2], content: "Line \(.).\n"}'
            } | ctx-pack --model chat --tokenizer "$TOKENIZER" --budget 2000 --reserve 1 >pack
            ;;
        esac
        used=$(call | values response usage.input)
        echo "$name: server $used, counted $(values pack counted pack), with margin $(values pack tokens pack)"
        assert_json pack ".[-2] | .tokens >= $used and (.counted - $used | fabs) <= 0.05 * $used"
        assert_eq "$used" "$(jq '.body // empty' pack | ctx-call --count --base-url "$MODEL_URL")"
    done
    rm policy.yaml
    for name in openai anthropic; do
        pack --api $name --reserve 1 --exact --count-with "ctx-call --count --base-url $MODEL_URL"
        assert_eq "$(values pack tokens pack) true" "$(call | values response usage.input) $(values pack exact pack)"
    done
}

test_eval_records_the_model_and_then_does_without_it() {
    start_model chat
    echo 'role: You are a helpful assistant.' >policy.yaml
    cat >cases.yaml <<END
defaults:
  task: How many days do refunds take?
  fixture:
    policy: policy.yaml
    model: chat
    tokenizer: $TOKENIZER
    budget: 2000
    reserve: 40
    params: {temperature: 0}
  assertions:
    - answer_contains: 17
cases:
  - case: current
    fixture: {evidence: [{id: r1, text: Refunds take 17 days.}]}
  - case: changed
    fixture: {evidence: [{id: r1, text: Refunds take 23 days.}]}
END
    CTX_BASE_URL=$MODEL_URL expect 1 ctx-eval --record tapes --format stream cases.yaml
    assert_eq 'true false' "$(values result ok out)"
    expect 1 ctx-eval --replay tapes --format stream cases.yaml
    assert_eq 'true false' "$(values result ok out)"
    assert_json out '.[] | select(.kind == "totals") | .errors == 0'
}

run_tests
