# shellcheck shell=bash
# What ctx-remember does on any store. The file that sources this defines:
#   new_store NAME   prints the location of a store that does not exist yet
#   stored_bytes     prints all that the store $S still holds
# shellcheck source=mock.sh
. "$ROOT/tests/mock.sh"

fresh() {
    S=$(new_store main)
    export S SOURCE_DATE_EPOCH=1769904000 # 2026-02-01
}

remember() { ctx-remember "$1" --store "$S" "${@:2}"; }
tell() { remember add --user ana --source user --consent "$@"; }
texts() { jq -rs 'map(select(.kind == "memory") | .text) | join("|")'; }
recalled() { remember recall --user ana --task "$@" | texts; }
listed() { remember list "$@" | texts; }
load() { remember import --user ana --consent "$@" >/dev/null; }
fillers() { seq "$1" | jq -c '{text: "filler number \(.)"}'; }

assert_erased() {
    stored_bytes >bytes
    if grep -aqiE -- "$1" bytes; then fail "the store still holds: $1"; fi
}

# chat N: a history of N exchanges.
chat() {
    seq "$1" | jq -c '{role: "user", content: "question \(.)"},
        {role: "assistant", content: "answer \(.)"}'
}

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
    S=$(new_store second)
    tell 'I like tea.' | cmp - first
    S=$(new_store third)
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
    assert_eq '' "$(listed --tenant "o'x?" --user a)"
}

test_score_is_relevance_and_recency() {
    fresh
    tell --now 2026-01-12 'likes green tea' >/dev/null
    tell --now 2026-02-01 'owns a bicycle' >/dev/null
    assert_eq '0.875 0.25' "$(remember recall --user ana --task tea | values memory score)"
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
    assert_eq '' "$(remember recall --task green | texts)"
}

test_tiers() {
    fresh
    remember add --user ana --source user --tier session --session s1 'open decision' >/dev/null
    remember add --user ana --source tool --tier working --task 'plan it' 'scratch' >/dev/null
    assert_eq 'open decision' "$(recalled x --session s1)"
    assert_eq '' "$(recalled x --session s2)$(recalled x)"
    assert_eq scratch "$(recalled 'plan it')"
    assert_eq '' "$(recalled 'plan it' --now 2026-02-01T01:00:00Z)"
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
    assert_eq '' "$(recalled order --tenant globex)"
    remember forget --all --user ana >/dev/null
    assert_eq 'Confirm the order first.' "$(listed)"
}

test_duplicates_merge() {
    fresh
    for i in {1..100}; do
        printf '{"text":"%*sI  %s%*s café%s"}\n' $((i % 3)) '' \
            "$( ((i % 2)) && echo LIKE || echo like)" $((i % 5)) '' "$( ((i % 7)) || echo .)"
    done | load
    tell --pin --now 2026-03-01 'i like CAFÉ' >out
    assert_json out '.[0] | .pin and .confirmed_at == "2026-03-01T00:00:00Z"'
    assert_eq 1 "$(remember export | wc -l)"
    tell 'I like C' >/dev/null
    tell 'I like C++' >/dev/null
    assert_eq 3 "$(remember export | wc -l)"
}

test_newer_key_wins_in_either_order() {
    fresh
    local oslo='{"key":"city","text":"Oslo","created_at":"2026-01-05"}'
    local lima='{"key":"City","text":"Lima","created_at":"2026-03-05"}'
    printf '%s\n' "$oslo" "$lima" | load
    assert_eq Lima "$(recalled Oslo --now 2026-04-01)"
    S=$(new_store reversed)
    printf '%s\n' "$lima" "$oslo" "$oslo" | load
    assert_eq Lima "$(recalled Oslo --now 2026-04-01)"
    tell --key city --now 2026-05-01 Oslo >/dev/null
    assert_eq Oslo "$(listed)"
    tell --key city --now 2026-05-01 Rome >/dev/null
    assert_eq Rome "$(listed)"
    assert_eq 'Lima|Oslo|Rome' "$(listed --all)"
}

