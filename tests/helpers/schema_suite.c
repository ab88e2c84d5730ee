/* schema_suite [--bundle] REMOTES FILE...
 * Runs files in the format of the JSON Schema Test Suite, and prints a line for each test: "ok",
 * "wrong" or "error", a tab, and what it was. With --bundle, each schema is bundled first. */
#include "base/file.h"
#include "base/path.h"
#include "schema/schema.h"

#include <stdio.h>
#include <string.h>

static const char *remotes;
static bool bundle;

/* The suite names the files in REMOTES by this address. */
static const char *locate(Arena *arena, const char *uri, const char *sibling)
{
    static const char prefix[] = "http://localhost:1234/";
    (void)sibling;
    return str_starts(uri, prefix) ? path_join(arena, remotes, uri + strlen(prefix)) : NULL;
}

static void run_group(Arena *arena, const Json *group, Place place)
{
    Error err;
    Schema *schema = schema_compile_with(arena, json_get(group, "schema"), place, locate, &err);
    if (schema && bundle) {
        const Json *whole = schema_bundle(schema, &(Strings){0}, &err);
        schema = whole ? schema_compile(arena, whole, place, &err) : NULL;
    }
    JSON_EACH (test, json_get(group, "tests")) {
        Strings problems = {0};
        bool ran = schema && schema_validate(schema, json_get(test, "data"), &problems, &err);
        bool right = !problems.count == json_true(json_get(test, "valid"));
        printf("%s\t%s: %s: %s\t%s\n", ran ? (right ? "ok" : "wrong") : "error",
               path_name(arena, place.file), json_string(json_get(group, "description")),
               json_string(json_get(test, "description")), ran ? "" : err.message);
    }
}

int main(int argc, char **argv)
{
    Arena *arena = arena_new();
    Error err = {STATUS_OK};
    bundle = argc > 1 && str_equal(argv[1], "--bundle");
    remotes = argv[1 + bundle];
    for (int i = 2 + bundle; i < argc && !err.status; i++) {
        Span text;
        Place place = {argv[i], 1};
        if (!file_read_text(arena, argv[i], &text, &err))
            break;
        JSON_EACH (group, json_parse_with_nul(arena, text, place, &err))
            run_group(arena, group, place);
    }
    if (err.status)
        fprintf(stderr, "schema_suite: %s\n", err.message);
    arena_free(arena);
    return (int)err.status;
}
