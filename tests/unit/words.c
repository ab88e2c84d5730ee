#include "test.h"

#include "text/words/words.h"

/* A common term is in brackets, and one that shares a position follows a plus sign. */
static const char *spelt(const char *language, const char *text)
{
    Analyzer *analyzer = analyzer_new(test_arena, language, &test_error);
    ASSERT_OK(analyzer);
    Terms terms = analyzer_terms(analyzer, span_of(text));
    Buf out = buf_new(test_arena);
    for (size_t i = 0; i < terms.count; i++) {
        const Term *term = &terms.items[i];
        buf_add(&out, !i ? "" : term->position > term[-1].position ? " " : "+");
        buf_format(&out, term->common ? "[%s]" : "%s", term->text.data);
    }
    return out.data;
}

TEST(splits_folds_and_stems)
{
    static const char *const cases[][2] = {
        {"How do Refunds work?", "[how] [do] refund work"},
        {"WHO runs IT", "who run it"},
        {"read_file readFile", "read file+readfil read file+readfil"},
        {"HTTPServer URLs", "http server+httpserver url"},
        {"OPS-1042 v1.2.3", "op 1042+ops1042 v1 2 3+v1.2.3+1.2.3"},
        {"python3.11 curl-7.88.1 1.5-2.0 2.4.1",
         "python3 11+python3.11+3.11 curl 7 88 1+curl7.88.1+7.88.1 1 5 2 0+1.5-2.0 2 4 1+2.4.1"},
        {"Łódź Tromsø œuvre ёлка", "łodz+lodz tromsø+tromso œuvr+oeuvr ёлка+елка"},
        {"책을 집에서 회원증", "책을+책 집에 에서+집 회원 원증"},
        {"src/io.c, C++ and C#", "src io c+srcioc c+c++ [and] c+c#"},
        {"boundary-layer flow--fast... end.", "boundari layer flow fast end"},
        {"the user's T cells don\xe2\x80\x99t", "[the] user t cell [don]"},
        {"Café CAFE\xcc\x81 ｃａｆｅ Straße", "cafe cafe cafe strass"},
        {"re\xc2\xad"
         "fund",
         "refund"},
        {"退款政策", "退款+退 款政+款 政策+政 策"},
        {"ext4のカメラ", "ext4 のカ カメ メラ"},
        {"", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ck_assert_str_eq(spelt("english", cases[i][0]), cases[i][1]);
}

TEST(the_language_picks_the_stemmer)
{
    ck_assert_str_eq(spelt("spanish", "devolución devoluciones"), "devolu devolu");
    ck_assert_str_eq(spelt("russian", "Новый новые"), "нов нов");
    ck_assert_str_eq(spelt("none", "The refunds"), "the refunds");
    ASSERT_FAILS(analyzer_new(test_arena, "klingon", &test_error), STATUS_INPUT, "german");
}

TEST(remembered_words_give_what_new_ones_do)
{
    static const char *const pieces[] = {"a", "Re", "fund", "s", "ing", "_", "-", ".",  " ", " ",
                                         "é", "退", "ﷺ",    "'", "X",   "9", "+", "\n", "ก", "ั"};
    Analyzer *used = analyzer_new(test_arena, "english", &test_error);
    for (int round = 0; round < 2000; round++) {
        Buf text = buf_new(test_arena);
        for (uint32_t n = test_random(60); n; n--)
            buf_add(&text, pieces[test_random(COUNT_OF(pieces))]);
        Terms got = analyzer_terms(used, buf_span(&text));
        Terms fresh =
            analyzer_terms(analyzer_new(test_arena, "english", &test_error), buf_span(&text));
        ASSERT(got.count == fresh.count, "%s", text.data);
        for (size_t i = 0; i < got.count; i++)
            ASSERT(got.items[i].hash == fresh.items[i].hash &&
                       got.items[i].common == fresh.items[i].common,
                   "%s", text.data);
    }
}

/* Text is read in blocks, and a word at a block's edge takes the slower way. */
TEST(terms_do_not_depend_on_where_the_text_starts)
{
    static const char *const pieces[] = {"a", "Re", "fund", "s",  "HTTP", "_", "-",       ".", " ",
                                         " ", " ",  "é",    "'s", "9",    "#", "\033[1m", ","};
    for (int round = 0; round < 40; round++) {
        Buf text = buf_new(test_arena);
        for (int n = 0; n < 80; n++)
            buf_add(&text, pieces[test_random(COUNT_OF(pieces))]);
        const char *wanted = spelt("none", text.data);
        for (int shift = 1; shift < 64; shift++) {
            const char *moved = str_format(test_arena, "%*s%s", shift, "", text.data);
            ASSERT(str_equal(spelt("none", moved), wanted), "'%s'", moved);
        }
    }
}

TEST(common_words_are_known_from_first_to_last)
{
    ck_assert_str_eq(spelt("english", "a about mus must yourselves yourselvess"),
                     "[a] [about] mus [must] [yourselv] yourselvess");
}
