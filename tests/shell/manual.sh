#!/usr/bin/env bash
# The manual is true: its examples run, and it names every option.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=../examples.sh
. "$ROOT/tests/examples.sh"

for page in "$ROOT"/man/* "$ROOT/README.md"; do
    if example_lines "$page" '' | grep -q '^\$ '; then
        eval "test_examples_in_$(basename "$page")() { run_examples '$page'; }"
    fi
done

# check_options PROGRAM
check_options() {
    local verb option
    "$1" --help >help
    assert_has help 'example:'
    sed -n '/^example:/q; s/^  \([a-z]\+\)  .*/\1/p' help | while read -r verb; do
        "$1" "$verb" --help >>verbs
    done
    cat "$ROOT/man/$1.1" "$ROOT/man/ctx-stream.5" | sed 's/\\-/-/g; s/Fl /-/g' >page
    while read -r option; do
        grep -qE -- "$option([^a-z-]|\$)" page || fail "man/$1.1 lacks $option"
    done < <(grep -shoP '^  (-\w, |    )\K--[a-z-]+' help verbs | sort -u)
    [[ $("$1" --version) == "$1 "[0-9]* ]]
}

for folder in "$ROOT"/cmd/ctx-*/; do
    eval "test_options_of_$(basename "$folder")() { check_options $(basename "$folder"); }"
done

run_tests
