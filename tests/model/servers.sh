# shellcheck shell=bash
# Real models for the tests of `make check-model`. Source it after lib.sh.

# start_model chat|embed|rerank [OPTION...]: serves that model on a free loopback port until the
# test ends, and sets MODEL_URL, which ends with /v1. Its tokenizer.json is in $MODEL_DIR/NAME.
start_model() {
    local name=$1 options
    case $name in
    chat) options=(--ctx-size 4096) ;;
    embed) options=(--ctx-size 512 --embeddings) ;;
    rerank) options=(--ctx-size 512 --reranking) ;;
    esac
    : >"$name.server.log"
    background "$LLAMA_SERVER" --model "$MODEL_DIR/$name.gguf" --alias "$name" --host 127.0.0.1 \
        --port 0 --parallel 1 --offline "${options[@]}" "${@:2}" >>"$name.server.log" 2>&1
    wait_for model_listens $! "$name.server.log"
}

model_listens() {
    kill -0 "$1" 2>/dev/null || fail "llama-server ended:" "$(tail -n 20 "$2")"
    MODEL_URL=$(sed -n 's|.*server is listening on \(http://[0-9.:]*\).*|\1/v1|p' "$2")
    export MODEL_URL
    [ -n "$MODEL_URL" ]
}
