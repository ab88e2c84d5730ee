# shellcheck shell=bash
# Runs the examples in a manual page or in the README.
#
# In a literal block, a line that starts with "$ " is a command, which goes on after a line that
# ends with "|" or "\", and in lines that start with "> ". The lines after it are its standard
# output, in which "..." stands for anything; with no such lines, any output will do. It must
# succeed. A page's commands run in order, in one shell, in a copy of fixtures/support that
# has fixtures/requests beside it.
#
# A block after the comment `.\" needs: TAG` runs only when that tag is asked for.

# example_lines PAGE TAG: the chosen blocks as plain text, each ended by a form feed.
example_lines() {
    awk -v wanted="$2" '
        /^(\.\\"|<!--) needs: / { tag = $3; next }
        !inside && /^(\.Bd -literal|```)/ { inside = 1; next }
        inside && /^(\.Ed|```)/ { inside = 0; tag = ""; print "\f"; next }
        inside && tag == wanted
    ' "$1" | if [[ $1 == *.md ]]; then cat; else
        sed -e 's/\\&//g' -e "s/\\\\(aq/'/g" -e 's/\\(dq/"/g' -e 's/\\(ga/`/g' -e 's/\\-/-/g' \
            -e 's/\\(ha/^/g' -e 's/\\(ti/~/g' -e 's/\\e/\\/g'
    fi
}

# check_example COMMAND EXPECTED
check_example() {
    [ -n "$1" ] || return 0
    local example_output example_pattern
    # Its own options, as in a user's shell.
    set +eu +o pipefail
    eval "$1" >"$TMPDIR/example.out" 2>"$TMPDIR/example.err" </dev/null ||
        fail "failed: $1" "$(cat "$TMPDIR/example.err")"
    set -eu -o pipefail
    example_output=$(cat "$TMPDIR/example.out")
    example_pattern=$(printf '%s' "$2" | sed -z -e 's/[][\\*?+@!()|]/\\&/g' -e 's/\n\? *\.\.\. *\n\?/*/g')
    # shellcheck disable=SC2053 # a pattern
    [[ -z $example_pattern || $example_output == $example_pattern ]] ||
        fail "example: $1" "expected:" "$2" "got:" "$example_output"
}

# run_examples PAGE [TAG]
run_examples() {
    local line command='' expected='' continued=''
    example_lines "$1" "${2-}" >"$TMPDIR/examples"
    grep -q '^\$ ' "$TMPDIR/examples" || fail "$1 has no such examples"
    cp -R "$FIXTURES/support/." .
    ln -sfn "$FIXTURES/requests" ../requests
    while IFS= read -r line <&9; do
        if [ -n "$continued" ]; then
            command+=$'\n'$line
        elif [[ $line == '> '* && -z $expected ]]; then
            command+=$'\n'${line:2}
        elif [[ $line == '$ '* || $line == $'\f' ]]; then
            check_example "$command" "$expected"
            command=${line:2} expected=''
        else
            expected+=$line$'\n'
            continue
        fi
        continued=''
        [[ $line != *[\\\|] ]] || continued=yes
    done 9<"$TMPDIR/examples"
}
