#!/usr/bin/env bash
# Replays what each fuzz target starts from, and all that it ever found.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

for source in "$ROOT"/tests/fuzz/*.c; do
    name=$(basename "$source" .c)
    [ "$name" = driver ] || eval "test_$name() { fuzz-$name \"\$ROOT\"/tests/fuzz/inputs/$name/*; }"
done

run_tests
