#!/usr/bin/env bash
# ctx-check, on packs from the real programs.
# shellcheck disable=SC2016 # single quotes hold code fences and commands
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

# pack [LINE...]: the file "pack", for a policy with those further lines.
pack() {
    printf '%s\n' 'role: You are a support agent.' "$@" >policy.yaml
    {
        ctx-instr policy.yaml --task 'Refund order 4411, ticket OPS-1042?' --tenant acme --user ana \
            --meta case_id=C-77 --meta status=open --now 2026-02-01
        cat <<'END'
{"kind":"evidence","id":"a1","doc":"refunds.md","text":"Refunds take five days.","updated_at":"2026-01-10"}
{"kind":"evidence","id":"b 2,[x]","doc":"shipping.md","text":"Parcels take a week.","updated_at":"2024-01-10"}
{"kind":"dropped","stage":"ctx-retrieve","id":"old","reason":"superseded"}
{"kind":"memory","id":"m1","text":"Ana prefers email.","tenant":"acme","user":"ana"}
{"kind":"tool","name":"orders.refund","parameters":{"type":"object","properties":{"order_id":{"type":"string"},"amount":{"type":"number","maximum":200}},"required":["order_id"]}}
END
        jq -nc '("word " * 3000) as $long | {kind: "evidence", id: "big", text: $long},
            {kind: "tool", name: "unpacked", description: $long}'
    } | ctx-pack --model gpt-4o --budget 1000 >pack
}

