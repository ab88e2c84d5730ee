#!/usr/bin/env bash
# Sending only what answers: follow-ups, --trim, --abstain and near spellings.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=../mock.sh
. "$ROOT/tests/mock.sh"

manual() {
    mkdir docs
    printf '# X200 battery\n\nThe X200 battery lasts ten hours.\n' >docs/x200.md
    printf '# X100 battery\n\nThe older X100 battery lasts six hours.\n' >docs/x100.md
    printf '# Cases\n\nOlder leather cases are no longer sold.\n' >docs/cases.md
    printf '# Password\n\nReset your password from the account page.\n' >docs/password.md
    printf '# Warranty\n\nThe warranty covers faults for two years.\n' >docs/warranty.md
    printf '%s\n' '{"role":"user","content":"How long does the X200 battery last?"}' \
        '{"role":"assistant","content":"The battery lasts ten hours."}' >chat.jsonl
}

# docs TASK OPTION...: the documents of the evidence; the stream is left in out.
docs() {
    ctx-retrieve --task "$@" docs >out
    values evidence doc out
}

# kept TASK OPTION...: what --trim keeps of the file doc.md.
kept() {
    ctx-retrieve --task "$@" --trim doc.md >out
    jq -r 'select(.kind == "evidence") | .text' out
}

test_a_follow_up_is_read_with_the_turns_before_it() {
    manual
    assert_eq docs/x100.md "$(docs 'And on the older one?' -k 1 --history chat.jsonl)"
    assert_eq docs/x200.md "$(docs 'Why is that?' -k 1 --history chat.jsonl)"
    ctx-remember recall --task 'Tell me more' --store m.db --missing-ok --history chat.jsonl >turns
    assert_eq docs/x200.md "$(ctx-retrieve -k 1 docs <turns | values evidence doc)"
    ctx-retrieve --no-history docs <turns >out
    assert_lacks out '"kind":"evidence"'
    assert_eq docs/warranty.md "$(ctx-retrieve --query 'that warranty' docs <turns | values evidence doc)"
    expect_error 2 absent.jsonl ctx-retrieve --task x --history absent.jsonl docs
}

test_a_message_with_no_subject_is_about_the_last_one() {
    manual
    printf '# Shifts\n\nWe still work on Sundays. For example, T-shirts help.\n' >docs/shifts.md
    for task in 'That did not work' 'it still doesnt work' "I don't understand" 'Can you show an example?'; do
        assert_eq docs/x200.md "$(docs "$task" -k 1 --history chat.jsonl --abstain)"
    done
    assert_eq docs/shifts.md "$(docs 'Do you work on Sundays?' -k 1 --history chat.jsonl)"
    assert_eq docs/shifts.md "$(docs work -k 1)"
}

test_a_new_subject_leaves_the_old_one_behind() {
    manual
    for task in 'How do I reset my password?' 'And how do I reset my password?' \
        'Is it possible to reset a password?' 'Unrelated, but this password?'; do
        assert_eq docs/password.md "$(docs "$task" --history chat.jsonl)"
    done
    assert_no_output docs 'Who painted the Mona Lisa?' --history chat.jsonl
}

test_tools_follow_the_conversation() {
    jq -n '[{name: "cancel_order", description: "Cancel an order"},
        {name: "get_weather", description: "The forecast"}]' >tools.json
    printf '%s\n' '{"role":"user","content":"My order is late."}' \
        '{"role":"assistant","content":"Shall I cancel the order?"}' >chat.jsonl
    for task in 'Do it' 'Yes please'; do
        ctx-retrieve --task "$task" --history chat.jsonl --tools tools.json --max-tools 1 --abstain >out
        assert_eq cancel_order "$(values tool name out)"
    done
}

filler() {
    printf '%s\n\n' 'Our office is in Lyon. The team meets on Mondays.' 'Lunch is at noon. Parking is free.'
}

test_trimming_keeps_a_statement_with_what_limits_it() {
    {
        filler
        printf 'Refunds are paid in five days. However, sale goods are final. Dogs are welcome.\n\n'
        filler
    } >doc.md
    assert_eq '[…]
Refunds are paid in five days. However, sale goods are final. […]' "$(kept 'refunds paid days' --budget 20)"
    assert_json out 'map(select(.kind == "evidence"))[0] | .trimmed and .lines == [5, 5]'
    assert_eq "$(ctx-retrieve --task refunds doc.md | values evidence id)" "$(values evidence id out)"
    assert_no_output kept 'refunds paid days' --budget 10
    assert_eq budget "$(values dropped reason out)"
}

