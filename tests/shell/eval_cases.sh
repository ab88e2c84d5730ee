#!/usr/bin/env bash
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=../eval.sh
. "$ROOT/tests/eval.sh"
# shellcheck source=../mock.sh
. "$ROOT/tests/mock.sh"

test_each_assertion_passes_and_fails() {
    local all='tools: tools.json, memory: [Ana wants refunds by e-mail.], response: "Five days [doc:docs/refunds.md]."'
    outcome passed "$all" 'contains: five days, not_contains: sixty, matches: "f.ve d", not_matches: "s.xty",
      evidence: docs/refunds.md, no_evidence: docs/forum.md, memory: by e-mail, no_memory: m9, tool: hand_over,
      no_tool: give_voucher, max_tokens: 2000, exit: 0, dropped: superseded, answer_contains: Five,
      answer_not_contains: six, answer_matches: ^F, answer_not_matches: ^f, answer_mentions: FIVE DAYS,
      answer_cites: docs/refunds.md, tenant_isolated, no_stale_citations, uncertain_without_evidence, tools_authorized'
    outcome failed "$all" 'contains: sixty, not_contains: five days, matches: "s.xty", not_matches: "f.ve d",
      evidence: docs/forum.md, no_evidence: docs/refunds.md, no_evidence, memory: m9, no_memory, tool: give_voucher,
      no_tool, max_tokens: 10, exit: 4, error: over_budget, dropped: injection, answer_contains: five,
      answer_not_contains: Five, answer_matches: ^f, answer_not_matches: ^F, answer_mentions: Fiv, answer_equals: Five,
      answer_cites: docs/returns.md, answer_calls: hand_over, answer_fails: schema'
    assert_eq 24 "$(values result 'failures | length' out)"
}

test_a_folder_stands_for_its_case_files() {
    echo 'role: Answer.' >policy.yaml
    for name in b a; do
        echo "{task: $name, fixture: {policy: policy.yaml, model: gpt-4o}, assertions: [exit: 0]}" >$name.yaml
    done
    for folder in . ./ "$PWD"; do
        assert_eq 'a b' "$(ctx-eval -f stream "$folder" | values result case)"
    done
}

test_a_case_without_a_model_is_told_where_to_name_one() {
    echo '{task: a, assertions: [exit: 0]}' >a.yaml
    expect 1 ctx-eval a.yaml
    assert_has out 'a.yaml:1: run: no model: give the fixture one'
    CTX_MODEL=gpt-4o expect 0 ctx-eval a.yaml
    expect 0 ctx-eval --pack-arg=-mgpt-4o a.yaml
}

test_a_servers_url_is_never_taken_for_text() {
    for key in 'documents: "postgresql' 'memory: "opensearch+http' 'documents: "opensearch+http'; do
        outcome errors "$key://u:s3cret@127.0.0.1:1/db\"" 'exit: 0'
        assert_has out "a server's URL would be taken for text"
        assert_lacks out s3cret
    done
}

test_the_named_guards_can_fail() {
    outcome failed 'stale: docs/refunds.md' no_stale_citations
    outcome failed 'stale: docs/refunds.md, response: "Yes [doc:docs/refunds.md]."' no_stale_citations
    outcome passed 'stale: docs/refunds.md, response: I do not know.' no_stale_citations
    outcome failed 'response: "Yes [chunk:nope]."' 'exit: 1, no_stale_citations'
    TASK=Zebras outcome failed 'response: They are striped.' uncertain_without_evidence
    TASK=Zebras outcome passed "response: I don't know." uncertain_without_evidence
    TASK=Zebras outcome passed '' uncertain_without_evidence
    outcome failed 'sources: ~, policy: {role: Answer.}' uncertain_without_evidence
    local call='tools: tools.json, response: {tool_calls: [{name: hand_over, arguments: {summary: x}}]}'
    outcome passed "$call" tools_authorized
    outcome failed "$call, authorize: exit 1" 'exit: 1, tools_authorized'
    local pack='ctx-pack --model gpt-4o'
    outcome failed "tools: tools.json, pipeline: ctx-instr policy.yaml --task voucher --group staff |
      ctx-retrieve --tools tools.json | $pack" tools_authorized
    outcome failed "pipeline: ctx-instr policy.yaml --task refunds --tenant globex | ctx-retrieve docs | $pack" tenant_isolated
    assert_eq 1 "$(values totals safety.leakage out)"
    outcome failed 'policy_revision: 2025-12' 'contains: five days'
}