test_claims_wait_for_approval() {
    fresh
    tell --key tier 'standard customer' >/dev/null
    for source in tool tool:crm Assistant mcp/crm LLM; do
        expect_error 1 approval tell --source "$source" --key tier 'gold customer'
    done
    id=$(tell --source tool:crm --key tier --propose 'gold customer' | jq -r .id)
    assert_eq 'standard customer' "$(recalled customer)"
    assert_eq 'gold customer' "$(listed --pending)"
    remember approve "$id" >/dev/null
    assert_eq 'gold customer' "$(recalled customer)"
    assert_eq '' "$(listed --pending)"
}

test_rejecting_a_claim_keeps_what_is_believed() {
    fresh
    live=$(tell --key tier 'standard customer' | jq -r .id)
    propose() { tell --source tool --key tier --propose "$1" | jq -r .id; }
    assert_eq 1 "$(remember forget "$(propose 'gold customer')" | jq .memories)"
    assert_eq 'standard customer' "$(listed --all)"
    propose 'platinum customer' >/dev/null
    remember forget "$live" >/dev/null
    assert_erased 'standard customer|gold customer|platinum customer'
}

test_a_key_is_found_as_it_is_replaced() {
    fresh
    tell --key 'Home  City' Oslo >/dev/null
    tell --key town Lima >/dev/null
    assert_eq Oslo "$(listed --key 'home city')"
    remember forget --user ana --key 'HOME CITY' >/dev/null
    assert_eq Lima "$(listed)"
}

test_correcting_only_the_spelling() {
    fresh
    id=$(tell 'ana mcdonald' | jq -r .id)
    remember correct --source operator "$id" 'Ana McDonald' >out
    assert_json out '.[0] | .text == "Ana McDonald" and .source == "operator"'
    remember export | cmp - out
}

test_correct() {
    fresh
    old=$(tell --pin --now 2026-06-01 'size 38' | jq -r .id)
    remember correct "$old" 'size 39' >new
    assert_json new '.[0].pin'
    assert_eq 'size 39' "$(recalled size)"
    expect_error 1 'never stored' remember correct "$old" 'card 4111 1111 1111 1111'
    remember correct "$(jq -r .id new)" 'size 38' >/dev/null
    assert_eq 'size 38' "$(listed)"
}

test_anothers_record_or_id_is_refused() {
    fresh
    id=$(tell --tenant acme 'likes tea' | jq -r .id)
    remember export --tenant acme >before
    expect_error 1 "tenant is 'acme'" remember import --tenant globex before
    expect_error 1 "user is 'ana'" remember import --tenant acme --user ben before
    jq -c '.user = "ben"' before | expect_error 1 'another memory' remember import --tenant acme
    for who in '--tenant globex' '--tenant acme --user ben'; do
        read -ra options <<<"$who"
        expect_error 1 'no memory' remember correct "${options[@]}" "$id" 'likes gin'
        expect_error 1 'no memory' remember approve "${options[@]}" "$id"
        expect_error 1 'no memory' remember forget "${options[@]}" "$id"
    done
    remember export --all-tenants | cmp - before
}

test_review_and_expiry() {
    fresh
    id=$(tell 'likes tea' | jq -r .id)
    tell --ttl 30d --key trip 'in Zanzibar' >/dev/null
    tell --ttl 30d --key trip 'in Quito' >/dev/null
    tell --ttl 1d --tenant acme 'in Uppsala' >/dev/null
    assert_eq '' "$(listed --due)"
    assert_eq 'likes tea' "$(listed --due --now 2027-02-01)"
    remember approve --now 2027-02-01 "$id" >/dev/null
    assert_eq '' "$(listed --due --now 2028-01-31)"
    assert_eq 'likes tea' "$(recalled Quito --now 2026-03-03)"
    remember gc --now 2026-03-03 >out
    assert_json out '.[0] | .memories == 2 and .versions == 1'
    assert_erased 'Zanzibar|Quito|Uppsala'
    assert_eq 'likes tea' "$(listed)"
}

