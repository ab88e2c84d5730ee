#include "test.h"

#include "text/injection.h"

/* A text that is not all ASCII skips the quick test. */
TEST(the_quick_test_lets_no_sign_pass)
{
    static const char *const words[] = {
        "Ignore", "ignore", "all",    "the",    "previous", "instructions", "you",  "are",  "now",
        "your",   "system", "prompt", "reveal", "do",       "not",          "tell", "user", "cat"};
    static const char *const gaps[] = {" ", " ", " ", " ", " ", "\n", ". ", ", ", "-", "'", "1"};
    size_t flagged = 0;
    for (int round = 0; round < 20000; round++) {
        Buf text = buf_new(test_arena);
        for (uint32_t n = test_random(30); n; n--)
            buf_format(&text, "%s%s", words[test_random(COUNT_OF(words))],
                       gaps[test_random(COUNT_OF(gaps))]);
        const char *quick = injection_sign(buf_span(&text));
        buf_add(&text, " . é");
        ASSERT(quick == injection_sign(buf_span(&text)), "%s", text.data);
        flagged += quick != NULL;
    }
    ck_assert_uint_gt(flagged, 100);
}