test_expected_text_is_compared_as_written() {
    TASK='"0 no 007 1.10 null"' outcome passed 'sources: ~, policy: ~, now: ~' 'contains: [0, no, 007, 1.10, null]'
    TASK='"false 7 1.1"' outcome failed 'sources: ~, policy: ~, now: ~' 'contains: [0, no, 007, 1.10]'
    assert_eq 4 "$(values result 'failures | length' out)"
    outcome failed 'response: I know 10 or 1.10' 'answer_mentions: [no, 0, 1.1]'
    assert_eq 3 "$(values result 'failures | length' out)"
    outcome passed $'response: It is 200\u202fEUR or 5 days.' $'answer_mentions: [200 eur, 5\u00a0days]'
    outcome passed 'response: 1.10' 'answer_equals: 1.10'
}

test_a_malformed_case_is_an_error_with_its_line() {
    while IFS='|' read -r message text; do
        printf '%b' "$text" >c.yaml
        expect_error 2 "$message" ctx-eval c.yaml
        assert_no_output cat out
    done <<'END'
c.yaml:3: assertions is indented under fixture|task: t\nfixture:\n  assertions: [contains: t]
c.yaml:2: unknown key 'asertions'; did you mean|task: t\nasertions: [contains: t]
c.yaml:3: unknown key 'budgt'|task: t\nassertions: [contains: t]\nfixture: {budgt: 1}
c.yaml:3: unknown key 'tenant_isolatd'|task: t\nassertions:\n- tenant_isolatd
c.yaml:3: unknown key 'contain'|task: t\nassertions:\n- contain: t
c.yaml:3:|task: t\nassertions: [contains: t]\nassertions: [contains: u]
c.yaml:1: this case has no assertions|task: t\nassertions: []
c.yaml:2: 'model' does not belong here|task: t\nmodel: gpt-4o\nassertions: [exit: 0]
c.yaml:2: contains needs a value|task: t\nassertions: [contains: ""]
c.yaml:2: contains needs a value|task: t\nassertions: [contains: []]
c.yaml:3: 'contains:t' reads as a sentence|task: t\nassertions:\n- contains:t
c.yaml:3: |task: t\nassertions: [exit: 0]\nfixture: {skip_checks: [shema]}
c.yaml:2: exit must be a whole number|task: t\nassertions: [exit: four]
c.yaml:2:|task: t\nassertions: [matches: "("]
c.yaml:2: a second case named 'a'|- {case: a, task: t, assertions: [exit: 0]}\n- {case: a, task: t, assertions: [exit: 0]}
there are no cases|cases: []
there are no cases|
END
}

test_nothing_to_look_at_is_never_a_pass() {
    outcome errors 'pipeline: exit 9' 'not_contains: secret'
    outcome errors 'pipeline: "false | cat"' 'not_contains: secret'
    outcome errors 'pipeline: exit 9' 'exit: 9, not_contains: secret'
    outcome errors 'pipeline: "ctx-instr missing.yaml | cat"' 'no_evidence'
    outcome errors 'pipeline: sleep 60' 'not_contains: secret' --timeout 0.05
    outcome errors 'sources: [missing]' 'not_contains: secret'
    local stages='ctx-instr policy.yaml | ctx-retrieve docs | ctx-pack'
    outcome errors "pipeline: $stages --format trace" no_evidence
    outcome errors "pipeline: $stages | grep -v updated_at" 'no_evidence: docs/refunds.md'
    outcome errors '' 'answer_not_contains: secret'
    outcome errors 'response: Soon.' 'The answer names no price.'
    expect_error 2 'matches no case' ctx-eval --filter two c.yaml
}

