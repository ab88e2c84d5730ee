#!/usr/bin/env bash
# Transformers in process, on a tiny generated model.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

tiny() {
    python3 -IS "$ROOT/tests/helpers/tiny_bert.py" "$@"
}

# texts TEXT...: as JSON lines.
texts() {
    jq -nc '$ARGS.positional[] | {query: "the red cat", text: .}' --args "$@"
}

repeated() {
    for ((i = 0; i < $1; i++)); do printf '%s ' "$2"; done
}

# edit FILE FILTER
edit() {
    jq "$2" "$1" >edited
    mv edited "$1"
}

# assert_close FILE FILE: each vector of one is within a cosine of 0.999 of the other's.
assert_close() {
    paste -d , "$1" "$2" | sed 's/.*/[&]/' >pairs
    assert_json pairs 'length > 0 and all(transpose | map(.[0] * .[1]) | add > 0.999)'
}

samples() {
    texts cat 'the dog sleeps' 'sleeps the dog' "$(repeated 7 'a blue bird runs')"
}

documents() {
    jq -nc '$ARGS.positional[] | {id: gsub(" "; "-"), text: .}' --args \
        'the red cat sleeps' 'a blue bird runs' 'the green dog runs' 'a red dog' >d.jsonl
}

test_vectors_agree_with_plain_arithmetic() {
    for settings in '' 'pooling=cls dtype=F16' 'pooling=max dtype=BF16 width=64' type=xlm-roberta; do
        read -ra words <<<"$settings"
        tiny write model "${words[@]}"
        samples | tiny run "${words[@]}" >wanted
        samples | embed model >got
        assert_close wanted got
    done
}

test_logits_agree_with_plain_arithmetic() {
    for type in bert xlm-roberta; do
        tiny write model pooling=classify type=$type
        texts cat 'the dog sleeps' 'a blue bird runs' >lines
        paste -d , <(tiny run pooling=classify type=$type <lines) <(transformer logits model <lines) |
            sed 's/.*/[&]/' >pairs
        assert_json pairs 'length == 3 and all(.[0] - .[1] | fabs < 0.08)'
    done
}

test_a_vector_depends_neither_on_its_batch_nor_on_the_threads() {
    tiny write model
    for _ in {1..20}; do samples; done >lines
    embed model <lines >together
    taskset -c "$(taskset -cp $$ | grep -o '[0-9]*$')" embed model <lines | cmp - together
    samples | while read -r line; do embed model <<<"$line"; done | cmp - <(tail -n 4 together)
}

# assert_windows TEXT FIRST SECOND: TEXT is embedded as these two windows, of 18 tokens and 6.
assert_windows() {
    tiny write model
    echo '{"max_seq_length": 18}' >model/sentence_bert_config.json
    texts "$2" "$3" | tiny run |
        jq -sc 'transpose | map(18 * .[0] + 6 * .[1]) | (map(. * .) | add | sqrt) as $n | map(. / $n)' >wanted
    texts "$1" | embed model >got
    assert_close wanted got
}

test_a_long_text_is_read_to_its_end() {
    local head
    head=$(repeated 8 'red cat')
    assert_windows "$head blue bird runs a" "$head" 'blue bird runs a'

    tiny write judge pooling=classify
    head=$(repeated 14 'red cat')
    for tail in 'blue bird' dog 'the green'; do
        texts "$head $tail" "$head" "$tail" | transformer logits judge >scores
        assert_json scores '.[0] == (.[1:] | max)'
    done
}

test_a_title_opens_every_window() {
    local head
    head=$(repeated 7 'red cat')
    assert_windows "the dog"$'\n'"$head blue bird" "the dog $head" 'the dog blue bird'
}

test_prefixes_follow_the_model() {
    tiny write plain
    texts 'passage : red cat' | embed plain >wanted
    cp -r plain e5-small-v2
    cp -r plain carded
    cp -r plain prompted
    printf -- '---\nmodel-index:\n- name: multilingual-e5-base\n' >carded/README.md
    echo '{"prompts": {"query": "query: ", "document": "passage: "}}' >prompted/config_sentence_transformers.json
    documents
    texts 'query : dog' 'passage : a red dog' | embed plain | jq -s 'transpose | map(.[0] * .[1]) | add' >cosine
    for model in e5-small-v2 carded prompted; do
        texts 'red cat' | embed $model | cmp - wanted
        ctx-retrieve --task dog --rank vectors --no-variety --embed $model d.jsonl >out
        assert_json out "map(select(.doc == \"a-red-dog\"))[0].score - $(<cosine) | fabs < 0.01"
    done
}

