# shellcheck shell=bash
# For tests of ctx-eval. Source it after lib.sh.

# write_case FIXTURE ASSERTIONS: c.yaml, one case of the support agent, with more fixture keys.
write_case() {
    [ -d docs ] || cp -R "$FIXTURES/support/." .
    cat >c.yaml <<END
defaults: {tenant: acme, user: ana, now: 2026-02-01, policy: policy.yaml, sources: [docs], model: gpt-4o, budget: 2000}
cases:
  - case: one
    task: ${TASK:-How long do refunds take?}
    fixture: {$1}
    assertions: [$2]
END
}

# outcome passed|failed|errors FIXTURE ASSERTIONS [OPTION...]
outcome() {
    write_case "$2" "$3"
    expect "$([ "$1" = passed ] && echo 0 || echo 1)" ctx-eval --format stream "${@:4}" c.yaml
    [ "$(values totals "$1" out)" = 1 ] || fail "not $1: {$2} [$3]" "$(cat out)"
}
