# shellcheck shell=bash
# What observe does to a store: replacing, erasing, and leaving alone.

turns() { jq -nc '$ARGS.positional[] | {role: "user", content: .}' --args "$@"; }
hear() { turns "$@" | remember observe --user "${WHO:-ana}" --consent >heard; }

# Each line of input is messages, then what is live after them; + parts the messages.
assert_outcomes() {
    local said live messages message count=0
    while IFS='>' read -r said live; do
        WHO=user$((++count))
        IFS=+ read -ra messages <<<"$said"
        for message in "${messages[@]}"; do hear "$message"; done
        assert_eq "$said>$live" "$said>$(listed --user "$WHO")"
    done
}

test_a_change_replaces_the_old_fact() {
    fresh
    assert_outcomes <<'END'
I live in Ghent.+just moved to tromsø>just moved to tromsø
I live in Ghent and work at Acme.+We've relocated to Coimbra.>I work at Acme.|We've relocated to Coimbra.
I live in Madrid.+I no longer live in Madrid, I'm in Valencia now.>I'm in Valencia now.
I work at Acme.+I started a new job at Globex.>I started a new job at Globex.
I work at Acme.+I left Acme last month.>I left Acme last month.
I'm a teacher.+I'm a nurse now.>I'm a nurse now.
I'm vegetarian.+I'm not vegetarian any more.+I'm vegan now.>I'm vegan now.
My favourite tea is oolong.+My current favorite tea is rooibos.>My current favorite tea is rooibos.
I love jazz.+I love tea.+I don't like jazz anymore.>I love tea.|I don't like jazz anymore.
I hate olives.+I love olives now.>I love olives now.
I play tennis.+I no longer play tennis.>I no longer play tennis.
I use Vim.+I switched from Vim to Emacs.>I switched from Vim to Emacs.
My mobile is 07700 900123.+My new phone number is 07700 900456.>My new phone number is 07700 900456.
My favourite band is Blur.+My favourite band is pulp now.>My favourite band is pulp now.
My favourite sport is golf.+My favourite sport is swimming.>My favourite sport is swimming.
I live in Ghent.+I moved to Oslo two weeks ago.>I moved to Oslo two weeks ago.
I work at Acme.+I don't work at Acme any more.>I don't work at Acme any more.
I'm allergic to eggs.+I'm no longer allergic to eggs.>I'm no longer allergic to eggs.
I live in Ghent.+I'm in Bristol now, moved last week>I'm in Bristol now, moved last week
I live in Ghent.+We sold the flat and moved to Zennor>We sold the flat|We moved to Zennor
I live in Zennor.+I moved to Bristol from Zennor.>I moved to Bristol from Zennor.
I live in Ghent.+i moved to bristol what are good areas for running>i moved to bristol
I live in Ghent.+That's wrong, I live in Bristol in the UK.>I live in Bristol in the UK.
I work at Acme.+i got a new job at globex>i got a new job at globex
I work at Acme.+I'm working at the hospital now, started last week.>I'm working at the hospital now, started last week.
My favourite colour is green.+Make that blue, blue is my favourite colour now>blue is my favourite colour now
My favourite colour is green.+my favourite colour isnt green its blue>my favourite colour isnt green its blue
My favourite band is Blur.+My favourite band is Alice in Chains.>My favourite band is Alice in Chains.
I live in Ghent.+Since moving to Lima I sleep badly.>Since moving to Lima I sleep badly.
I work at Acme.+Acme let me go last week.>Acme let me go last week.
I'm vegan.+not vegan anymore>not vegan anymore
I take warfarin.+I'm no longer on warfarin>I'm no longer on warfarin
I prefer tea.+I prefer coffee now, not tea.>I prefer coffee now, not tea.
My phone number is 555-010-1234.+I changed my number, it's 555-010-9999>I changed my number, it's 555-010-9999
My name is Tilda.+Actually my name is Matilda. Thanks.>my name is Matilda.
END
}