test_an_index_remembers_its_model() {
    tiny write model
    documents
    ctx-index -o kb --embed model d.jsonl
    assert_eq a-blue-bird-runs "$(ctx-retrieve --task 'a blue bird runs' --rank vectors -k 1 kb | values evidence doc)"
    mv model moved
    expect 0 ctx-retrieve --task bird --embed moved kb
    tiny write moved seed=2
    expect 2 ctx-retrieve --task bird --embed moved kb
}

test_tools_and_memory() {
    tiny write model
    tiny write judge pooling=classify
    echo '[{"name":"cat","description":"red cat"},{"name":"dog","description":"blue dog"}]' >tools.json
    assert_eq dog "$(ctx-retrieve --task 'blue dog' --tools tools.json --max-tools 1 --embed model --rerank judge | values tool name)"
    for fact in 'the red cat sleeps' 'a blue bird runs'; do
        ctx-remember add --store m.db --user ana --source user --consent --embed model "$fact" >/dev/null
    done
    ctx-remember recall --store m.db --user ana --task 'a blue bird runs' -k 1 --rerank judge >out
    assert_has out 'a blue bird runs'
}

test_a_folder_s_logits_are_blended_with_the_first_stage() {
    tiny write judge pooling=classify
    documents
    ctx-retrieve --task 'red cat sleeps dog' --no-variety d.jsonl >first
    ctx-retrieve --task 'red cat sleeps dog' --no-variety --rerank judge d.jsonl >out
    assert_eq "$(values evidence doc first | cut -d ' ' -f 1)" "$(values evidence doc out | cut -d ' ' -f 1)"
    assert_json out 'map(select(.kind == "evidence").score) | length == 3 and all(. > 0 and . <= 1)'
    [ "$(values evidence score first)" != "$(values evidence score out)" ]
}

test_a_word_that_names_a_program_stays_a_command() {
    tiny write judge pooling=classify
    documents
    mkdir bin
    printf '#!/bin/sh\njq 7\n' >bin/judge
    chmod +x bin/judge
    assert_eq 7 "$(PATH=$PWD/bin:$PATH ctx-retrieve --task cat --rerank judge d.jsonl | values evidence score)"
    assert_eq 1 "$(PATH=$PWD/bin:$PATH ctx-retrieve --task cat --rerank ./judge d.jsonl | values evidence score)"
}

test_a_name_on_the_hub_is_answered_with_how_to_get_it() {
    documents
    local name=cross-encoder/ms-marco-MiniLM-L6-v2
    for option in --embed --rerank; do
        expect_error 2 "$option \"\$(ctx-model get $name)\"" ctx-retrieve --task cat $option $name d.jsonl
    done
    expect_error 2 "ctx-model get $name" ctx-index -o kb --embed $name d.jsonl
    expect_error 2 "ctx-model get $name" \
        ctx-remember add --store m.db --user ana --source user --consent --embed $name cat
    expect_error 2 "ctx-model get $name" \
        ctx-remember recall --store m.db --user ana --task cat --rerank $name
    mkdir bin
    printf '#!/bin/sh\njq 7\n' >bin/rerank
    chmod +x bin/rerank
    for command in bin/rerank 'bin/rerank --fast' 'X=a/b bin/rerank'; do
        assert_eq 7 "$(ctx-retrieve --task cat --rerank "$command" d.jsonl | values evidence score)"
    done
}

has_kept() {
    [ "$(find kb-embedding -name '[0-9a-f]*' -type f 2>/dev/null | wc -l)" -ge "$1" ]
}

test_a_killed_run_goes_on_from_the_vectors_that_it_kept() {
    tiny write model
    mkdir docs
    jq -nc 'range(400) | {id: ., text: "\(.) \("red cat " * 50)"}' >docs/a.jsonl
    sed 's/"id":/"id":9/; s/red/blue/' docs/a.jsonl >docs/b.jsonl
    # A file is renamed into place for each vector, so this kills it part of the way.
    strace -o /dev/null -e trace=/^rename -e inject=/^rename:signal=KILL:when=600 \
        ctx-index -j 1 -o kb --embed model docs || :
    has_kept 590
    ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 strace -o renames -e trace=/^rename \
        ctx-index -j 1 -o kb --embed model docs
    [ "$(grep -c kb-embedding renames)" -le 210 ]
    [ ! -e kb-embedding ]
    ctx-index -o whole --embed model docs
    cmp <(ctx-retrieve --task 'blue cat' --rank vectors kb) <(ctx-retrieve --task 'blue cat' --rank vectors whole)

    echo '{"id": "new", "text": "green dog"}' >>docs/a.jsonl
    ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 strace -o renames -e trace=/^rename ctx-index -j 1 -o kb docs
    assert_eq 1 "$(grep -c kb-embedding renames)"
}