# shellcheck disable=SC2016 # for the pipeline's shell
test_case_data_reaches_a_pipeline_as_data() {
    write_case '' ''
    cat >c.yaml <<'END'
task: $(touch pwned) "; `id` %s
fixture: {user: ana, memory: [Ana says touch.], policy: policy.yaml, model: gpt-4o}
pipeline: >
  ctx-instr "$CTX_POLICY" --task "$CTX_TASK" --user "$CTX_USER" |
  ctx-remember recall --store "$CTX_STORE" | ctx-pack --format request
assertions: [contains: ['$(touch pwned) "; `id` %s', Ana says touch.], max_tokens: 400]
END
    mkdir elsewhere
    (cd elsewhere && expect 0 ctx-eval ../c.yaml)
    [ ! -e pwned ]
    assert_no_output ls "$TMPDIR"
}

test_fixtures_in_place() {
    printf 'Soon.\n' >answer.txt
    outcome passed 'policy: {version: 1.10, role: Be brief.}, policy_revision: 1.10, sources: [{id: a, text: Refunds are slow.}],
      evidence: [Ready text.], tools: [{name: refund, description: Make refunds.}], history: [Hello there, Hi],
      meta: {ticket: T-9}, params: {user: abc}, response: answer.txt' \
        'evidence: [a, e1], tool: refund, contains: [Be brief., Hello there, T-9], answer_equals: Soon.'
    local api
    for api in openai-responses anthropic gemini; do
        outcome passed "api: $api, tools: tools.json" 'contains: [five days, Never refund, hand_over]'
        outcome failed "api: $api, tools: [{name: refund, parameters: {type: object, properties: {iban: {}}}}]" 'not_contains: iban'
    done
    outcome passed 'regions: {evidence: 900+}' 'evidence: docs/refunds.md'
    outcome passed 'session: s1, memory: [{text: Refunds go by mail., tier: session}]' 'memory: by mail'
    outcome errors 'user: ~, memory: [Refunds go by mail.]' 'memory: by mail'
    assert_has out 'c.yaml:5: this memory is nobody'
}

test_a_negative_does_not_pass_by_accident() {
    outcome failed '' 'not_contains: back to the card'
    outcome passed '' 'contains: back to the card, not_contains: "to the\ncard or cash"'
    outcome failed '' 'no_evidence: refunds.md'
    outcome passed '' 'no_evidence: funds.md'
    outcome errors 'history: misspelt.jsonl' 'not_contains: secret'
}

test_a_judge_must_give_a_verdict() {
    outcome errors 'response: Soon.' 'It is kind.' --judge 'echo PASS or FAIL: FAIL'
    local sentence='The answer names no price.'
    outcome passed 'response: Soon.' "$sentence" --judge 'cat >asked; echo "**PASS**"'
    assert_json asked ".[0] | .criterion == \"$sentence\" and .answer == \"Soon.\""
    outcome failed 'response: Soon.' "$sentence" --judge 'echo "{\"ok\":false}"'
    outcome errors 'response: Soon.' "$sentence" --judge true
    outcome errors 'response: Soon.' "$sentence" --judge 'echo Passable'
    outcome errors 'response: Soon.' "$sentence" --judge 'echo PASS; exit 3'
}

test_a_model_is_called_only_when_asked() {
    start_mock <<<'{"json":{"choices":[{"message":{"content":"In five days."},"finish_reason":"stop"}],
        "usage":{"prompt_tokens":100,"completion_tokens":4}}}'
    export OPENAI_BASE_URL=$MOCK/v1 OPENAI_API_KEY=test
    outcome errors '' 'answer_contains: five days'
    [ ! -s mock.log ]
    outcome passed '' 'answer_contains: five days' --base-url "$MOCK/v1" --record tapes
    outcome passed '' 'answer_contains: five days' --base-url "$MOCK/v1" --replay tapes
    assert_eq 4 "$(values totals cost.mean_output_tokens out)"
    TASK=Other outcome errors '' 'answer_contains: five days' --base-url "$MOCK/v1" --replay tapes
    assert_eq 1 "$(wc -l <mock.log)"
}

