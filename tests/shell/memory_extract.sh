#!/usr/bin/env bash
# ctx-remember extract: what is believed of a model's answer.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=../mock.sh
. "$ROOT/tests/mock.sh"

remember() { ctx-remember "$1" --store m.db --user ana "${@:2}"; }
live() { remember list | jq -rs 'map(.text) | join("|")'; }

# hear MESSAGE QUOTE ACTION KNOWN [FILTER]: the model answers with that one change, or with what
# the filter makes of that answer.
hear() {
    jq -n --arg quote "$2" --arg action "$3" --argjson known "$4" "{changes: [\$ARGS.named]} |
        {choices: [{finish_reason: \"stop\", message: {content: (${5:-tojson})}}]}" >reply
    jq -nc --arg said "$1" '{role: "user", content: $said}' | remember observe --consent \
        --extract "ctx-remember extract --model local --budget 4000 -- --base-url $MOCK" >out
}

test_a_model_adds_updates_and_deletes_only_what_the_message_bears_out() {
    start_mock <<<'{"run": "cat reply"}'
    hear 'Hallo! Ich wohne in Graz.' 'ich wohne in Graz' add 0
    hear 'Plan my week.' 'I am a pilot' add 0
    hear 'If I were vegan, I would cook more. Plan my week.' 'I were vegan' add 0
    hear 'Graz ist kalt.' 'Graz ist kalt' delete 1
    assert_eq 'Ich wohne in Graz.' "$(live)"
    assert_has mock.log '1. Ich wohne in Graz.'
    hear 'Jetzt wohne ich in Linz.' 'Jetzt wohne ich in Linz' update 1
    hear 'Wool gives me a rash.' 'Wool gives me a rash' update 1
    assert_eq 'Jetzt wohne ich in Linz.|Wool gives me a rash.' "$(live)"
    hear 'Vergiss, wo ich wohne.' 'Vergiss' delete 1
    assert_eq 'Wool gives me a rash.' "$(remember list --all | jq -r .text)"
}

test_a_message_that_only_mentions_a_fact_leaves_it_alone() {
    start_mock <<<'{"run": "cat reply"}'
    hear 'I work at Acme.' 'I work at Acme' add 0
    for said in 'Acme is having a rough quarter.' 'My sister works at Initech.' 'Find the way to Acme.'; do
        hear "$said" "$said" update 1
    done
    for said in 'I forgot to call Acme.' 'Delete the last line and put Acme at the top.' \
        "Don't forget Acme." 'Forget the intro. Acme comes first.'; do
        hear "$said" "$said" delete 1
    done
    assert_eq 'I work at Acme.' "$(live)"
    hear 'I work at Globex for the trial.' 'I work at Globex' update 1
    assert_eq 'I work at Acme.|I work at Globex for the trial.' "$(live)"
}

# SmolLM2 did each of these.
test_the_slips_of_a_small_model() {
    start_mock <<<'{"run": "cat reply"}'
    said='Bee stings put me in hospital, so I carry adrenaline.'
    hear "$said" "$said" add 1 '.changes |= . + . + . | tojson[:-20]'
    hear 'My address is 9 Elm Street.' 'My address is 9 Elm Street' add 0
    assert_eq 3 "$(remember list | wc -l)"
    assert_has mock.log maxItems
    hear 'Please forget my address.' 'Please forget my address.' delete 0
    assert_eq 'Bee stings put me in hospital|I carry adrenaline.' "$(live)"
}

run_tests
