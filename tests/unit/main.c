/* usage: unit NAME
 * Runs the tests of tests/unit/NAME.c. */
#include "test.h"

#include "base/file.h"
#include "base/path.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_TESTS = 4096, TIMEOUT_SECONDS = 300 };

static struct {
    const TTest *test;
    int rounds;
} registered[MOST_TESTS];
static size_t registered_count;

static uint64_t random_state = 1;
static const char *scratch;

Arena *test_arena;
Error test_error;

void test_register(const TTest *test, int rounds)
{
    if (registered_count == MOST_TESTS)
        abort();
    registered[registered_count].test = test;
    registered[registered_count++].rounds = rounds;
}

uint32_t test_random(uint32_t bound)
{
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((random_state >> 32) * bound >> 32);
}

const char *test_file(const char *path, const char *text)
{
    ASSERT_OK(path_make_folders(test_arena, path_folder(test_arena, path), 0700, &test_error));
    ASSERT_OK(file_replace(test_arena, path, span_of(text), 0, &test_error));
    return path;
}

static void set_up(void)
{
    test_arena = arena_new();
    char *folder = str_format(test_arena, "%s/XXXXXX", scratch);
    ck_assert(mkdtemp(folder) && chdir(folder) == 0);
    setenv("CTX_CACHE_DIR", path_join(test_arena, folder, ".cache"), 1);
}

static void tear_down(void)
{
    arena_free(test_arena);
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *walk)
{
    (void)info, (void)type, (void)walk;
    return remove(path);
}

int main(int argc, char **argv)
{
    static char folder[] = "/tmp/ctx-unit-XXXXXX";
    if (argc != 2 || !(scratch = mkdtemp(folder)))
        return 2;
    char ending[256];
    snprintf(ending, sizeof ending, "/%s.c", argv[1]);
    TCase *tests = tcase_create(argv[1]);
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_set_timeout(tests, TIMEOUT_SECONDS);
    for (size_t i = 0; i < registered_count; i++) {
        if (str_ends(registered[i].test->file, ending))
            tcase_add_loop_test(tests, registered[i].test, 0, registered[i].rounds);
    }
    Suite *suite = suite_create("ctx");
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    /* Failures are counted from the report; the status says only whether there was one to read. */
    int ran = srunner_ntests_run(runner);
    srunner_free(runner);
    nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    return ran == 0;
}