test_a_damaged_or_missing_cache_changes_nothing() {
    tiny write model
    samples | embed model >wanted
    local converted=("$HOME"/.cache/ctx/model-*)
    for place in 3 40 9000 30000; do
        printf xyz | dd of="${converted[0]}" bs=1 seek=$place conv=notrunc status=none
        samples | embed model | cmp - wanted
    done
    truncate -s 5000 "${converted[0]}"
    samples | embed model | cmp - wanted
    samples | CTX_CACHE_DIR=/dev/null/none embed model | cmp - wanted
}

# refused TEXT COMMAND...: after COMMAND, a copy of the good model is refused with TEXT.
refused() {
    rm -rf m
    cp -r good m
    "${@:2}"
    expect_error 2 "$1" ctx-index -o kb --embed m d.jsonl
}

poison() {
    printf '\377\377\377\177' | dd of=m/model.safetensors bs=1 conv=notrunc status=none \
        seek=$(($(stat -c %s m/model.safetensors) - 4))
}

test_a_bad_model_is_refused_by_file_and_cause() {
    tiny write good
    tiny write judge pooling=classify
    documents
    refused 'config.json: ctx runs bert and xlm-roberta models, not mpnet' edit m/config.json '.model_type = "mpnet"'
    refused 'config.json: hidden_act is relu' edit m/config.json '.hidden_act = "relu"'
    refused 'config.json: hidden_size is not a multiple' edit m/config.json '.num_attention_heads = 5'
    refused 'config.json: num_hidden_layers must be' edit m/config.json '.num_hidden_layers = -1'
    refused config.json: truncate -s 50 m/config.json
    refused 'model.safetensors: it has more than the 1 layers' edit m/config.json '.num_hidden_layers = 1'
    refused 'model.safetensors: it has no encoder.layer.2' edit m/config.json '.num_hidden_layers = 3'
    refused 'is 80 by 36, but config.json calls for 96 by 36' edit m/config.json '.intermediate_size = 96'
    refused 'is the file cut off' truncate -s -1 m/model.safetensors
    refused 'model.safetensors: no such file' rm m/model.safetensors
    refused 'not finite' poison
    refused 'is all zeros' eval 'truncate -s -20000 m/model.safetensors; truncate -s +20000 m/model.safetensors'
    refused 'tokenizer.json: cannot open' rm m/tokenizer.json
    refused 'tokenizer.json: it has more than' edit m/tokenizer.json '.model.vocab.extra = 99'
    refused 'tokenizer.json: it has BPE' edit m/tokenizer.json '.model.type = "BPE"'
    refused 'tokenizer.json: its unk_token' edit m/tokenizer.json '.model.unk_token = "?"'
    refused 'tokenizer.json: its post_processor' edit m/tokenizer.json '.post_processor.cls[1] = 99'
    refused '1_Pooling/config.json: ctx pools' edit m/1_Pooling/config.json '.pooling_mode_lasttoken = true'
    refused 'modules.json: ctx cannot run its Dense' eval "echo '[{\"type\":\"models.Dense\"}]' >m/modules.json"
    expect_error 2 'is for --rerank' ctx-index -o kb --embed judge d.jsonl
    expect_error 2 'is for --embed' ctx-retrieve --task cat --rerank ./good d.jsonl
}

test_unigram_takes_the_likeliest_cut() {
    tiny write model
    edit model/tokenizer.json '.normalizer = null |
        .pre_tokenizer = {type: "Metaspace", replacement: "▁", prepend_scheme: "always"} |
        .added_tokens = [{id: 8, content: "<m>", lstrip: true}] |
        .model = {type: "Unigram", unk_id: 0, vocab: [["<unk>", 0], ["▁", -2], ["▁a", -1],
            ["▁ab", -3], ["c", -5], ["bc", -2], ["b", -4], ["é", -3]]}'
    assert_eq '[2,5] [3,1,7] [2,0,6] [2,1,2] [2,8,2]' \
        "$(texts abc 'ab é' a中文b 'a  a' 'a <m>a' | transformer ids model | xargs)"
}

run_tests
