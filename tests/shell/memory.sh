#!/usr/bin/env bash
# ctx-remember on SQLite: the behaviour that every store shares.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=../memory.sh
. "$ROOT/tests/memory.sh"

new_store() {
    mkdir "$1"
    echo "$PWD/$1/m.db"
}

stored_bytes() { cat "$(dirname "$S")"/*; }

run_tests