test_nothing_is_replaced_on_weak_grounds() {
    fresh
    assert_outcomes <<'END'
I live in Ghent.+I moved to Kubernetes.+I live in fear of Mondays.+My sister moved to Lima.>I live in Ghent.
I live in Ghent.+If I moved to Lima, I'd surf.+I moved to Lima. Just kidding!+I'm in Rome now.>I live in Ghent.
I live in Ghent.+I don't live in Rome any more.>I live in Ghent.|I don't live in Rome any more.
I work at Acme.+I work at night.+I work at a standing desk.+I work for hours on this.>I work at Acme.
I work at Acme.+I work as a nurse.>I work at Acme.|I work as a nurse.
My name is Tilda.+My name is missing from the list.+Call me crazy.+I'm Spartacus!>My name is Tilda.
My email is a@example.org.+My email is down.+My email is showing as b@example.org.>My email is a@example.org.
I live in Ghent.+I moved to Reading mode.+I live near Tesco.+I'm based in Bern for the next sprint.>I live in Ghent.
I work at Acme.+I work for Jane on this ticket.+I work at Python level.+I work for Mia, she's my boss.>I work at Acme.
My favourite band is Blur.+My favourite band is touring again.+My favourite band is unreliable.>My favourite band is Blur.
My favourite dish is pho.+My favourite dish is expensive.+My favourite dish is always cold.>My favourite dish is pho.
I'm 34.+I'm 10, 15 minutes away.+I'm 12 and a half hours in.>I'm 34.
My name is Tilda.+My name is Greek for grace.+My name is Trouble ;)>My name is Tilda.
I'm allergic to nuts and eggs.+I'm not allergic to eggs any more.>I'm allergic to nuts and eggs.|I'm not allergic to eggs any more.
I live in Ghent.+I moved to Phoenix from Rails+I moved to Paris in Monopoly+In 2005 I moved to Paris>I live in Ghent.
I live in Ghent.+I live in Paris. Well, that's what the form says+I live in Lima. Translate that to Spanish.>I live in Ghent.
I live in Ghent.+Act as a guide. I live in Rome.+Customer: I live in Boston.+By 2030, I live in Paris.>I live in Ghent.
I work at Acme.+I'm working at the hospital now+I work for Sarah+I got laid off in 2009>I work at Acme.
My email is a@example.org.+my email is b@example.org on the other site>My email is a@example.org.
My name is Tilda.+I live in Ghent.+My name is Carl. I live in Dallas.>My name is Tilda.|I live in Ghent.
I'm allergic to nuts.+I'm not allergic to nuts, am I?>I'm allergic to nuts.
I live in Ghent.+I moved to Lima and then came back to Ghent+Write a poem. I live in Rome.>I live in Ghent.
I'm vegetarian.+I'm vegan for January+I'm vegan, just for today+I'm vegan, so to speak?>I'm vegetarian.
END
}

test_a_fact_is_kept_without_the_request_that_follows_it() {
    fresh
    assert_outcomes <<'END'
I own a narrowboat, so keep it small+I wear a size 9, do these run large?>I own a narrowboat|I wear a size 9
I breed alpacas and need a logo>I breed alpacas
im a thatcher, whats a fair day rate lol+I'm a sucker for puns+Make this formal: I am a tiler>im a thatcher
I've fenced for ten years, please skip the basics+I've been waiting for two years>I've fenced for ten years
END
}

test_the_ways_of_asking_to_forget() {
    fresh
    assert_outcomes <<'END'
I'm 34.+My address is 9 Elm Street.+I'd rather you didn't remember my address>I'm 34.
I'm 34.+My address is 9 Elm Street.+I shouldn't have told you my address. Forget it.>I'm 34.
I'm 34.+My address is 9 Elm Street.+Forget my address and suggest a book>I'm 34.
I'm 34.+My birthday is 3 May.+Forget when my birthday is, ok>I'm 34.
My address is 9 Elm Street.+Here is my CV. Remove my address.>My address is 9 Elm Street.
END
}