# fails CHECKS ANSWER [OPTION...]: exactly those checks fail; "" for none.
fails() {
    printf '%s' "$2" >answer
    expect $((${#1} > 0)) ctx-check --response answer "${@:3}" <pack
    assert_eq "$1: $2" "$(values verdict 'failures[].check' out): $2"
    assert_json out ".[-1].kind == \"end\" and .[-2].ok == ${1:+false and .[-2].ok != }true"
}

# calls NAME ARGUMENTS
calls() {
    jq -nc --arg name "$1" --arg arguments "$2" '{kind: "response", finish: "tool_calls", tool_calls: [{id: "c1", $name, $arguments}]}'
}

test_ordinary_good_answers_pass() {
    pack
    local answer
    for answer in 'Five days.' 'I do not know.' 'Refunds take five days [chunk:a1].' \
        'Order #4411 (ORD-4411, ticket ops-1042) is refunded in 5 days, by 2026-02-06.' \
        'Use SHA-256, UTF-16, ISO-8601 or COVID-19 rules; in that case 1500 EUR, or order 2000 units.' \
        'Each chunk: a piece. See items[0] and [the guide](https://example.com/12345).' \
        '{"case_id": "C-77", "status": "closed", "items": [{"id": 1}], "citations": ["a1", "refunds.md"]}' \
        'Use `data[chunk:end]` here.' '退款需要五天。【chunk:a1】'; do
        fails '' "$answer"
    done
}

test_citations_are_found_as_models_write_them() {
    pack
    local b=b%202,%5Bx%5D answer
    assert_has pack "[chunk:$b "
    for answer in "[chunk:a1][chunk:$b]" "[chunk:a1, chunk:$b]" "[Chunk: a1] (chunk:$b)" "[chunk:a1; $b]" \
        "[^chunk:a1][^chunk:$b]" \
        "[chunk:a1 source=refunds.md updated=2026-01-10] [chunk:$b, chunk:a1]"; do
        fails '' "It is so $answer."
        assert_eq 'refunds.md shipping.md' "$(values verdict 'citations[].doc' out)"
    done
    for answer in '[chunk:a1, zz]' '[chunk:a1,chunk:zz]' '[chunk:zz' '[see chunk:zz]' '[chunk:a1 and [chunk:zz]' 'days[chunk:zz]' \
        '[chunk:A1]' '[chunk:zz] [chunk:zz]' \
        '{"citations": ["a1", "zz"]}' '{"a": "\u005bchunk:zz]"}'; do
        fails hallucinated_citation "$answer"
    done
}

test_hallucinated_stale_and_wrong_are_told_apart() {
    pack
    fails hallucinated_citation 'So [chunk:big].'
    assert_has err 'left out: budget'
    fails 'hallucinated_citation stale_citation wrong_citation' 'So [chunk:m1] [chunk:old] [chunk:ZZ-123].'
    assert_eq 'wrong stale hallucinated' "$(values verdict 'citations[].status' out)"
    fails stale_citation 'So [chunk:a1] [chunk:b%202,%5Bx%5D].' --max-age 365
    fails 'wrong_citation coverage' 'It is so [chunk:a1].' --expect shipping.md
    fails '' 'It is so [chunk:a1].' --expect refunds.md
    fails '' 'So [chunk:zz].' --skip hallucinated_citation
}

test_coverage() {
    pack
    local answer=$'# Refunds\nThey take 5.5 days, e.g. by card. [chunk:a1] Parcels are slow.\nAnything else?\n```\nrun this\n```'
    fails '' "$answer" --min-coverage 0.5
    assert_eq 0.5 "$(values verdict coverage out)"
    fails coverage "$answer" --min-coverage 0.6
    fails coverage 'Five days.' --require-citation
    fails '' 'I do not know.' --require-citation --min-coverage 1
}

test_the_output_schema() {
    pack 'output_schema: {type: object, required: [days], properties: {days: {type: integer}}}'
    fails '' $'```json\n{"days": 5}\n```'
    assert_eq 5 "$(values verdict answer.days out)"
    fails schema '{"days": "five"}'
    assert_has err /days
    fails schema 'Five days.'
    fails schema '{"days": 5} Hope that helps!'
    fails '' "$(calls orders.refund '{"order_id": "4411"}')"
    sed -i '/"kind":"pack"/!d' pack
    fails schema '{}'
}

test_the_rules_verify() {
    pack 'rules:' "- {id: cards, text: No cards., verify: {not_matches: '\d{13,19}'}}" \
        '- {id: sign, text: Sign it., verify: {ends_with: Acme}}'
    fails '' 'Done. Acme'
    fails 'verify verify' 'Card 4111111111111111'
    assert_has err "rule 'cards'"
    assert_lacks err 4111111111111111
    fails 'verify verify' '{"card": "411111\u00311111\u00311111"}'
    fails '' "$(calls orders.refund '{"order_id": "4411"}')"
    fails verify "$(calls orders.refund '{"order_id": "4411"}' | jq '.text = "4111111111111111"')"
}

test_metadata() {
    pack
    fails metadata '{"case_id": "4411"}'
    fails metadata '{"status": "closed"}' --echo status
    fails metadata 'About C-771.' --echo case_id
    fails '' 'About C-77.' --echo case_id
    expect_error 2 'no --meta nope' ctx-check --response answer --echo nope pack
}

test_made_up_ids() {
    pack
    local answer
    for answer in 'See OPS-1043.' 'Your order number is 4412.' 'Order #44110 is sent.' 'RMA-2026-0093 it is.' \
        'It is 123e4567-e89b-12d3-a456-426614174000.' '{"order_id": 4412}' \
        "$(calls orders.refund '{"order_id": "9981"}')"; do
        fails invented_id "$answer"
    done
    fails '' 'Use v77x.'
    fails invented_id 'Use v77x.' --id-pattern 'v\d+x'
    expect_error 2 --id-pattern ctx-check --response answer --id-pattern '(' pack
}

test_endings() {
    pack
    fails truncated '{"kind":"response","text":"Five","finish":"length"}'
    fails refusal '{"kind":"response","finish":"refusal"}'
    fails empty $' \n'
    fails other_pack '{"kind":"response","text":"Five","pack":"abc"}'
    fails truncated '{"choices":[{"message":{"content":"Five"},"finish_reason":"length"}]}'
}

test_tool_calls() {
    pack
    fails '' "$(calls orders.refund '{"order_id": "4411", "amount": 200}')"
    fails '' "$(calls "$(values pack 'body.tools[0].function.name' pack)" '{"order_id": "4411"}')"
    fails unknown_tool "$(calls drop_tables '{}')"
    fails unknown_tool "$(calls unpacked '{}')"
    local arguments
    for arguments in '{"order_id": "4411", "amount": 201}' '' '{"order_id": ' '[]' '{"order_id": "4411", "order_id": "1"}'; do
        fails tool_arguments "$(calls orders.refund "$arguments")"
    done
}

test_an_assistants_message_is_not_taken_for_a_json_answer() {
    pack
    fails '' '{"role":"assistant","content":"Five days \\[chunk:a1\\].","tool_calls":null}'
    fails hallucinated_citation '{"role":"assistant","content":[{"type":"text","text":"Soon [chunk:z]."}]}'
    fails unknown_tool '{"role":"assistant","content":[{"type":"tool_use","id":"1","name":"erase","input":{}}]}'
    fails unknown_tool '{"role":"assistant","tool_calls":[{"id":"1","function":{"name":"erase","arguments":"{}"}}]}'
    fails unknown_tool '{"message":{"role":"assistant","tool_calls":[{"function":{"name":"erase","arguments":{}}}]},"done":true}'
    fails truncated '{"message":{"role":"assistant","content":"Five"},"done":true,"done_reason":"length"}'
}

test_authorize_gets_the_call_as_data_and_fails_closed() {
    pack
    local call
    call=$(calls orders.refund '{"order_id": "$(touch spliced)"}')
    fails '' "$call" --authorize 'cat >seen; echo "$CTX_TOOL $CTX_TENANT $CTX_USER" >environment'
    assert_json seen '.[0] | .name == "orders.refund" and .user == "ana" and .arguments.order_id == "$(touch spliced)"'
    assert_eq 'orders.refund acme ana' "$(cat environment)"
    [ ! -e spliced ]
    fails unauthorized "$call" --authorize 'echo "needs a manager" >&2; exit 3'
    assert_has err 'needs a manager'
    fails unauthorized "$call" --authorize ./missing
    fails unauthorized "$call" --authorize 'kill $$'
    fails unauthorized "$call" --authorize 'sleep 60' --timeout 0.1
    fails unknown_tool "$(calls other '{}')" --authorize 'touch asked'
    [ ! -e asked ]
    fails unauthorized "$(calls other '{}')" --authorize false --skip unknown_tool
    expect 2 ctx-check --response answer --authorize '' pack
}

test_text_is_printed_only_if_it_passes() {
    pack
    printf '\xef\xbb\xbfFive days\r\n[chunk:a1]' >answer
    assert_eq $'Five days\n[chunk:a1]' "$(ctx-check --response - --format text pack <answer)"
    echo 'So [chunk:zz].' >answer
    expect_error 1 hallucinated_citation ctx-check --response answer --format text pack
    [ ! -s out ]
}

test_the_response_in_the_stream_is_the_one_after_the_last_pack() {
    pack
    echo '{"kind":"response","text":"So [chunk:zz]."}' | cat pack - >called
    expect 1 ctx-check <called
    tail -n +2 out | head -n -2 | cmp - called
    expect 1 ctx-check --response called pack
    grep '"kind":"pack"' pack | cat called - >again
    expect_error 2 'no response' ctx-check again
    expect_error 2 'not in an array' ctx-check --response <(jq -s . called) pack
    expect_error 2 'no pack' ctx-check <(tail -n 1 called)
    expect_error 2 'is not other_pack' ctx-check --skip typo called
}

test_a_flood_of_failures_is_capped() {
    pack
    seq -f 'So [chunk:x%g].' 20000 >answer
    expect 1 ctx-check --response answer pack
    assert_json out '.[-2] | (.failures | length) == 50 and (.citations | length) == 20000'
}

run_tests
