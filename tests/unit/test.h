/* Unit tests, on Check. `TEST(name) { ... }` is all that a test needs. Each runs in a process of
 * its own, within an empty folder. */
#ifndef CTX_TESTS_TEST_H
#define CTX_TESTS_TEST_H

#include "base/buf.h"

#include <check.h>
#include <string.h>

extern Arena *test_arena;
extern Error test_error;

void test_register(const TTest *test, int rounds);

/* Runs once for each `_i` from 0 to rounds-1. */
#define TEST_EACH(name, rounds)                                                                    \
    static const TTest *name; /* NOLINT(bugprone-macro-parentheses): a declaration */              \
    __attribute__((constructor)) static void register_##name(void)                                 \
    {                                                                                              \
        test_register(name, (int)(rounds));                                                        \
    }                                                                                              \
    START_TEST(name) /* NOLINT(readability-redundant-declaration) */

#define TEST(name) TEST_EACH(name, 1)

/* Unlike ck_assert, these cost nothing when they hold, so they suit long loops. */
#define ASSERT(condition, ...)                                                                     \
    do {                                                                                           \
        if (!(condition))                                                                          \
            ck_abort_msg(__VA_ARGS__);                                                             \
    } while (0)

/* The call, which was given &test_error, succeeds. */
#define ASSERT_OK(call) ASSERT(call, "%s: %s", #call, test_error.message)

/* It fails, with that status and a message that holds `text`. */
#define ASSERT_FAILS(call, wanted_status, text)                                                    \
    ASSERT(!(call) && test_error.status == (wanted_status) && strstr(test_error.message, text),    \
           "%s: wanted '%s', got status %d and '%s'", #call, text, test_error.status,              \
           test_error.message)

/* A number below `bound`, from a sequence that is the same on every run. */
uint32_t test_random(uint32_t bound);

/* Writes a file in the test's folder, and returns `path`. */
const char *test_file(const char *path, const char *text);

#endif