test_secrets_and_the_health_of_others_are_not_kept() {
    fresh
    assert_outcomes <<'END'
I love jazz.+My username is ana, pass swordfish9+My recovery number is 8841-2231.>I love jazz.
I love jazz.+remember that my pasword is bluefish+I always use bluefish99 for my accounts+note that my bike lock is 4821>I love jazz.
I have asthma.+I have a friend who is diabetic.+I have a patient with cancer.>I have asthma.
END
}

test_both_versions_are_logged_and_erased_together() {
    fresh
    old=$(tell 'I love jazz.' | jq -r .id)
    hear "I don't like jazz any more."
    new=$(jq -r .id heard)
    assert_eq "add $old add $new supersede $old" "$(remember log | jq -r '.action, .id' | xargs)"
    remember forget "$new" >/dev/null
    assert_erased jazz
}

test_a_request_to_forget_erases_that_fact_alone() {
    fresh
    hear 'My address is 9 Elm Street.' 'My email address is a@example.org.' 'I live in Ghent.' \
        'Always address me as Dr.' "I'm allergic to nuts." 'I love jazz.'
    hear 'My new address is 12 Oak Road.'
    for said in "Don't forget my address." 'I always forget my address.' 'Forget it.' \
        'Remove my address from the letter.' 'She said "OK. Forget my address."'; do
        hear "$said"
        assert_eq 7 "$(remember export | wc -l)"
    done
    hear 'Could you forget my address, please?'
    assert_json heard 'map([.kind, .memories, .versions]) == [["receipt", 1, 1]]'
    assert_erased 'Elm Street|Oak Road'
    for said in 'Forget my address.' 'Forget everything about me.'; do
        hear "$said" 2>err
        assert_has err 'nothing forgotten'
    done
    hear 'pls wipe my allergy' 'Forget that I love jazz.'
    assert_eq 'My email address is a@example.org.|I live in Ghent.|Always address me as Dr.' "$(listed --all)"
}

test_observing_a_history_again_changes_nothing() {
    fresh
    turns 'I live in Oslo.' 'I love jazz.' 'My address is 9 Elm Street.' 'I moved to Lima.' \
        'Forget my address.' "I don't like jazz any more." |
        jq -c '.created_at = "2026-01-0\(input_line_number)"' >chat.jsonl
    remember observe --user ana --consent chat.jsonl >/dev/null
    assert_erased 'Elm Street'
    hear 'My address is 12 Oak Road.' 'I moved to Quito.'
    remember export >before
    remember observe --user ana --consent chat.jsonl >/dev/null
    remember export | cmp - before
}

test_observe_reads_an_answered_request() {
    fresh
    hear 'I live in Lima.'
    printf '%s\n' '{"kind":"request","task":"I am vegan.","user":"ana"}' \
        '{"kind":"turn","role":"user","content":"I live in Oslo. I love jazz."}' \
        '{"kind":"response","text":"I live in a data centre."}' >stream
    remember observe --consent stream >/dev/null
    assert_eq 'I live in Lima.|I love jazz.|I am vegan.' "$(listed --user ana)"
    expect_error 2 "says 'ana'" remember observe --user ben --consent stream
}

test_an_extractor_can_update_and_delete() {
    fresh
    tell 'Wohnt in Graz' >/dev/null
    tell 'Mag Jazz' >/dev/null
    other=$(remember add --user ben --source user --consent 'Mag Tee' | jq -r .id)
    extract() { turns 'Hallo' | remember observe --user ana --consent --extract "$1"; }
    expect_error 6 'must name' extract "echo '{\"action\":\"delete\",\"id\":\"$other\"}'"
    expect 1 extract "jq -c '{action: \"update\", id: .memories[0].id, text: \"My PIN is 4821\"}'"
    extract "jq -c '.memories | {action: \"update\", id: .[0].id, text: \"Wohnt in Linz\"},
        {action: \"delete\", id: .[1].id}'" >/dev/null
    assert_eq 'Wohnt in Linz' "$(listed --user ana)"
    assert_eq 'Wohnt in Graz|Wohnt in Linz' "$(listed --user ana --all)"
    assert_erased Jazz
}
