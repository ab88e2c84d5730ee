# shellcheck shell=bash
# Many processes at once.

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
