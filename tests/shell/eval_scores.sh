#!/usr/bin/env bash
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

# The expected figures are pytrec_eval's.
test_a_run_is_scored_as_trec_eval_does() {
    printf 'q1 0 a 2\r\nq1 0 b 1\r\nq1 0 c 0\r\n\r\nq2 0 a 1' >qrels
    printf 'q1 Q0 a 1 1.0 t\nq1 Q0 b 2 1.0 t\nq1 Q0 c 3 2.0 t\nq9 Q0 a 1 1 t\n' >run
    expect 0 ctx-eval --score retrieval --run run qrels
    assert_eq 'queries 2 ndcg@10 0.3100 recall@10 0.5000 precision@10 0.1000 mrr@10 0.2500' "$(xargs <out)"
    expect 1 ctx-eval --score retrieval --run run --at-least 0.32 qrels
    echo 'q1 Q0 a 4 0.5 t' >>run
    expect_error 2 'run:5: document' ctx-eval --score retrieval --run run qrels
    printf 'q1\ta\t1\nq1\tb\thigh\n' >qrels
    expect_error 2 'qrels:2: expected' ctx-eval --score retrieval --run run qrels
}

test_a_beir_folder() {
    mkdir -p set/qrels
    printf '{"_id":"%s","text":"%s"}\n' a 'apples and pears' b 'pears only' c plums >set/corpus.jsonl
    printf '{"_id":"%s","text":"%s"}\n' 1 apples 2 cherries unjudged plums >set/queries.jsonl
    printf 'query-id\tcorpus-id\tscore\n1\ta\t1\n2\tc\t1\n' >set/qrels/test.tsv
    expect 0 ctx-eval --score retrieval --format stream --write-run run set
    assert_eq '2 0.5' "$(values scores queries out) $(values scores ndcg out)"
    expect 0 ctx-eval --score retrieval --run run set
    assert_has out 'ndcg@10 0.5000'
    expect_error 2 'unknown option --nope' ctx-eval --score retrieval --retrieve-arg=--nope set
    printf 'Judged in May\r\n\r\n"Score";"Note";"Corpus ID";"Query ID"\r\n1;;"a";"1"\r\n1;hard;c;2\r\n' >judged.csv
    expect 0 ctx-eval --score retrieval --run run judged.csv
    assert_has out 'ndcg@10 0.5000'
    printf '3\ta\t1\n' >>set/qrels/test.tsv
    expect_error 2 "test.tsv:4: query '3' is not in" ctx-eval --score retrieval set
}

test_tools_and_memory() {
    echo '{"query":"reset my password","tools":["reset_password","check_stock"]}' >tools.jsonl
    expect 0 ctx-eval --score tools "$FIXTURES/support/tools.json" tools.jsonl
    assert_has out 'recall@5 0.5000'
    printf '{"id":"%s","text":"%s"}\n' a 'Likes green tea' b 'Owns a dog' >memory.jsonl
    printf '{"query":"%s","memories":["%s"]}\n' 'Which tea?' a 'Which tea?' b >queries.jsonl
    expect 0 ctx-eval --score memory -k 1 .
    assert_has out 'recall@1 0.5000'
}

run_tests
