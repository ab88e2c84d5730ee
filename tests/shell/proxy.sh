#!/usr/bin/env bash
# ctx-proxy, between curl and a scripted upstream.
# shellcheck disable=SC2016 # the stages' commands expand their own variables
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=../mock.sh
. "$ROOT/tests/mock.sh"
# shellcheck source=../proxy.sh
. "$ROOT/tests/proxy.sh"

REPLIES=$ROOT/tests/fuzz/inputs/reply
DOCS=$FIXTURES/support/docs
KEY=sk-test-0123456789
CHAT=/v1/chat/completions
TASK='How long do refunds take?'
declare -A PATHS=([openai]=$CHAT [openai-responses]=/v1/responses [anthropic]=/v1/messages
    [gemini]=/v1beta/models/gemini-2.5-flash:generateContent)

# body API [TASK]
body() {
    jq -nc --arg api "$1" --arg task "${2:-$TASK}" '[{role: "user", content: $task}] as $turns | {
        openai: {model: "gpt-5.4-mini", messages: $turns, some_new_field: 1},
        "openai-responses": {model: "gpt-5.4-mini", input: $turns},
        anthropic: {model: "claude-haiku-4-5", max_tokens: 99, messages: $turns},
        gemini: {contents: [{role: "user", parts: [{text: $task}]}]}}[$api]'
}

# A long loop of tool calls, which a small budget must compact.
long_body() {
    jq -nc '{model: "gpt-5.4-mini", messages: ([{role: "user", content: "Fix the build."}] + [range(12) as $n |
        {role: "assistant", content: null, tool_calls: [{id: "c\($n)", type: "function",
            function: {name: "run", arguments: "{}"}}]},
        {role: "tool", tool_call_id: "c\($n)", content: ("all is well so far\n" * 80)}])}'
}

# get STATUS PATH [CURL_OPTION...]: the reply goes into the files "reply" and "head".
get() {
    assert_eq "$1" "$(curl -s --path-as-is -m 30 -o reply -D head -w '%{http_code}' "${@:3}" "$PROXY$2")"
}

# post STATUS PATH [CURL_OPTION...] <BODY
post() {
    get "$@" -H 'Content-Type: application/json' --data-binary @-
}

# serves SUFFIX [FIELDS]: a script in which each API gives its sample reply.
serves() {
    local api
    for api in "${!PATHS[@]}"; do
        jq -Rs --arg path "${PATHS[$api]%%:*}" "{path: \$path, body: ., ${2-}}" "$REPLIES/$api$1"
    done
}

# In the background, a request whose reply goes into the file $1.
start_stream() {
    background curl -sN -o "$1" --data-binary "$(body openai)" "$PROXY$CHAT"
}

nothing_went_upstream() {
    assert_json mock.log 'length == 0'
}

test_a_body_that_fits_and_its_reply_pass_unchanged() {
    local api
    start_mock < <(serves .json 'headers: {"X-Request-Id": "r-1"}')
    start_proxy "$MOCK/base/" --budget 8000
    for api in "${!PATHS[@]}"; do
        body "$api" | tee sent | post 200 "${PATHS[$api]}?a=%20b" -H "Authorization: Bearer $KEY"
        cmp reply "$REPLIES/$api.json"
        assert_has head 'X-Request-Id: r-1'
        assert_json mock.log ".[-1] | .json == $(<sent) and .path == \"/base${PATHS[$api]}?a=%20b\" and
            .headers.authorization == \"Bearer $KEY\" and .headers.host == \"${MOCK#http://}\""
    done
}

test_the_pipeline_adds_evidence_however_the_path_is_spelt() {
    local api path
    start_mock <<<'{"json":{}}'
    DOCS=$DOCS start_proxy "$MOCK" --tenant acme --pipeline 'ctx-retrieve "$DOCS"'
    for api in "${!PATHS[@]}"; do
        body "$api" | post 200 "${PATHS[$api]}"
    done
    for path in "$CHAT/" /v1//chat//completions /v1/chat/%63ompletions /chat/completions; do
        body openai | post 200 "$path"
    done
    assert_json mock.log 'length == 8 and all(.body | contains("source=docs/refunds.md"))'
}