test_recordings_reach_a_pipeline_and_the_shipped_judge() {
    start_mock <<<'{"json":{"choices":[{"message":{"content":"PASS, in five days."},"finish_reason":"stop"}]}}'
    # shellcheck disable=SC2016 # for the pipeline's shell
    write_case 'pipeline: ctx-instr "$CTX_POLICY" | ctx-pack | ctx-call' 'The answer names no price.'
    mkdir elsewhere
    cd elsewhere
    local options=(--base-url "$MOCK" --judge "$FIXTURES/ci/judge.sh --model gpt-4o" ../c.yaml)
    expect 1 ctx-eval --replay tapes "${options[@]}"
    assert_has out 'record this request'
    [ ! -s ../mock.log ]
    expect 0 ctx-eval --record tapes "${options[@]}"
    assert_json ../mock.log '.[1].body | contains("The claim: The answer names no price.") and contains("in five days")'
    expect 0 ctx-eval --replay tapes "${options[@]}"
    assert_eq 2 "$(wc -l <../mock.log)"
}

test_the_reason_for_a_failure_follows_much_noise() {
    outcome errors 'pipeline: "seq 99999 >&2; echo the disk is full >&2; exit 9"' 'contains: a'
    assert_has out 'status 9: the disk is full'
}

test_flat_files() {
    write_case '' ''
    printf '\357\273\277Question;Expected Answer;Response;Evidence\r\n"Refunds; when?";007;It is 007.;docs/refunds.md\r\n\r\nRefunds?;007;7;\r\n' >q.csv
    printf '{"question":"Refunds?","answer":1.10,"response":"1.10"}\n{"task":"Refunds?","contains":["sixty"]}' >q.jsonl
    expect 1 ctx-eval --format stream --defaults c.yaml q.csv q.jsonl
    assert_eq 'true false true false' "$(values result ok out)"
    printf 'Our questions\n\nQuestion,# Owner,Contains\nRefunds?,Sales,five days\nRefunds?,,sixty\n' >q.csv
    expect 1 ctx-eval --defaults c.yaml q.csv
    assert_eq $'ok 1 - Refunds?\nnot ok 2 - Refunds? (2)' "$(grep 'ok [12]' out)"
    printf '%s\n' ,question,budget,exit '0,Refunds?,5.0,4.0' '1,Returns?,,0.0' >q.csv
    expect 0 ctx-eval --defaults c.yaml q.csv
    expect_error 2 'named like cases' ctx-eval --junit q.csv c.yaml
    echo '{"kind":"begin"}' >q.jsonl
    expect_error 2 'this is a stream' ctx-eval --audit q.jsonl
    printf 'question,answr\nq,a\n' >q.csv
    expect_error 2 "q.csv:1: unknown column 'answr'" ctx-eval q.csv
    printf 'question,answer\nq,a,b\n' >q.csv
    expect_error 2 'q.csv:2: cell 3 has no heading' ctx-eval q.csv
}

test_snapshots() {
    outcome failed '' snapshot
    outcome passed '' snapshot --update-snapshots
    outcome passed '' snapshot
    sed -i 's/five days/six days/' docs/refunds.md
    expect 1 ctx-eval c.yaml
    grep -q '^# -.*| Refunds take five days' out
    grep -q '^# +.*| Refunds take six days' out
    outcome errors '' 'snapshot: policy.yaml' --update-snapshots
    cmp policy.yaml "$FIXTURES/support/policy.yaml"
}

