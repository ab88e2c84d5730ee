#!/usr/bin/env bash
# Documents that are made to be looked at: HTML, PDF, word processors' files and notebooks.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=../search.sh
. "$ROOT/tests/search.sh"

text_of() {
    chunks "${2:-400}" "$1" | jq -r .text
}

# make_pdf FILE <LINES: each line is "X Y SIZE text", "page" or "scan".
make_pdf() {
    awk 'function object(body) { printf "%d 0 obj %s endobj\n", ++count, body }
        $1 == "page" { pages++; next }
        $1 == "scan" { page[pages + 0] = page[pages + 0] "612 0 0 792 0 0 cm BI /W 8 /H 1 /BPC 8 /CS /G ID abcdefgh EI\n"; next }
        { at = "BT /F " $3 " Tf " $1 " " $2 " Td ("; sub(/^[^ ]+ [^ ]+ [^ ]+ /, "")
          page[pages + 0] = page[pages + 0] at $0 ") Tj ET\n" }
        END {
            print "%PDF-1.4"
            for (i = 0; i <= pages; i++) kids = kids " " 3 + 2 * i " 0 R"
            object("<</Type/Catalog/Pages 2 0 R>>")
            object("<</Type/Pages/Kids[" kids "]/Count " pages + 1 "/MediaBox[0 0 612 792]/Resources" \
                "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>")
            for (i = 0; i <= pages; i++) {
                object("<</Type/Page/Parent 2 0 R/Contents " 4 + 2 * i " 0 R>>")
                object("<</Length " length(page[i]) ">> stream\n" page[i] "\nendstream")
            }
            print "trailer <</Root 1 0 R>>"
        }' >"$1"
}

test_a_page_keeps_its_structure_and_loses_its_markup() {
    cat >a.html <<'END'
<title>Fees &amp; dues</title><style>.c3{text-decoration:line-through}</style><script>unseen()</script>
<nav><a href=/>Home</a></nav><div class="side-menu"><a href=a>One</a> <a href=b>Two</a></div>
<h1>Fees<a href="#fees">¶</a></h1>
<p>Pay <del>six</del> <span class=c3>two</span> <b>five</b> <a href="http://x.example/">euros</a> if a < b.
<ol start=3><li>Call <code>pay_now</code><ul><li>twice</ul><li>Wait 10<sup>3</sup> s</ol>
<pre>
  # no heading
done</pre>
<table><tr><th>Zone<th>Cost<tr><td rowspan=2>Alps<td><ul><li>one<li>two</ul><tr><td>a|b</table>
<footer>All rights reserved</footer>
END
    text_of a.html | diff - <(printf '%s\n' '# Fees' '' 'Pay five euros if a < b.' '' $'3. Call \x60pay_now\x60' \
        '   - twice' '4. Wait 10^3 s' '' '```' '  # no heading' 'done' '```' '' '| Zone | Cost |' '|---|---|' \
        '| Alps | one; two |' '| Alps | a\|b |')
    assert_eq 'Fees & dues' "$(chunks 400 a.html | values chunk title)"
    assert_eq '| Zone | Cost |' "$(chunks 24 a.html | jq -rs 'last.text | split("\n")[0]')"
}

test_a_boxed_note_does_not_head_the_text_after_it() {
    echo '<h2>Ports</h2><div class="box warning"><h3>Warning</h3><p>Restart first.</div><p>Use 5432.
        <div class="note"><h3>Shopping</h3><p>Milk.</div><div><h3>Note</h3><p>A section.</div>' >a.html
    assert_eq 'Ports Ports > Shopping Ports > Note' "$(chunks 400 a.html | values chunk headings)"
    assert_eq $'## Ports\n\nWarning:\n\nRestart first.\n\nUse 5432.' "$(text_of a.html | head -n 7)"
}

test_a_page_can_name_the_link_that_its_citations_show() {
    echo '<meta name="source" content="https://example.com/ports"><p>Use port 5432.' >a.html
    assert_eq https://example.com/ports "$(ctx-retrieve --task port a.html | values evidence source)"
}