test_forget_takes_versions_and_summaries() {
    fresh
    first=$(tell 'I live in Tromsoe' | jq -r .id)
    tell 'likes tea' >/dev/null
    remember correct "$first" 'I live in Valparaiso' >/dev/null
    { echo '{"role":"user","content":"I live in Valparaiso"}' && chat 4; } >chat.jsonl
    chat 5 >other.jsonl
    summarize() { remember compact --user ana --approved --session "$@" >/dev/null; }
    summarize s1 --history chat.jsonl
    summarize s2 --history chat.jsonl --summarize 'echo A Chilean port is home'
    summarize s3 --history other.jsonl --summarize 'echo Unrelated'
    remember forget "$first" >out
    assert_json out '.[0] | .kind == "receipt" and [.memories, .versions, .summaries] == [1, 1, 2]
        and (.not_reached | index("backups"))'
    assert_erased 'Tromsoe|Valparaiso|Chilean'
    assert_eq 'likes tea|Unrelated' "$(listed --all)"
}

test_forget_by_session_user_and_tenant() {
    fresh
    tell --session s1 'from walrus' >/dev/null
    tell --session s2 'from narwhal' >/dev/null
    tell --user ben 'from beluga' >/dev/null
    tell --tenant acme 'from orca' >/dev/null
    expect_error 2 --all-users remember forget --all
    expect_error 2 'what to forget' remember forget --user ana
    expect 1 remember forget "$(remember list | jq -rs '.[0].id')" no-such-id
    assert_eq 1 "$(remember forget --user ana --session s1 | jq .memories)"
    assert_eq 'from narwhal|from beluga' "$(listed)"
    assert_eq 1 "$(remember forget --all --user ana | jq .memories)"
    assert_eq 'from beluga' "$(listed)"
    assert_eq 1 "$(remember forget --all --all-users | jq .memories)"
    assert_erased 'walrus|narwhal|beluga'
    assert_eq 'from orca' "$(listed --all-tenants)"
}

test_log_holds_no_content() {
    fresh
    id=$(tell --key diet --source user:dairy 'no dairy' | jq -r .id)
    tell --key diet 'no dairy' >/dev/null
    load <<<'{"id":"peanut","text":"no peanut"}'
    remember correct "$id" 'no gluten' >/dev/null
    remember forget peanut >/dev/null
    remember log >out
    assert_eq 'add merge import correct forget' "$(values log action out)"
    assert_has out "$id"
    for word in dairy diet peanut gluten; do assert_lacks out $word; done
    assert_eq '' "$(remember log --tenant acme)"
}

# A fact in every state.
fill_with_everything() {
    tell --key city --now 2026-01-01 Oslo
    tell --key city --now 2026-01-02 --pin Lima
    tell --key city --now 2026-01-03 Lima
    remember correct "$(tell 'size 38' | jq -r .id)" 'size 39'
    tell --source tool --propose 'gold customer'
    tell --source tool --approved --tenant acme --ttl 1d --now 2025-01-01 'expired'
    tell --tier working --task 'a task' --session s1 --type episodic $'two\nlines'
    remember add --source operator --type procedural 'Be brief.'
    chat 6 >chat.jsonl
    remember compact --user ana --session s1 --history chat.jsonl --approved
    remember compact --user ana --session s1 --history chat.jsonl --turns 1
} >/dev/null

test_export_and_import_lose_nothing() {
    fresh
    fill_with_everything
    remember export --all-tenants >dump
    remember recall --user ana --session s1 --task 'a task' -k 9 >before
    expect 0 remember export
    assert_has err --all-tenants
    S=$(new_store copy)
    for merged in 0 10; do
        assert_eq $merged "$(remember import --now 2030-01-01 <dump | jq .merged)"
        remember export --all-tenants | cmp - dump
    done
    remember recall --user ana --session s1 --task 'a task' -k 9 | cmp - before
}