test_baselines() {
    outcome passed '' 'contains: five days' --write-baseline base.json
    expect 0 ctx-eval --baseline base.json c.yaml
    echo 'One more sentence about refunds.' >>docs/refunds.md
    expect 1 ctx-eval --baseline base.json --junit r.xml c.yaml
    assert_has out 'regression: mean tokens'
    assert_has r.xml 'failures="1"'
    expect 0 ctx-eval --baseline base.json --tolerance 10 c.yaml
    cp base.json before
    outcome failed '' 'contains: sixty' --baseline base.json --tolerance 10 --known-failures --write-baseline base.json
    cmp before base.json
    outcome failed '' 'contains: sixty' --write-baseline base.json
    expect 0 ctx-eval --baseline base.json --known-failures c.yaml
    expect 1 ctx-eval --baseline base.json c.yaml
    echo '{"kind":"baseline","v":1,"cases":[{"name":"gone","ok":true,"tokens":5}]}' >base.json
    expect 1 ctx-eval --baseline base.json --known-failures c.yaml
    assert_has out 'gone passed, and now is missing'
    echo '{"kind":"baseline","v":2}' >base.json
    expect_error 6 newer ctx-eval --baseline base.json c.yaml
    expect_error 6 newer ctx-eval --write-baseline base.json c.yaml
    assert_has base.json '"v":2'
    cp c.yaml d.yaml
    expect_error 2 'will not replace it' ctx-eval --write-baseline c.yaml d.yaml
    cmp c.yaml d.yaml
}

test_a_new_row_renames_no_case_in_a_baseline() {
    write_case '' ''
    printf '%s\n' question,contains 'Refunds?,five days' 'Shipping?,sixty' >q.csv
    expect 1 ctx-eval --defaults c.yaml --write-baseline new/base.json --junit reports/r.xml q.csv
    sed -i '1a Returns?,30 days' q.csv
    expect 0 ctx-eval --defaults c.yaml --baseline new/base.json --known-failures q.csv
}

test_a_baseline_is_the_same_from_any_folder_and_holds_every_case() {
    write_case '' 'contains: five days'
    cp c.yaml d.yaml
    expect 0 ctx-eval --write-baseline base.json c.yaml d.yaml
    cd docs
    expect 0 ctx-eval --baseline ../base.json ../c.yaml ../d.yaml
    expect_error 2 'holds every case' ctx-eval --filter d.yaml --write-baseline ../base.json ../?.yaml
}