test_what_a_site_repeats_is_indexed_once() {
    mkdir site
    for n in {1..9}; do
        echo "<div>Free shipping today</div><div><h1>Item $n</h1><p>In stock.<p>It weighs $n kg.</div><p>Call us" >"site/$n.html"
    done
    text_of site >out
    assert_eq '1 1 9' "$(grep -c Free out) $(grep -c Call out) $(grep -c 'In stock' out)"
    ctx-index -o kb site
    for n in {1..9}; do ctx-index -o kb --put "site/$n.html"; done
    assert_eq 1 "$(found shipping --keep-duplicates kb | wc -w)"
}

test_a_declared_charset_is_honoured() {
    local head
    for head in '<meta charset="Shift_JIS">' '<?xml version="1.0" encoding="Shift_JIS"?>' \
        '<meta http-equiv="Content-Type" content="text/html; charset=x-sjis">'; do
        echo "$head<p>返金①" | iconv -t CP932 >a.html
        assert_eq 返金① "$(text_of a.html)"
    done
    printf '<meta charset=iso-8859-1><p>\x93caf\xe9\x94' >a.html
    assert_eq $'\u201ccafé\u201d' "$(text_of a.html)"
    echo '<meta charset=iso-8859-1><p>café' >a.html
    assert_eq café "$(text_of a.html)"
    printf '<p>caf\xe9' >a.html
    expect_error 0 'not UTF-8' chunks 400 a.html
    for head in euc-jp klingon; do
        printf '<meta charset=%s><p>a \xff\xff b' $head >a.html
        expect_error 0 'not in the charset that it declares' chunks 400 a.html
    done
    printf '<div>%.0s' {1..1100} >a.html
    expect_error 0 'nested deeper than 1000' chunks 400 a.html
}

test_a_page_can_be_restricted() {
    mkdir site
    echo '<meta name=acl content="user:bo"><p>refund one' >site/a.html
    printf '%s\n' --- 'acl: [user:bo]' --- '<p>refund two' >site/b.html
    assert_no_output found refund site
    assert_eq 'site/a.html site/b.html' "$(found_set refund --user bo site)"
}

test_a_pdf_keeps_the_hyphens_that_its_author_wrote() {
    printf '72 %s\n' '720 10 See OPS-' '708 10 1042 within 5-' '696 10 10 days for mainte-' \
        '684 10 nance of the well-' '672 10 known and well-known pump.' | make_pdf a.pdf
    assert_eq 'See OPS-1042 within 5-10 days for maintenance of the well-known and well-known pump.' "$(text_of a.pdf)"
}

test_a_pdf_s_table_is_read_by_rows_and_its_columns_in_turn() {
    printf '%s\n' '72 720 10 Item' '250 720 10 Note' '430 720 10 Price' '72 700 10 Saw' '250 700 10 cuts wood and' \
        '250 688 10 thin metal' '430 700 10 14' '72 668 10 Awl' '430 668 10 3' | make_pdf a.pdf
    assert_eq $'| Item | Note | Price |\n| Saw | cuts wood and thin metal | 14 |\n| Awl | | 3 |' "$(text_of a.pdf)"
    for n in {1..8}; do
        echo "72 $((700 - 12 * n)) 10 left words that fill the whole of line $n"
        echo "270 $((700 - 12 * n)) 10 right words that fill the whole of line $n"
    done | make_pdf a.pdf
    assert_eq 'left right' "$(text_of a.pdf | awk 'NF { print $1 }' | uniq | xargs)"
}

test_a_pdf_has_sections_no_running_heads_and_names_its_scans() {
    {
        echo '72 680 18 Rent'
        for n in 1 2 3; do
            printf '%s\n' "72 760 10 The lease, page $n" "72 650 10 Pay the sum of $n by the first." page
        done
        printf '%s\n' page scan
    } | make_pdf a.pdf
    expect_error 0 'scanned pages with no text: page 5;' chunks 400 a.pdf
    assert_eq 'page 1 > Rent page 2 > Rent page 3 > Rent' "$(values chunk headings out)"
    assert_lacks out lease
}

test_word_s_text_boxes_are_read_and_struck_text_is_not() {
    # shellcheck disable=SC2016 # Markdown's own backticks
    printf '%s\n\n' 'Paid by the ~~landlord~~ tenant, [monthly](http://x.example/).' \
        '`<w:r><w:pict><w:txbxContent><w:p><w:r><w:t>Wear goggles.</w:t></w:r></w:p></w:txbxContent></w:pict></w:r>`{=openxml}' |
        pandoc -o a.docx
    assert_eq 'Paid by the tenant, monthly. # Text boxes Wear goggles.' "$(text_of a.docx | xargs)"
}