test_a_request_with_no_words_gets_nobodys_evidence_or_memory() {
    start_mock <<<'{}'
    ctx-remember add --store m.db --type procedural --source operator --consent --pin 'Only for the default tenant.' >/dev/null
    DOCS=$DOCS start_proxy "$MOCK" --tenant acme --pipeline 'ctx-remember recall --store m.db | ctx-retrieve "$DOCS"'
    jq -n '{model: "gpt-5.4-mini", previous_response_id: "r1",
        input: [{type: "function_call_output", call_id: "c1", output: "done"}]}' | tee sent | post 200 /v1/responses
    assert_json mock.log ".[0].json == $(<sent)"
}

test_a_request_with_no_words_keeps_the_rules_of_its_domain() {
    start_mock <<<'{}'
    start_proxy "$MOCK" --trust-headers --pipeline 'ctx-instr "$FIXTURES/support/policy.yaml"'
    body openai | jq '.messages[0].content = [{type: "image_url", image_url: {url: "data:image/png;base64,AAAA"}}]' >sent
    post 200 "$CHAT" -H 'X-Ctx-Domain: billing' <sent
    post 200 "$CHAT" <sent
    assert_json mock.log 'map(.body | contains("Confirm the order id")) == [true, false]'
}

test_other_paths_pass_through() {
    start_mock <<<'{"method":"DELETE","status":204} {"path":"/gone","status":404,"body":"no"} {"body":"yes"}'
    start_proxy "$MOCK" --pipeline false
    get 200 '/v1/models?limit=2'
    get 200 /v1/models --head
    assert_has head 'Content-Length: 3'
    get 204 /v1/responses/r1 -X DELETE
    get 404 /gone
    assert_eq no "$(<reply)"
    get 200 "$CHAT"
    echo 'not JSON' | post 200 /v1/threads/t1/messages -H 'Transfer-Encoding: chunked'
    assert_json mock.log 'map(.method) == ["GET", "HEAD", "DELETE", "GET", "GET", "POST"] and
        .[0].path == "/v1/models?limit=2" and .[-1].body == "not JSON\n"'
    get 400 /v1/../admin
    get 400 /v1/%2e%2e/admin
    get 400 / --request-target "@${MOCK#http://}/"
    get 200 /healthz
    assert_json mock.log 'length == 6'
}

test_events_are_passed_on_as_they_arrive() {
    start_mock < <(serves -tools.events 'chunked: true, hold: 400')
    start_proxy "$MOCK"
    start_stream streamed
    wait_for grep -qs '"content":"Five ' streamed
    assert_lacks streamed '[DONE]'
    touch go
    wait $!
    cmp streamed "$REPLIES/openai-tools.events"
}

all_begun() {
    [ "$(grep -ls Five streamed.* | wc -l)" = 64 ]
}

test_64_streams_at_once() {
    local n targets=()
    start_mock < <(serves -tools.events 'chunked: true, hold: 400')
    start_proxy "$MOCK"
    for n in {1..64}; do targets+=(-o "streamed.$n" "$PROXY$CHAT"); done
    background curl -sN --parallel --parallel-immediate --parallel-max 64 --data-binary "$(body openai)" "${targets[@]}"
    wait_for all_begun
    touch go
    wait $!
    for n in {1..64}; do cmp "streamed.$n" "$REPLIES/openai-tools.events"; done
}

test_a_client_that_hangs_up_cancels_the_call() {
    start_mock < <(serves -tools.events 'chunked: true, hold: 400')
    start_proxy "$MOCK" --after 'touch ran'
    start_stream streamed
    wait_for test -s streamed
    kill $!
    wait_for test -e hung-up
    stop_proxy
    [ ! -e ran ]
}

test_a_client_that_hangs_up_ends_the_pipeline() {
    start_mock <<<'{}'
    start_proxy "$MOCK" --pipeline 'echo $$ >pid; exec sleep 50'
    start_stream streamed
    wait_for test -s pid
    kill $!
    wait_for test ! -e "/proc/$(<pid)"
    assert_lacks proxy.err 'not finished'
    nothing_went_upstream
}

test_a_broken_stream_does_not_look_whole() {
    start_mock < <(serves -tools.events 'chunked: true, cut: 400')
    start_proxy "$MOCK"
    expect 18 curl -s --data-binary "$(body openai)" "$PROXY$CHAT"
    assert_eq 400 "$(wc -c <out)"
}