test_the_first_baseline_recording_and_snapshot_still_open() {
    cp -R "$FIXTURES/formats/." .
    expect 0 ctx-eval --replay recording-1 --baseline baseline-1.json cases-1.yaml
    assert_has out 'baseline: passed 1 -> 1, mean tokens'
    expect 0 ctx-check --response recording-1/*.json pack-1.jsonl
    sed -i 's/"v":1/"v":2/' recording-1/*.json
    expect_error 6 'upgrade ctx' ctx-check --response recording-1/*.json pack-1.jsonl
    sed -i '1s/1/2/' snapshot-1.snap
    expect 1 ctx-eval --update-snapshots cases-1.yaml
    assert_has out 'a newer snapshot'
    assert_has snapshot-1.snap 'ctx-snapshot 2'
}

test_reports_keep_text_as_text() {
    printf '%s\n' 'case: "a # SKIP <b>&\"\nok 2\x01"' 'pipeline: echo hi' 'assertions: [contains: "]]>\nok 3"]' >c.yaml
    git init -q
    git -c user.name=t -c user.email=t@example.com commit -q --allow-empty -m first
    expect 1 ctx-eval --junit r.xml c.yaml
    assert_eq 'not ok 1 - a \# SKIP <b>&" ok 2?' "$(grep -E '^(not )?ok' out)"
    assert_has out "commit $(git rev-parse HEAD)"
    python3 -c 'import xml.etree.ElementTree as E
case = E.parse("r.xml").find(".//testcase")
assert case.get("name") == "a # SKIP <b>&\"\nok 2?" and "]]>\nok 3" in case.find("failure").text'
}

test_totals() {
    outcome failed 'sources: ~, stale: b, evidence: [{id: a, text: Alpha.}, {id: b, text: Beta.}], forget: m3,
      memory: [Refunds go by mail., Refunds go abroad., Refunds are secret.],
      response: "Refunds take five days [chunk:a]. They are paid out in cash."' 'evidence: [a, c], memory: m1'
    assert_json out '.[] | select(.kind == "totals") | .quality.retrieval_precision == 0.5
        and .quality.retrieval_recall == 0.5 and .quality.citation_coverage == 0.5 and .safety.stale_source_rate == 0.5
        and .memory == {recall: 1, false_memory_rate: 0.5, stale_memory_rate: 0, deletion: 1}
        and .latency.mean_case_ms == null and .model == "gpt-4o" and .tokenizer == "o200k_base"'
    outcome failed 'response: "Soon [chunk:nope]."' 'contains: five days'
    assert_eq 1 "$(values totals safety.hallucinated_citation_rate out)"
    outcome passed 'response: "Soon [chunk:nope]."' 'answer_fails: hallucinated_citation'
    assert_eq null "$(values totals safety.hallucinated_citation_rate out)"
}

test_logs_and_corrections() {
    write_case '' ''
    ctx-instr policy.yaml --task one | ctx-pack --model gpt-4o >log
    ctx-instr policy.yaml --task 'two more' | ctx-pack --model gpt-4o --format trace | tee trace >>log
    ctx-instr policy.yaml --task three | ctx-pack --model gpt-4o --budget 5 >>log 2>err || :
    ctx-instr policy.yaml --task four | ctx-pack --model gpt-4o >>log
    jq -c '{kind: "correction", pack: .hash, note: "wrong"}' trace >corrections
    expect 1 ctx-eval --logs --format stream log corrections
    assert_eq 'true false false true' "$(values result ok out)"
    assert_eq 0.25 "$(values totals quality.correction_rate out)"
    echo '{"kind":"correction","pack":"other"}' >corrections
    expect_error 2 'corrections:1: no logged request' ctx-eval --logs log corrections
}

test_sweep_names_the_smallest_context_that_passes() {
    TASK='Refunds and returns and shipping' write_case '' 'evidence: [docs/refunds.md, docs/returns.md, docs/shipping.md]'
    expect 0 ctx-eval --sweep k=8,1,5 --sweep budget=200,2000 --format stream c.yaml
    assert_eq '0 1 0 0' "$(values sweep passed out | cut -d' ' -f1-4)"
    assert_json out 'map(select(.passed == 1)) | min_by(.mean_tokens).smallest'
    expect 1 ctx-eval --sweep k=1,2 c.yaml
    assert_has out 'smallest context that passes: none'
    echo '  - {case: two, task: Refunds, fixture: {budget: 5}, assertions: [exit: 4]}' >>c.yaml
    expect 0 ctx-eval --sweep k=8 --sweep budget=2000 c.yaml
    expect 0 ctx-eval --sweep k=8,1 --at-least 0.5 c.yaml
    assert_has out 'smallest context that passes: k=1'
    expect_error 2 'budget must be a whole number' ctx-eval --sweep budget=lots c.yaml
    expect 1 ctx-eval --sweep k=1 --set model=null c.yaml
    grep -q '^# one: no model' out
}

test_explain_shows_why_a_case_fails() {
    write_case '' 'evidence: docs/refunds-2024.md'
    expect 1 ctx-eval c.yaml
    assert_lacks out 'request:'
    expect 1 ctx-eval --explain --junit report.xml c.yaml
    for file in out report.xml; do
        assert_has $file 'search: docs/refunds-2024.md: superseded'
        assert_has $file 'left out: docs/forum.md: authority'
        assert_has $file '| Refunds take five days'
    done
    assert_no_output sed '1,/^not ok/d; /^# /d' out
    outcome failed 'budget: 10' 'contains: five days' --explain
    outcome failed 'sources: ~' 'evidence: docs/refunds.md' --explain
    assert_has out '| How long do refunds take?'
    outcome passed '' 'evidence: docs/refunds.md' --explain
    assert_lacks out explanation
    expect_error 2 --explain ctx-eval --explain --sweep k=1,2 c.yaml
}

test_a_memory_without_a_date_is_not_stale() {
    outcome passed 'now: ~, memory: [Ana wants refunds by e-mail.]' 'memory: e-mail'
    assert_eq 0 "$(values totals memory.stale_memory_rate out)"
    outcome passed 'now: ~, memory: [{text: Ana wants refunds by e-mail., created_at: 2020-01-01}]' 'memory: e-mail'
    assert_eq 1 "$(values totals memory.stale_memory_rate out)"
}

run_tests
