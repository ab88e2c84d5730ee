#!/usr/bin/env bash
# The manual is true: its examples run, and it names every option.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=../examples.sh
. "$ROOT/tests/examples.sh"
# shellcheck source=../mock.sh
. "$ROOT/tests/mock.sh"
# shellcheck source=../proxy.sh
. "$ROOT/tests/proxy.sh"

for page in "$ROOT"/man/* "$ROOT/README.md"; do
    if example_lines "$page" '' | grep -q '^\$ '; then
        eval "test_examples_in_$(basename "$page")() { run_examples '$page'; }"
    fi
done

# run_the_readmes_proxy [OPTION...]: its two lines as written, but with a mock for the upstream and
# on a free port. The agent sends request.json, which is over the budget.
run_the_readmes_proxy() {
    local proxy agent address
    { read -ra proxy && read -r agent; } < <(grep -A1 '^ctx-proxy ' "$ROOT/README.md")
    assert_eq 'ctx-proxy --upstream &' "${proxy[*]:0:2} ${proxy[-1]}"
    address=$(ctx-proxy --help | sed -n 's/.*where to listen (default: \(.*\))/\1/p')
    [[ $agent == *"=http://$address/"* ]] || fail "the agent does not call $address: $agent"
    jq -n --argjson steps 20 --argjson lines 50 -f "$FIXTURES/requests/loop.jq" >request.json
    cat >agent.py <<'END'
import os, urllib.request
url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
request = urllib.request.Request(url, open("request.json", "rb").read(), {"Content-Type": "application/json"})
print(urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request).read().decode())
END
    start_mock <<<'{"path": "/v1/chat/completions", "json": {"choices": [{"message": {"content": "Done."}}]}}'
    start_proxy "$MOCK" "${proxy[@]:3:${#proxy[@]}-4}" "$@"
    eval "${agent/"http://$address"/$PROXY}" >answer
    stop_proxy
}

test_the_readmes_proxy_keeps_an_agent_within_its_budget() {
    run_the_readmes_proxy
    assert_has answer Done.
    [ "$(ctx-tokens <request.json)" -gt 8000 ]
    [ "$(jq -c .json mock.log | ctx-tokens)" -le 8000 ]
    assert_json mock.log 'map(.path) == ["/v1/chat/completions"]'
    assert_has mock.log 'old result removed'
}

test_the_proxys_log_shows_what_was_cut() {
    run_the_readmes_proxy --log logs
    run_examples "$ROOT/man/ctx-proxy.1" proxy-log
}

test_the_proxys_log_shows_what_was_sent() {
    run_the_readmes_proxy --log logs --log-prompts
    run_examples "$ROOT/man/ctx-proxy.1" proxy-prompts
}

test_no_word_of_a_page_is_read_as_a_macro() {
    assert_no_output sed -nE '/^\.(Sh|Ss|It|Dq|Em|Sx|Sy)( .*)? (Ad|An|At|In)( |$)/p' "$ROOT"/man/*
}

test_the_architecture_describes_every_folder_under_its_room() {
    local folder
    while read -r folder; do
        awk -v room="${folder%%/*}" '/^\.(It|El)/ { inside = $0 ~ "^.It Pa (.* )?" room "( |$)" } inside' \
            "$ROOT/man/ctx-architecture.7" >entry
        grep -qE "^\.(It )?Pa (.*[ /])?${folder##*/}(/| |\$)" entry || fail "ctx-architecture(7) lacks lib/$folder"
    done < <(find "$ROOT/lib" -mindepth 1 -type d ! -name share ! -name __pycache__ -printf '%P\n')
}

test_mcp_lists_no_option_that_it_refuses() {
    ctx-mcp --help >help
    assert_lacks help --symbol
    assert_has help --map
    expect 2 ctx-mcp --symbol main "$FIXTURES/support/docs" </dev/null
}

# check_options PROGRAM
check_options() {
    local verb option
    "$1" --help >help
    assert_has help 'example:'
    sed -n '/^example:/q; s/^  \([a-z]\+\)  .*/\1/p' help | while read -r verb; do
        "$1" "$verb" --help >>verbs
    done
    cat "$ROOT/man/$1.1" "$ROOT/man/ctx-stream.5" | sed 's/\\-/-/g; s/Fl /-/g' >page
    while read -r option; do
        grep -qE -- "$option([^a-z-]|\$)" page || fail "man/$1.1 lacks $option"
    done < <(grep -shoP '^  (-\w, |    )\K--[a-z-]+' help verbs | sort -u)
    # A heading has rows under it.
    assert_no_output sed -n '/^[A-Z].*:$/{N;/\n$/p}' help
    [[ $("$1" --version) == "$1 "[0-9]* ]]
}

for folder in "$ROOT"/cmd/ctx-*/; do
    eval "test_options_of_$(basename "$folder")() { check_options $(basename "$folder"); }"
done

run_tests