test_a_bad_body_gets_an_error_in_its_providers_shape() {
    start_mock <<<'{}'
    start_proxy "$MOCK" --budget 50
    echo '{"model":"gpt-5.4-mini","messages":7}' | post 400 "$CHAT"
    assert_json reply '.[0].error | .type == "invalid_request_error" and (.message | contains("messages"))'
    assert_has head 'X-Should-Retry: false'
    echo '{' | post 400 /v1/messages
    assert_json reply '.[0] | .type == "error" and .error.type == "invalid_request_error"'
    post 400 "${PATHS[gemini]}" </dev/null
    assert_json reply '.[0].error | .code == 400 and .status == "INVALID_ARGUMENT"'
    body openai-responses "$(seq 500)" | post 400 /v1/responses
    assert_json reply '.[0].error.code == "over_budget"'
    body openai | gzip | post 415 "$CHAT" -H 'Content-Encoding: gzip'
    nothing_went_upstream
}

test_nothing_goes_upstream_after_a_failed_stage() {
    start_mock <<<'{}'
    start_proxy "$MOCK" --pipeline 'sh stage' --stage-timeout 2
    # fails STATUS MAY_RETRY COMMAND
    fails() {
        echo "$3" >stage
        body openai | post "$1" "$CHAT"
        assert_has head "X-Should-Retry: $2"
    }
    fails 500 false 'cat; echo private words >&2; exit 1'
    assert_lacks reply private
    assert_has proxy.err 'private words'
    fails 500 false 'false | cat'
    fails 500 false 'echo not a stream'
    fails 500 false 'ctx-retrieve no-such-folder | cat'
    fails 500 false 'ctx-instr "$FIXTURES/support/policy.yaml" --task other'
    fails 500 false 'cat; echo "{\"kind\":\"evidence\"}"'
    fails 503 true 'exit 7'
    fails 403 false 'echo "{\"kind\":\"error\",\"status\":1,\"message\":\"off topic\"}"'
    assert_has reply 'off topic'
    fails 504 true 'sleep 50'
    nothing_went_upstream
}

test_a_stage_that_fails_before_the_last_one_stops_the_request() {
    start_mock <<<'{}'
    start_proxy "$MOCK" --pipeline '(cat; test -e sound) | ctx-instr "$FIXTURES/support/policy.yaml"'
    body openai | post 500 "$CHAT"
    nothing_went_upstream
    touch sound
    body openai | post 200 "$CHAT"
}

test_the_upstreams_failures() {
    start_mock <<EOF
{"path":"/limited","status":429,"headers":{"Retry-After":"7"},"body":"{ \"error\": 1 }"}
{"path":"/moved","status":307,"headers":{"Location":"/elsewhere"}}
{"path":"/slow","stall":30}
EOF
    local mock=$!
    start_proxy "$MOCK" --timeout 1
    body openai | post 429 "/limited$CHAT"
    assert_eq '{ "error": 1 }' "$(<reply)"
    assert_has head 'Retry-After: 7'
    body openai | post 502 "/moved$CHAT" --location-trusted -H "x-api-key: $KEY"
    body openai | post 504 "/slow$CHAT"
    assert_json mock.log 'length == 3'
    kill "$mock"
    wait "$mock" || :
    get 502 /v1/models -H 'anthropic-version: 2023-06-01'
    assert_json reply '.[0].error.type == "api_error"'
    assert_has head 'X-Should-Retry: true'
}

