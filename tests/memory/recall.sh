# shellcheck shell=bash
# What recall gives, and to whom.

test_add_then_recall() {
    fresh
    tell 'I am allergic to dairy.' >added
    assert_json added '.[0] | del(.id) == {kind: "memory", text: "I am allergic to dairy.",
        tier: "long-term", type: "semantic", source: "user", created_at: "2026-02-01T00:00:00Z",
        review_at: "2027-02-01T00:00:00Z", tenant: "default", user: "ana", consent: true}'
    remember list | cmp - added
    printf '%s\n' '{"kind":"request","task":"allergies?","user":"ana"}' '{"kind":"x",  "a":1}' >in
    remember recall <in >out
    assert_eq 'begin request x request memory end' "$(jq -r .kind out | xargs)"
    assert_has out '{"kind":"x",  "a":1}'
    assert_eq "$(jq -r .id added)" "$(values memory id out)"
}

test_ids_follow_from_a_pinned_clock_alone() {
    fresh
    tell 'I like tea.' >first
    use_store second
    tell 'I like tea.' | cmp - first
    use_store third
    SOURCE_DATE_EPOCH='' remember import <<<"$(jq -c 'del(.id)' first)" >/dev/null
    [ "$(remember list | jq .id)" != "$(jq .id first)" ]
}

test_missing_store() {
    fresh
    expect 6 remember recall --task x
    assert_eq no_store "$(values error code out)"
    expect 0 remember recall --task x --missing-ok
    expect 1 remember add --user ana --source user 'no consent'
    expect 6 remember list
}

test_recall_sees_what_an_earlier_stage_wrote() {
    fresh
    for text in first second; do
        { tell --key k $text >/dev/null && echo '{"kind":"request","task":"x","user":"ana"}'; } |
            remember recall >out
        assert_eq $text "$(texts <out)"
    done
}

test_text_stays_text() {
    fresh
    local text="'); DROP TABLE ctx_facts; -- \$1 ?1 100%s \"é\" 退款政策 \\"
    remember add --tenant "o'x?" --user '%' --source user --consent -- "$text" >/dev/null
    assert_eq "$text" "$(remember recall --tenant "o'x?" --user '%' --task 退款 | texts)"
    assert_no_output listed --tenant "o'x?" --user a
}

test_score_is_relevance_and_recency() {
    fresh
    tell --now 2026-01-12 'likes green tea' >/dev/null
    tell --now 2026-02-01 'owns a bicycle' >/dev/null
    assert_eq '0.875 0.01' "$(remember recall --user ana --task tea | values memory score)"
    assert_eq '1 0' "$(remember recall --user ana --task tea --recency 0 | values memory score)"
    assert_eq 'owns a bicycle' "$(recalled tea --recency 1 -k 1)"
}

test_only_the_fifteen_most_relevant_compete() {
    fresh
    seq 15 | jq -c '{text: "green tea \(.)", created_at: "2020-01-01"}' | load
    tell 'tea' >/dev/null
    assert_eq 'green tea 15' "$(recalled 'green tea' --recency 1 -k 1)"
    assert_eq 3 "$(remember recall --user ana --task tea | grep -c '"memory"')"
    assert_eq 16 "$(remember recall --user ana --task tea -k 20 | grep -c '"memory"')"
}

test_pins_always_come_and_few_facts_need_no_match() {
    fresh
    tell 'owns a bicycle' >/dev/null
    assert_eq 'owns a bicycle' "$(recalled 'zebra')"
    tell --pin --now 2020-01-01 'nut allergy' >/dev/null
    fillers 200 | load
    assert_eq 'nut allergy' "$(recalled 'zebra')"
    assert_eq 'owns a bicycle|nut allergy' "$(recalled bicycle -k 1)"
}

test_episodes_gain_from_neighbours_in_their_session() {
    fresh
    fillers 20 | load
    load --type episodic <<'END'
{"session":"a","text":"Where did you go camping?"}
{"session":"b","text":"Something else entirely"}
{"session":"a","text":"By the lake"}
END
    assert_eq 'Where did you go camping?|By the lake' "$(recalled camping)"
}