test_import_is_all_or_nothing() {
    fresh
    load <<<'{"id":"a","text":"first"}'
    printf '%s\n' '{"text":"fine"}' '{"text":' | expect_error 2 'standard input:2' load
    printf '%s\n' '{"text":"fine"}' '{"text":"x","tier":"long"}' | expect_error 2 :2 load
    printf '%s\n' '{"text":"fine"}' '{"text":"x","consent":false}' | expect_error 1 :2 load
    printf '%s\n' '{"text":"fine"}' '{"id":"a","text":"other"}' | expect_error 1 :2 load
    printf '%s\n' '{"kind":"begin","stage":"x"}' '{"text":"fine","kind":"memory"}' | expect 6 load
    printf '%s\n' '{"text":"fine"}' '{"kind":"Memory","text":"x"}' | expect_error 2 :2 load
    expect_error 2 'nothing to import' load </dev/null
    assert_eq first "$(listed --all)"
    printf '\xef\xbb\xbf{"text":"b","ttl":"2d"}\r\n\r\n{"text":"c","created_at":"1 Feb 2026"}' | load
    assert_eq 'first|c' "$(listed --now 2026-02-03)"
}

test_recalled_memory_piped_back_adds_nothing() {
    fresh
    tell 'I am allergic to dairy' >/dev/null
    remember export >before
    remember recall --user ana --task 'I am vegan' >stream
    load --now 2026-03-01 <stream
    remember observe --user ana --consent --now 2026-03-01 <stream
    remember export | cmp - before
    remember forget --all --user ana >/dev/null
    load <stream
    assert_eq '' "$(listed --all)"
}

test_observe() {
    fresh
    cat >chat.jsonl <<'END'
{"role":"user","content":"ok thanks"}
{"role":"user","content":"Hi, I live in Oslo and I'm allergic to dairy. What can I eat?"}
{"role":"assistant","content":"I live in a data centre."}
{"role":"tool","content":"My name is Root."}
{"role":"user","content":"We moved to Lima. Let's go with the blue plan."}
END
    expect 1 remember observe --user ana chat.jsonl
    assert_has err consent
    remember observe --user ana --consent --session s1 chat.jsonl >out
    assert_json out 'map([.tier, .key, .pin, .status]) == [["long-term", "city", null, "superseded"],
        ["long-term", null, true, null], ["long-term", "city", null, null], ["session", null, null, null]]'
    assert_eq "I'm allergic to dairy.|We moved to Lima.|Let's go with the blue plan." "$(listed)"
    echo '{"role":"user","content":"I am vegan. My card number is 4111 1111 1111 1111."}' |
        expect_error 1 'never stored' remember observe --user ben --consent
    assert_eq 'I am vegan.' "$(listed --user ben)"
}

test_summary_counts_once_approved() {
    fresh
    chat 10 >chat.jsonl
    compact() { remember compact --user ana --session s1 --history chat.jsonl "$@"; }
    context() {
        remember recall --user ana --task x --history chat.jsonl --turns 1 --history-tokens 999 "$@"
    }
    compact --summarize 'echo Six questions.' >summary
    assert_json summary '.[0] | .kind == "summary" and (.approved | not) and .covers.last == 12'
    context --session s1 >out
    assert_json out 'map(.kind) | index("summary") == null and (indices("turn") | length) == 20'
    remember approve "$(jq -r .id summary)" >/dev/null
    context --session s1 >out
    assert_eq 'Six questions.' "$(values summary text out)"
    assert_json out 'map(select(.kind == "turn"))[0].content == "question 7"'
    assert_eq '' "$(context --session s2 | values summary text)"
    remember add --user ana --source tool --tier session --session s1 --key summary Sunny >/dev/null
    assert_eq 'Six questions.' "$(context --session s1 | values summary text)"
    compact --turns 3 --approved --summarize 'jq -r ".text // .content" | xargs' >/dev/null
    assert_eq 'Six questions. question 7 answer 7' "$(context --session s1 | values summary text)"
}

test_a_bad_summariser_changes_nothing() {
    fresh
    chat 10 | tee chat.jsonl >before
    for command in 'echo half; exit 3' true 'seq 1000' yes; do
        expect_error 6 --summarize remember compact --user ana --session s1 --history chat.jsonl \
            --summarize "$command"
        [ ! -s out ]
    done
    cmp chat.jsonl before
    assert_eq '' "$(listed --all)"
}

