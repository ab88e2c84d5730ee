# shellcheck shell=bash
# For tests of retrieval. Source it after lib.sh.

shopt -s lastpipe # so that index_docs, at the end of a pipe, can set INDEX

# new_index: sets INDEX to a location that holds nothing yet. With CTX_TEST_INDEX_URL, that is a
# name on that server, and so the same tests hold every back end to one behaviour.
new_index() {
    INDEX=index-$BASHPID-$RANDOM$RANDOM
    INDEX=${CTX_TEST_INDEX_URL:+$CTX_TEST_INDEX_URL/}$INDEX
}

# doc ID TEXT [MEMBERS]: a document as one line of JSON. TEXT is as it stands within the quotes.
doc() {
    printf '{"id":"%s","text":"%s"%s}\n' "$1" "$2" "${3:+,$3}"
}

# index_docs [OPTION...] <DOCUMENTS: a new INDEX of them.
index_docs() {
    new_index
    cat >"docs-${INDEX##*/}.jsonl"
    ctx-index -o "$INDEX" "$@" "docs-${INDEX##*/}.jsonl"
}

# found TASK ARGUMENT...: the documents retrieved, best first. The stream is left in `out`.
found() {
    ctx-retrieve --task "$@" >out || echo "status $?"
    values evidence doc out
}

# The same, in the order of their names.
found_set() {
    found "$@" | tr ' ' '\n' | sort | paste -sd ' '
}

# What the stream in `out` dropped, as DOC:REASON.
dropped() {
    jq -r 'select(.kind == "dropped") | "\(.doc):\(.reason)"' out | sort | paste -sd ' '
}

# random_docs SEED COUNT PREFIX MEMBERS...: documents of a few words, each with one of the MEMBERS.
random_docs() {
    python3 -IS - "$@" <<'END'
import json, random, sys
seed, count, prefix, *members = sys.argv[1:]
rng = random.Random(seed)
words = "refund order parcel return card voucher days late broken address invoice tax".split()
words += [a + b for a in "bdfgklmnpr" for b in ("ale", "ork", "imp", "ust")]
for n in range(int(count)):
    text = " ".join(rng.choices(words, [1 / (2 + i) for i in range(len(words))], k=rng.randint(2, 30)))
    extra = json.loads("{" + rng.choice(members or [""]).replace("@", str(rng.randrange(40))) + "}")
    print(json.dumps({"id": f"{prefix}{n}", "text": text, **extra}))
END
}