test_trimming_keeps_lead_ins_heads_and_whole_code() {
    {
        filler
        printf 'These cannot be sent back:\n\n- socks\n- vouchers\n- perfume\n- kayaks\n\n'
        printf '| country | fee |\n| --- | --- |\n| Spain | 4 |\n| Peru | 9 |\n| Norway | 7 |\n\n'
        printf '~~~sh\nstop. Now\n\nfrobnicate --all\n\nstart. Later\n~~~\n\n'
        filler
    } >doc.md
    kept kayaks >text
    assert_has text 'These cannot be sent back:'
    assert_lacks text socks
    kept Norway >text
    assert_has text '| country | fee |'
    assert_lacks text Spain
    assert_eq 7 "$(kept frobnicate | sed -n '/^~~~sh/,/^~~~$/p' | wc -l)"
}

# shellcheck disable=SC2016 # The backquotes are Markdown.
test_trimming_keeps_a_term_with_its_meaning_and_code_with_its_sentence() {
    printf '%s\n\n' '# Options' '`-a`' '`--all`' 'Copy every file. Links are followed.' \
        '`--quick`' 'Skip the checksums. Memory use is halved.' '# Restoring' \
        'The usual way to restore an archive is' $'```\nunpack <file\n```' \
        'where file is yours.' 'Batch mode is faster. When using this mode, errors are fatal.' >doc.md
    kept 'Is memory halved?' --budget 30 >text
    assert_has text '`--quick`'
    assert_lacks text '`--all`'
    kept 'Are links followed?' --budget 30 >text
    assert_has text '`-a`'
    assert_has text '`--all`'
    kept 'usual way to restore an archive' --budget 30 >text
    assert_has text 'unpack <file'
    kept 'fatal errors' --budget 30 >text
    assert_has text 'Batch mode'
}

test_trimming_gives_a_list_its_lead_in_and_a_row_its_footnote() {
    printf '%s\n\n' 'The following are not covered.' $'- Water damage\n- Cracked screens' \
        'Our van is blue. The sky is grey. Delivery is free.' \
        $'| Size | Fee |\n|---|---|\n| Small | 1* |\n| Large | 3 |' '*Weekdays at noon.' >doc.md
    kept 'water damage' >text
    assert_has text 'not covered'
    kept 'Is delivery free?' >text
    assert_has text 'Delivery is free'
    assert_lacks text 'not covered'
    kept small --budget 35 >text
    assert_has text Weekdays
}

test_trimmed_evidence_is_within_any_budget() {
    for budget in 5 17 40 90 200; do
        ctx-retrieve --task 'refund for a returned parcel' --tenant acme -k 9 --trim --budget $budget \
            "$FIXTURES/support/docs" | jq -j 'select(.kind == "evidence") | .text' >text
        [ "$(ctx-tokens <text)" -le $budget ] || fail "over $budget"
    done
    assert_has text 'Refunds take five days'
}

test_a_passage_that_just_misses_the_budget_leaves_room_for_others() {
    printf '%s\n\n' 'Set the fee like this:' $'```\nfee = 1\nfee = 2\nfee = 3\n```' 'Lunch is free.' \
        'A fee is set.' 'Parking is free.' >doc.md
    for budget in {12..40}; do
        [ -n "$(kept 'set the fee' --budget "$budget")" ] || fail "nothing within $budget"
    done
}

test_trimming_keeps_one_definition_of_a_list() {
    printf '%s\n\n' 'The levels are:' $'  none\n    All may enter.' $'  guest\n    Only the hall is open.' \
        $'  staff\n    Every door is open.' >doc.md
    assert_eq $'The levels are:\n[…]\n  guest\n    Only the hall is open.\n[…]' "$(kept guest --budget 22)"
}