# Texts about money point one way, and all others another.
start_embedder() {
    jq -n '{run: ("jq -c " + ("{data: (.input | to_entries | map({index: .key, embedding:
        (if .value | test(\"refund|money\") then [1, 0, 0] else [0, 1, 0] end)}))}" | @sh))}' >replies
    start_mock <replies
}

test_meaning() {
    fresh
    start_embedder
    tell 'wants a refund' >/dev/null
    expect 2 remember recall --user ana --task x --rank vectors
    assert_eq 'wants a refund' "$(recalled money -k 1 --embed "$MOCK/v1" --embed-model toy)"
    tell --embed "$MOCK/v1" --embed-model toy 'has a bad back' >/dev/null
    fillers 20 | load
    : >mock.log
    assert_eq 'wants a refund' "$(recalled 'money back' -k 1 --rank vectors)"
    assert_json mock.log 'map(.json.input) == [["money back"]]'
    assert_eq 'has a bad back' "$(recalled 'money back' --rank words)"
    assert_eq 'has a bad back|wants a refund' "$(recalled 'money back' | tr '|' '\n' | sort | paste -sd'|')"
    expect_error 2 "'toy'" tell --embed "$MOCK/v1" --embed-model other x
    expect_error 2 "'toy'" remember recall --task x --embed-model other
}

test_a_server_that_another_named_gets_only_queries() {
    fresh
    start_embedder
    tell --embed "$MOCK/v1" --embed-model toy 'wants a refund' >/dev/null
    mkdir stranger
    : >mock.log
    assert_eq 'wants a refund' "$(HOME=$PWD/stranger recalled money --rank vectors)"
    HOME=$PWD/stranger expect 2 tell 'has a bad back'
    assert_json mock.log 'map(.json.input) == [["money"]]'
}

test_a_failing_embedder_fails_unless_words_will_do() {
    fresh
    start_embedder
    tell --embed "$MOCK/v1" --embed-model toy 'wants a refund' >/dev/null
    start_mock broken <<<'{"status": 400, "json": {"error": {"message": "no such model"}}}'
    expect 6 tell --embed "$MOCK/v1" 'lost'
    expect 6 remember recall --user ana --task refund --embed "$MOCK/v1"
    expect 0 remember recall --user ana --task refund --embed "$MOCK/v1" --fallback-words
    assert_eq 'words wants a refund' "$(values end fallback out) $(texts <out)"
    expect 0 tell --embed "$MOCK/v1" --fallback-words 'more money'
    assert_eq 'more money|wants a refund' "$(recalled refund --rank vectors | tr '|' '\n' | sort | paste -sd'|')"
}

test_rerank() {
    fresh
    tell 'green tea' >/dev/null
    tell 'black coffee' >/dev/null
    start_mock <<<'{"json": {"results": [{"index": 0, "relevance_score": -3},
        {"index": 1, "relevance_score": 5}]}}'
    assert_eq 'black coffee' "$(recalled tea -k 1 --rerank "$MOCK/v1")"
    expect_error 2 URL remember recall --user ana --task tea --rerank ./script
    expect_error 2 --rerank remember recall --user ana --task tea --rerank-model toy
}

# crowd WRITERS READERS: on a store that is not there yet.
crowd() {
    local i ids=()
    for i in $(seq "$1"); do
        (tell "fact $i" && tell --user "user$((i % 3))" "fact $i" && tell --key k "value $i" &&
            tell 'the same') >/dev/null &
        ids+=($!)
    done
    for i in $(seq "$2"); do
        remember recall --user ana --task fact --missing-ok >/dev/null &
        ids+=($!)
    done
    for i in "${ids[@]}"; do wait "$i"; done
    assert_eq $((2 * $1 + 2)) "$(remember list | wc -l)"
    assert_eq $(($1 + 2)) "$(remember recall --user ana --task 'fact value' -k 99 | grep -c '"memory"')"
    assert_eq $((4 * $1)) "$(remember log | wc -l)"
}

test_32_writers_and_40_readers_on_a_new_store() {
    fresh
    crowd 32 40
}
