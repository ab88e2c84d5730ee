#!/usr/bin/env bash
# Past a stated limit comes a clear refusal, and below it the job is done, both in little memory
# and processor time.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

capped() (
    sanitized || ulimit -v 1000000 -t 20
    "$@"
)

# refused TEXT COMMAND...
refused() {
    expect_error 2 "$1" capped "${@:2}"
    assert_eq limit "$(values error code out)"
}

# repeat COUNT CHARACTER
repeat() {
    head -c "$1" /dev/zero | tr '\0' "$2"
}

# policy SCHEMA OUTPUT: both are jq expressions.
policy() {
    jq -n "{output_schema: ($1), examples: [{input: \"a\", output: ($2 | tojson)}]}" >p.yaml
}

pack=(ctx-pack --model gpt-4o --no-policy)

test_the_size_of_lines_and_files() {
    { printf '{"kind":"request","task":"t","a":"' && repeat 63M a && echo '"}'; } >long
    capped "${pack[@]}" --format request long >body
    { printf '{"kind":"x","a":"' && repeat 65M a; } >long
    refused 'long:1: a line longer than the limit of 64 MiB' "${pack[@]}" long
    refused 'limit of 64 MiB' ctx-instr -n long
    refused 'limit of 256 MiB' "${pack[@]}" /dev/zero
    truncate -s 10G huge
    refused 'limit of 256 MiB' "${pack[@]}" huge
}

test_many_requests_merge() {
    jq -nc 'range(50000) | {kind: "request", task: "t", meta: {"k\(.)": ., first: .}}' >s
    capped "${pack[@]}" -m gpt-4.1 --region metadata=800000 --format user s >out
    assert_eq 50000 "$(grep -c '^k[0-9]' out)"
    assert_eq 'first: 0' "$(grep ^first out)"
}

test_nesting() {
    echo "{\"kind\":\"request\",\"task\":\"t\",\"a\":$(repeat 199 '[')$(repeat 199 ']')}" >deep
    capped "${pack[@]}" deep >out
    { printf '{"kind":"x","a":' && repeat 1M '['; } >deep
    refused 'limit of 200' "${pack[@]}" deep
    { printf 'rules: ' && repeat 1M '['; } >p.yaml
    refused 'limit of 100' ctx-instr -n p.yaml
    repeat 1M - | sed 's/-/- /g' >p.yaml
    refused 'limit of 100' ctx-instr -n p.yaml
}

test_yaml_aliases() {
    echo 'a0: &a0 x' >p.yaml
    for i in {1..60}; do echo "a$i: &a$i [*a$((i - 1)), *a$((i - 1))]"; done >>p.yaml
    refused 'limit of 16 MiB' ctx-instr -n p.yaml
    echo 'rules: &a [*a]' >p.yaml
    expect_error 2 'no finished anchor' capped ctx-instr -n p.yaml
}

# shellcheck disable=SC2016 # keywords
test_schema_recursion() {
    policy '{"$ref": "#"}' 1
    expect_error 2 'without end' capped ctx-instr -n p.yaml
    links() {
        policy '{"$ref": "#/$defs/0", "$defs": ([range('"$1"') | {"$ref": "#/$defs/\(. + 1)"} as $next |
            {key: tostring, value: '"$2"'}] | from_entries | ."'"$1"'" = {})}' 1
    }
    links 900 '$next'
    capped ctx-instr -n p.yaml >out
    links 20000 '$next'
    refused 'limit of 1000' ctx-instr -n p.yaml
    links 60 '{allOf: [$next, $next]}'
    refused 'limit of 20000000 steps' ctx-instr -n p.yaml
}

test_the_work_of_a_pattern() {
    policy '{pattern: "^(a+)+$"}' '"a" * 50 + "!"'
    refused 'limit on work' ctx-instr -n p.yaml
    # Each start in the text is cheap enough, but not all of them together.
    policy '{pattern: "(a|aa){1,16}[bc]"}' '"a" * 50000'
    refused 'limit on work' ctx-instr -n p.yaml
    # Nor each of many texts.
    policy '{items: {pattern: "(a|aa){1,22}[bc]|$"}}' '[range(50000) | "a" * 20]'
    refused 'limit on work' ctx-instr -n p.yaml
    # One repeat runs to the end from every start.
    policy '{pattern: "[a-z]+[0-9]"}' '"a" * 1000000'
    refused 'limit on work' ctx-instr -n p.yaml
    policy '{pattern: "[a-z]+[0-9]"}' '"word " * 1000000 + "a1"'
    capped ctx-instr -n p.yaml >out
}

test_the_work_of_a_pattern_with_many_matches() {
    jq -nc '{kind: "request", task: (("a" * 22 + "! ") * 20000)}' >s
    echo 'slow: (a|aa){1,22}[bc]|!' >rules.yaml
    refused 'limit on work' "${pack[@]}" --redact-rules rules.yaml s
    echo 'quick: a+!' >rules.yaml
    assert_eq 20000 "$(capped "${pack[@]}" -m gpt-4.1 --redact-rules rules.yaml s | values pack redacted)"
}

run_tests