test_after_gets_the_response_of_every_api_and_the_log_its_verdict() {
    local api suffix
    for suffix in .json -tools.events; do
        start_mock < <(serves $suffix)
        start_proxy "$MOCK" --log logs --after 'tee "$(mktemp after.XXXXXX)" | ctx-check'
        for api in "${!PATHS[@]}"; do body "$api" | post 200 "${PATHS[$api]}"; done
        stop_proxy
    done
    cat after.* >all
    assert_json all 'map(select(.kind == "response")) | length == 8 and all(.text == "Five días." and
        .usage.input == 100 and .tool_calls[0].arguments == {order_id: "4411"})'
    cat logs/* >log
    assert_json log 'map(select(.kind == "verdict")) | length == 8 and all(.ok | not)'
    assert_lacks log refunds
    assert_lacks log Five
    expect 1 ctx-eval --logs logs/* --format stream
    assert_eq 8 "$(values totals failed out)"
}

is_kept() {
    ctx-remember list --store m.db --user ana 2>/dev/null | grep -q peanuts
}

test_after_can_keep_what_the_user_said() {
    start_mock < <(serves .json)
    start_proxy "$MOCK" --trust-headers --after 'ctx-remember observe --store m.db --consent' \
        --pipeline 'ctx-remember recall --store m.db --missing-ok'
    body openai 'I am allergic to peanuts.' | post 200 "$CHAT" -H 'X-Ctx-User: ana'
    wait_for is_kept
    body openai 'What shall I cook?' | post 200 "$CHAT" -H 'X-Ctx-User: ana'
    body openai 'What shall I cook?' | post 200 "$CHAT" -H 'X-Ctx-User: bo'
    assert_json mock.log '.[1:] | map(.body | contains("peanuts")) == [true, false]'
}


test_a_dry_run_forwards_the_original_and_logs_the_saving() {
    start_mock < <(serves .json)
    start_proxy "$MOCK" --budget 2000 --dry-run --log dry --after 'touch ran'
    long_body | jq . | tee sent | post 200 "$CHAT"
    echo '{' | post 200 "$CHAT"
    stop_proxy
    jq -js '.[0].body' mock.log | cmp - sent
    [ ! -e ran ]
    assert_json dry/* 'map(select(.kind == "proxy" and .changed)) | length == 1 and (.[0] |
        .dry_run and .tokens_before > 5000 and .tokens_after <= 2000 and .saved == .tokens_before - .tokens_after)'
    assert_eq bad_json "$(values error code dry/*)"

    start_proxy "$MOCK" --budget 2000 --log live --log-prompts
    post 200 "$CHAT" <sent
    stop_proxy
    assert_eq "$(values trace hash dry/*)  -" "$(jq -js '.[-1].body' mock.log | sha256sum)"
    assert_has live/* 'Fix the build.'
}

test_a_key_reaches_the_upstream_alone() {
    local token=token-0123456789abcdef
    start_mock <<<'{"json":{"choices":[{"message":{"content":"{{header authorization}}"},"finish_reason":"stop"}]}}'
    CTX_PROXY_TOKEN=$token start_proxy "$MOCK" --log logs --log-prompts \
        --pipeline 'env >seen.env; ls -l /proc/$$/fd/ >seen.fds; tee seen.stream' --after 'cat >seen.after'
    body openai | post 401 "$CHAT?key=$KEY" -H "Authorization: Bearer $KEY"
    body openai | post 401 "$CHAT" -H "X-Ctx-Token: ${token}x"
    get 200 /healthz
    nothing_went_upstream
    body openai | post 200 "$CHAT?key=$KEY" -H "Authorization: Bearer $KEY" -H "X-Ctx-Token: $token"
    stop_proxy
    assert_has reply "$KEY"
    assert_has seen.after 'Bearer [secret]'
    assert_lacks mock.log "$token"
    cat seen.* logs/* proxy.err >all
    assert_lacks all 0123456789
    assert_lacks seen.fds socket
}

test_an_odd_header_or_path_leaves_the_log_readable() {
    start_mock < <(serves .json)
    start_proxy "$MOCK" --log logs --log-prompts
    body openai 'It is pass"word\1.' | post 200 "$CHAT" -H 'X-Api-Key: pass"word\1' -H 'Cookie: "kind":"proxy"'
    body openai | post 400 "/%ff$CHAT"
    body gemini | post 400 /v1beta/models/%ff:generateContent
    stop_proxy
    assert_has logs/* 'It is [secret].'
    assert_eq 200 "$(values proxy status logs/*)"
    ctx-eval --logs logs/* >/dev/null
}

test_who_says_who_calls() {
    start_mock <<<'{}'
    local keep='echo "$CTX_TENANT/${CTX_USER-nobody}" >asker; tee stream'
    CTX_USER=root start_proxy "$MOCK" --pipeline "$keep"
    body openai | post 403 "$CHAT" -H 'X-Ctx-Tenant: globex'
    body openai '$(touch ran)' | jq '.user = "bo"' | post 200 "$CHAT"
    assert_eq default/nobody "$(<asker)"

    start_proxy "$MOCK" --pipeline "$keep" --tenant acme --trust-headers
    body openai | post 403 "$CHAT" -H 'X-Ctx-Tenant: globex'
    body openai | post 403 "$CHAT" -H 'X-Ctx-User: ana' -H 'X-Ctx-User: bo'
    body openai | post 400 "$CHAT" -H 'X-Ctx-User;'
    body openai | post 400 "$CHAT" -H 'X-Ctx-Usr: ana'
    body openai | post 200 "$CHAT" -H 'x-ctx-user: $(touch ran)' -H 'X-Ctx-Groups: b, a'
    assert_eq 'acme/$(touch ran)' "$(<asker)"
    assert_eq '["a","b"]' "$(values request groups stream)"
    [ ! -e ran ]
    assert_json mock.log 'length == 2 and all(.headers | keys | all(startswith("x-ctx") | not))'
}

test_a_web_page_cannot_use_it() {
    local header
    start_mock <<<'{}'
    start_proxy "$MOCK" --allow-host proxy.test
    for header in 'Host: page.test' 'Host: localhost.page.test' 'Host: 127.0.0.1:1@page.test' 'Host:' \
        'Origin: https://page.test' 'Origin: null' 'Origin: http://localhost:1' 'Sec-Fetch-Site: cross-site'; do
        body openai | post 403 "$CHAT" -H "$header"
        get 403 /v1/models -H "$header"
    done
    nothing_went_upstream
    for header in 'Host: localhost:8787' 'Host: [::1]' 'Host: Proxy.test:80' "Origin: $PROXY"; do
        get 200 /v1/models -H "$header"
    done
}

test_bad_usage() {
    start_mock <<<'{}'
    expect_error 2 'clients need a token' ctx-proxy --upstream "$MOCK" --listen 0.0.0.0:0
    CTX_PROXY_TOKEN=short expect_error 2 '16 characters' ctx-proxy --upstream "$MOCK" --listen 127.0.0.1:0
    expect_error 2 'ADDRESS:PORT' ctx-proxy --upstream "$MOCK" --listen 127.0.0.1:70000
    expect_error 2 'http://' ctx-proxy --upstream "${MOCK#http://}" --listen 127.0.0.1:0
    expect_error 6 'cannot listen' ctx-proxy --upstream "$MOCK" --listen "${MOCK#http://}"
    expect_error 2 'no-such.yaml' ctx-proxy --upstream "$MOCK" --listen 127.0.0.1:0 --profile no-such.yaml
}

test_limits_on_size_and_connections() {
    start_mock < <(serves -tools.events 'chunked: true, hold: 400')
    start_proxy "$MOCK" --max-body 1000
    head -c 3000000 /dev/zero | post 413 "$CHAT" -H 'Expect:'
    head -c 3000 /dev/zero | post 413 /v1/messages -H 'Transfer-Encoding: chunked'
    assert_json reply '.[0].error.type == "request_too_large"'
    nothing_went_upstream

    start_proxy "$MOCK" --max-connections 1
    start_stream streamed
    wait_for test -s streamed
    body openai | post 503 "$CHAT"
    assert_has head 'X-Should-Retry: true'
}

test_a_slow_client_is_cut_off_and_a_slow_model_is_not() {
    start_mock <<<'{"stall":1.5}'
    start_proxy "$MOCK" --client-timeout 1
    exec 7<>"/dev/tcp/127.0.0.1/${PROXY##*:}"
    printf 'POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{' "$CHAT" >&7
    body openai | post 200 "$CHAT"
    assert_no_output timeout 20 cat <&7
}

is_closed() {
    ! curl -sf -o /dev/null "$PROXY/healthz"
}

test_sigterm_lets_a_stream_finish() {
    start_mock < <(serves -tools.events 'chunked: true, hold: 400')
    start_proxy "$MOCK" --after 'sleep 0.2; touch ran'
    start_stream streamed
    local client=$!
    wait_for test -s streamed
    kill "$PROXY_PID"
    wait_for is_closed
    touch go
    wait "$client"
    wait "$PROXY_PID"
    cmp streamed "$REPLIES/openai-tools.events"
    [ -e ran ]
}

test_a_stop_does_not_wait_for_ever() {
    start_mock < <(serves -tools.events 'chunked: true, hold: 400')
    start_proxy "$MOCK" --stop-timeout 0.1
    start_stream streamed
    wait_for test -s streamed
    stop_proxy
    wait_for test -e hung-up
}

test_the_upstream_may_end_in_v1() {
    start_mock <<<'{"json": {}}'
    start_proxy "$MOCK/v1/"
    body openai | post 200 $CHAT
    body openai | post 200 /chat/completions
    get 200 /v1beta/models
    assert_json mock.log 'map(.path) == ["/v1/chat/completions", "/v1/chat/completions", "/v1/v1beta/models"]'
}

run_tests