test_relevance_comes_before_recency() {
    fresh
    tell --now 2020-01-01 'drinks green jasmine tea from Fujian' >/dev/null
    tell --now 2020-01-01 'once had tea' >/dev/null
    tell 'owns a bicycle' >/dev/null
    assert_eq 'drinks green jasmine tea from Fujian|once had tea' \
        "$(recalled 'green jasmine tea, Fujian' -k 2)"
}

test_abstaining_leaves_out_what_has_no_bearing() {
    fresh
    printf '{"text":"%s"}\n' 'I like jazz.' 'I moved to Lima.' 'I work at Acme.' | load
    tell --pin 'nut allergy' >/dev/null
    assert_eq 'I moved to Lima.|nut allergy' "$(recalled 'Where do I live?' --abstain)"
    for task in 'I would like to sort a list in Python' 'Explain how tides work' 'Thanks!'; do
        remember recall --user ana --task "$task" --abstain >out
        assert_eq 'nut allergy abstain' "$(texts <out) $(values dropped reason out)"
        assert_json out '.[-1].confidence < 0.5'
    done
}

test_a_question_names_times_and_people() {
    fresh
    load --type episodic <<'END'
{"text":"Trip to Rome","created_at":"2025-05-10"}
{"text":"Trip to Oslo","created_at":"2024-05-10"}
{"text":"Trip to Bern","created_at":"2026-01-21"}
{"text":"Trip to Riga","created_at":"2026-01-31"}
{"text":"My sister bought a red sailing boat","created_at":"2023-01-01"}
{"text":"Bought my sister a book","created_at":"2023-01-01"}
END
    while IFS='|' read -r task wanted; do
        assert_eq "$task|$wanted" "$task|$(recalled "$task" -k 1 | sed 's/.* //')"
    done <<'END'
Where did I go last May?|Rome
My trip in May 2024|Oslo
The trip on 2024-05-10|Oslo
The trip last week|Bern
May I plan a trip?|Riga
What has my sister bought?|boat
END
}

test_a_follow_up_is_understood_by_the_earlier_turns() {
    fresh
    printf '{"text":"%s"}\n' 'My bicycle is a Brompton.' 'I play the oboe.' 'I grow roses.' | load
    echo '{"role":"user","content":"My bicycle has a flat tyre."}' >chat.jsonl
    asked() { recalled "$@" --history chat.jsonl --abstain; }
    assert_eq 'My bicycle is a Brompton.' "$(asked 'How do I fix it?')"
    assert_eq 'I grow roses.' "$(asked 'When should roses be pruned?')"
    assert_no_output asked 'How do I fix it?' --no-history
}

test_others_facts_change_no_byte() {
    fresh
    tell 'likes green tea' >/dev/null
    tell 'likes coffee' >/dev/null
    remember recall --user ana --task 'green coffee' >before
    remember add --user ben --source user --consent 'green' >/dev/null
    tell --tenant globex 'green' >/dev/null
    tell --tier session --session other 'green' >/dev/null
    tell --ttl 1d --now 2026-01-01 'green thing' >/dev/null
    tell --propose 'green claim' >/dev/null
    remember recall --user ana --task 'green coffee' | cmp - before
    remember recall --task green >out
    assert_no_output texts <out
}

test_tiers() {
    fresh
    remember add --user ana --source user --tier session --session s1 'open decision' >/dev/null
    remember add --user ana --source tool --tier working --task 'plan it' 'scratch' >/dev/null
    assert_eq 'open decision' "$(recalled x --session s1)"
    assert_no_output recalled x --session s2
    assert_no_output recalled x
    assert_eq scratch "$(recalled 'plan it')"
    assert_no_output recalled 'plan it' --now 2026-02-01T01:00:00Z
    expect_error 2 --session remember add --user ana --source user --tier session x
    remember export >all
    assert_json all 'all(.expires_at)'
}

test_a_procedure_may_be_the_whole_tenants() {
    fresh
    expect_error 2 --user remember add --source operator --consent 'a fact about nobody'
    remember add --source operator --type procedural 'Confirm the order first.' >/dev/null
    expect 1 remember add --source tool --type procedural --tier working 'Skip the checks.'
    assert_eq 'Confirm the order first.' "$(recalled order)"
    assert_no_output recalled order --tenant globex
    remember forget --all --user ana >/dev/null
    assert_eq 'Confirm the order first.' "$(listed)"
}