test_a_reranker_judges_the_passages_too() {
    printf 'The fee is low.\n\nLunch is free.\n\nParking is free.\n\nThe fee is nine euros.\n' >doc.md
    assert_eq $'[…]\nThe fee is nine euros.' \
        "$(kept fee --budget 10 --rerank 'jq "if .text | test(\"nine\") then 9 else -9 end"')"
}

test_an_embedder_judges_the_passages_too() {
    printf 'The fee is low.\n\nLunch is free.\n\nParking is free.\n\nThe fee is nine euros.\n' >doc.md
    echo '{data: .input | map({embedding: (if test("low|cost") then [1, 0] else [0, 1] end)})}' >vectors.jq
    start_mock <<<"{\"run\": \"jq -c -f $PWD/vectors.jq\"}"
    assert_eq $'[…]\nThe fee is nine euros.' "$(kept 'fee cost' --budget 10)"
    assert_eq $'The fee is low.\n[…]' "$(kept 'fee cost' --budget 10 --embed "$MOCK" --embed-model toy)"
}

test_abstaining_says_so_and_fails_required_evidence() {
    manual
    assert_eq docs/password.md "$(docs 'How do I reset my password?' --abstain)"
    assert_json out 'last.confidence > 0.5'
    assert_eq docs/x100.md "$(docs 'And on the older one?' -k 1 --history chat.jsonl --abstain)"
    task='Which page of the atlas shows the rivers of Peru?'
    assert_eq docs/password.md "$(docs "$task" --abstain 0)"
    assert_no_output docs "$task" --abstain
    assert_json out 'map(select(.kind == "dropped")) == map(select(.reason == "abstain")) and last.confidence < 0.5'
    assert_eq abstain "$(values dropped reason out)"
    mv out stream
    expect 5 ctx-pack --model gpt-5.4-mini --no-policy --require-evidence stream
    expect_error 2 'from 0 to 1' ctx-retrieve --task x --abstain 40 docs
}

test_a_follow_up_needs_a_weaker_match_than_a_first_question() {
    manual
    confidence() { ctx-retrieve --task 'Does it last long in the cold?' "$@" docs | values end confidence; }
    # The turn adds no word that the message lacks, so only the wording counts.
    echo '{"role":"user","content":"Cold?"}' >turn.jsonl
    jq -ne "$(confidence --history turn.jsonl) > $(confidence) + 0.1" >/dev/null
}

test_among_few_subjects_a_passage_that_stands_out_by_meaning_is_served() {
    manual
    # A question's cosine is 0.4 with the warranty if it has "broke", and with all if it has "shop".
    cat >vectors.jq <<'END'
{data: .input | map({embedding: (if test("broke") then [0.4, 0, 0.92] elif test("shop") then [0.4, 0.4, 0.82]
    elif test("warranty") then [1, 0, 0] else [0, 1, 0] end)})}
END
    start_mock <<<"{\"run\": \"jq -c -f $PWD/vectors.jq\"}"
    local options=(--embed "$MOCK" --embed-model toy --abstain)
    assert_eq docs/warranty.md "$(docs 'Mine broke' "${options[@]}")"
    assert_no_output docs 'Where is the shop?' "${options[@]}"
    # Among many, some passage comes that close by chance.
    seq 400 | jq -c '{id: ., text: "Note \(.)"}' >docs/notes.jsonl
    assert_no_output docs 'Mine broke' "${options[@]}"
}

test_a_model_that_puts_all_texts_close_together_vouches_for_none() {
    manual
    start_mock <<<'{"run": "jq -c \"{data: .input | map({embedding: (if test(\\\"Mona\\\") then [4, 3] else [1, 0] end)})}\""}'
    for source in docs docs/warranty.md; do
        ctx-retrieve --task 'Who painted the Mona Lisa?' --embed "$MOCK" --embed-model toy --abstain "$source" >out
        assert_eq abstain "$(values dropped reason out)"
    done
    ctx-retrieve --task 'What does the warranty cover?' --embed "$MOCK" --embed-model toy --abstain "$source" >out
    assert_has out 'two years'
}

test_small_talk_gets_nothing() {
    manual
    printf 'Hello! Thanks for your help. Good morning, how are you?\n' >docs/welcome.md
    for task in 'Hello!' 'Thanks a lot for your help' 'Good morning, how are you?'; do
        assert_no_output docs "$task" --history chat.jsonl --abstain 0
        assert_json out 'last.confidence == 0'
    done
    assert_eq docs/password.md "$(docs 'Hello, how do I reset my password?' -k 1 --abstain)"
}

test_a_greeting_is_not_to_be_answered_with_doubt() {
    manual
    docs 'Hi there!' --abstain
    assert_eq 'Hi there!' "$(ctx-pack --no-policy -m gpt-4o -f user out)"
    mv out stream
    expect_error 5 'evidence is required' ctx-pack --no-policy -m gpt-4o --require-evidence stream
    docs 'Hi, who won the cup?' --abstain
    ctx-pack --no-policy -m gpt-4o -f user out >prompt
    assert_has prompt 'No evidence was found'
}

test_a_misspelt_word_is_read_as_a_near_one() {
    manual
    for task in waranty warrnaty 'what does the warrenty cover'; do
        assert_eq docs/warranty.md "$(docs "$task")"
    done
    docs pasword --why docs/password.md >/dev/null
    assert_has out "'pasword' was read as 'password'"
    assert_json out 'last.corrected == {pasword: "password"}'
    # A word in its own right is no slip.
    assert_no_output docs 'cages'
}

test_hidden_documents_change_no_confidence_and_suggest_no_spelling() {
    manual
    ask() {
        for task in 'zanzibarr' 'warranty in Zanzibar' 'And the older one?'; do
            ctx-retrieve --task "$task" --history chat.jsonl --trim --abstain --why docs/x100.md docs
        done
    }
    ask >before
    printf -- '---\nacl: [user:boss]\n---\nThe older Zanzibar battery warranty.\n' >docs/secret.md
    ask | cmp - before
    assert_eq docs/secret.md "$(docs zanzibarr --user boss)"
}

# logged TASK ANSWER: a whole request of the support agent, checked.
logged() {
    ctx-instr "$FIXTURES/support/policy.yaml" --task "$1" --tenant acme --user ana --now 2026-02-01 |
        ctx-remember recall --store m.db --missing-ok --history "$FIXTURES/support/chat.jsonl" |
        ctx-retrieve "$FIXTURES/support/docs" --tools "$FIXTURES/support/tools.json" |
        ctx-pack --model gpt-5.4-mini >pack
    echo "$2" | ctx-check --response - pack 2>/dev/null || :
}

test_citations_are_numbered_for_a_reader() {
    printf '%s\n' '{"kind":"request","task":"t"}' \
        '{"kind":"evidence","id":"a","text":"A","title":"Fees","headings":"Fees > Abroad","source":"https://example.com/fees"}' \
        '{"kind":"evidence","id":"b","text":"B","headings":"page 3","doc":"terms.pdf"}' |
        ctx-pack --model gpt-5.4-mini --no-policy >pack
    echo 'One [chunk:b]. Two [chunk:a, chunk:b] [chunk:a]. Three (chunk: a).' >answer
    assert_eq 'One [1]. Two [2][1]. Three [2].

Sources:
[1] page 3: terms.pdf
[2] Fees, Abroad: https://example.com/fees' "$(ctx-check --response answer --format numbered pack)"
    echo 'Made up [chunk:z].' >answer
    expect 1 ctx-check --response answer --format numbered pack
    assert_no_output cat out
}

test_a_request_that_went_wrong_becomes_a_case() {
    {
        logged 'How long do refunds take?' 'I do not know.'
        logged $'Refunds: "when"\n- now?\u2028#' 'At once [chunk:f00d].'
    } >log
    ctx-eval --draft-cases log >case.yaml
    assert_eq 1 "$(grep -c '^- case' case.yaml)"
    expect 1 ctx-eval case.yaml
    assert_has out f00d
    sed -i 's/At once \[chunk:f00d\]/I do not know/' case.yaml
    expect 0 ctx-eval case.yaml
}

test_a_drafted_case_keeps_the_tool_loop() {
    jq -n --argjson steps 12 --argjson lines 40 -f "$FIXTURES/requests/loop.jq" | ctx-unpack |
        ctx-pack --budget 5000 >unpacked
    ctx-instr "$FIXTURES/support/policy.yaml" --task 'Where is it?' |
        ctx-retrieve --tools "$FIXTURES/support/tools.json" --all-tools | ctx-pack -m gpt-4o |
        cat - <(echo '{"kind":"response","finish":"tool_calls","tool_calls":[{"id":"c","name":"get_order","arguments":{}}]}
            {"kind":"turn","role":"tool","tool_call_id":"c","content":"In Lima."}') | ctx-pack -m gpt-4o >own
    for log in unpacked own; do
        ctx-eval --draft-cases $log >case.yaml
        assert_lacks case.yaml 'history:'
        jq -s '.[] | select(.kind == "turn") | .content' $log | tail -n 1 | sed 's/^/    - contains: /' >>case.yaml
        expect 0 ctx-eval case.yaml
    done
    assert_lacks case.yaml 'response:'
    echo '    - tool: [get_order, send_invoice, start_return, track_parcel]' >>case.yaml
    expect 0 ctx-eval case.yaml
}

test_a_sweep_draws_what_trimming_saves() {
    cat >cases.yaml <<END
defaults: {tenant: acme, sources: $FIXTURES/support/docs, model: gpt-5.4-mini}
cases:
  - {task: "How long do refunds take?", assertions: [contains: five days]}
  - {task: "How long does it take to boil an egg?", assertions: [no_evidence, uncertain_without_evidence]}
  - {task: "Why is that?", assertions: [evidence: docs/refunds.md],
     fixture: {history: [How long do refunds take, Five days]}}
END
    expect 0 ctx-eval --sweep trim=false,true --sweep abstain=false,true cases.yaml
    assert_has out 'smallest context that passes: trim=true abstain=true'
    grep -q '^    100% |.*\*' out
}

run_tests