test_a_notebook_is_its_cells() {
    jq -n '{cells: [{cell_type: "markdown", source: ["# Rain\n", "By week."]}, {cell_type: "code", source: "sum(\"a\")",
        outputs: [{data: {"text/plain": ["42"]}}, {data: {"image/png": "AAAA", "text/plain": "<Figure>"}}]}]}' >a.ipynb
    text_of a.ipynb | diff - <(printf '%s\n' '# Rain' 'By week.' '' '```' 'sum("a")' '```' '' '```output' 42 '```')
}

test_escapes_are_spelt_out_and_embedded_images_are_not() {
    printf '%s\n' '{"a": "Gem\u00fcse \ud83d\ude00 one\ntwo \\u00fc \u0022"}' >a.json
    assert_eq '{"a": "Gemüse 😀 one\n two \\u00fc \u0022"}' "$(text_of a.json)"
    printf '%s\n' 'a: "Gem\xFCse"' >a.yaml
    assert_eq 'a: "Gemüse"' "$(text_of a.yaml)"
    echo "Before ![pump](data:image/png;base64,$(seq 999 | base64 -w 0)) after." >a.md
    assert_eq 'Before ![pump](data:image/png;base64,…) after.' "$(text_of a.md)"
}

test_a_table_s_head_is_found_under_its_title_and_past_stray_quotes() {
    local title
    for title in 'Prices,Exported 2026-01-01,,\n,,,' 'Prices,,,2026' 'Shop:,North\nBy:,Ana'; do
        { printf '%b\n' "$title" item,price,stock,held && seq -f 'pen%g,1,2,3' 40; } >a.csv
        assert_eq item,price,stock,held "$(chunks 60 a.csv | jq -rs 'last.text | split("\n")[0]')"
    done
    printf 'name\tbin\n"Big clamp\tred\nhinge\tblue\npipe 12"\tgreen\n"Hook\twhite\n' >a.tsv
    text_of a.tsv | grep -x hinge,blue
}

test_the_prompt_says_which_document_and_section_a_chunk_is_from() {
    { printf '%s\n\n' '# Refunds' '## Abroad' '### Cards' && seq -f 'Case %g takes a week.' 9 && echo Zebras wait.; } >a.md
    ctx-retrieve --task zebras --chunk-tokens 24 a.md | ctx-pack --no-policy --model gpt-5.4-mini --format user >out
    grep -x 'Refunds > Abroad > Cards' out
}

# Each such line changes the request's hash, and so costs its recording.
test_the_prompt_does_not_repeat_a_heading_that_the_chunk_shows() {
    printf '%s\n\n' '# Refunds' '## By **card** &amp; [post](p.md)' Zebras. $'In *cash* only\n---' 'Zebras wait.' >a.md
    { seq -f '# Note %g.' 12 && printf '%s\n' 'def zebras():' '    pass'; } >b.py
    ctx-retrieve --task zebras --keep-duplicates a.md b.py | ctx-pack --no-policy --model gpt-5.4-mini --format user >out
    assert_eq '2 1' "$(grep -c Zebras out) $(grep -c 'def zebras' out)"
    assert_lacks out 'Refunds >'
}

test_a_passing_failure_of_a_converter_is_not_remembered() {
    echo refund | tee a.odd >b.md
    sleep 0.1
    local convert=(--converter 'odd=test -e well || exit 7; cat' --keep-duplicates a.odd b.md)
    assert_eq b.md "$(found refund "${convert[@]}")"
    touch well
    assert_eq 'a.odd b.md' "$(found_set refund "${convert[@]}")"
}

test_a_search_outlives_its_cache() {
    echo refund | tee a.odd >b.md
    assert_eq a.odd "$(found refund --converter 'odd=rm -rf ~/.cache; cat' a.odd)"
    assert_eq a.odd "$(found refund --cache-dir own --converter 'odd=rm -rf own; cat' a.odd)"
    assert_eq b.md "$(ulimit -f 8 && found refund b.md)"
    XDG_CACHE_HOME=relative found refund b.md
    [ ! -e relative ]
}

run_tests
