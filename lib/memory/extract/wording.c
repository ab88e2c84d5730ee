#include "memory/extract/wording.h"

#include "base/buf.h"
#include "base/file.h"
#include "base/path.h"
#include "base/yaml/yaml.h"
#include "stream/memory.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

enum { NESTING_LIMIT = 8, PLACE_WORDS = 3 };

static const char *const pattern_names[WORDING_PATTERNS] = {
    "jokes",       "frames",       "retractions", "sentence_ends", "clause_ends",
    "openings",    "suppositions", "doubts",      "credentials",   "qualifiers",
    "corrections", "value_ends",   "erasing",     "impersonal",
};
static const char *const condition_names[] = {"always", "place", "known", "after", "first", NULL};
static const char *const forget_names[] = {"nothing", "subject", "statement", "mention", NULL};

typedef struct {
    Arena *arena;
    const Yaml *words;
    Error *err;
} Loader;

/* Braces around anything but the name of a word are the pattern's own, as in \p{L}. */
static void expand(const Loader *loader, const char *text, int depth, Buf *out)
{
    for (const char *at = text; *at; at++) {
        size_t size = *at == '{' ? strspn(at + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") : 0;
        const Yaml *word =
            size && at[size + 1] == '}' && depth < NESTING_LIMIT
                ? yaml_get(loader->words, str_of(loader->arena, (Span){at + 1, size}))
                : NULL;
        if (word && word->text) {
            expand(loader, word->text, depth + 1, out);
            at += size + 1;
        } else if (*at != '\n') {
            buf_add_char(out, *at);
        }
    }
}

static Regex *compile(const Loader *loader, const Yaml *node, const char *before, const char *after)
{
    if (!node || !node->text) {
        error_set(loader->err, STATUS_FAILED, "bad_pattern", "facts.yaml lacks a pattern");
        return NULL;
    }
    Buf pattern = buf_new(loader->arena);
    buf_add(&pattern, before);
    expand(loader, node->text, 0, &pattern);
    buf_add(&pattern, after);
    return regex_compile(loader->arena, pattern.data,
                         REGEX_IGNORE_CASE | REGEX_UNICODE | REGEX_MULTILINE, node->place,
                         loader->err);
}

static bool read_rule(const Loader *loader, const Yaml *node, WordingRule *rule)
{
    static const char *const keys[] = {"match",    "unless", "key",   "topic",    "type",
                                       "pin",      "ends",   "if",    "negative", "forget",
                                       "restates", "cue",    "loose", NULL};
    Arena *arena = loader->arena;
    Error *err = loader->err;
    const Yaml *unless = yaml_get(node, "unless"), *cue = yaml_get(node, "cue");
    int condition = IF_ALWAYS, forget = FORGET_NOTHING;
    bool ok = yaml_expect_keys(arena, node, keys, err) &&
              (rule->match = compile(loader, yaml_get(node, "match"), "\\A(?:", ")")) &&
              (!unless || (rule->unless = compile(loader, unless, "", ""))) &&
              (!cue || (rule->cue = compile(loader, cue, "", ""))) &&
              yaml_text(yaml_get(node, "key"), &rule->key, err) &&
              yaml_text(yaml_get(node, "topic"), &rule->topic, err) &&
              yaml_text(yaml_get(node, "type"), &rule->type, err) &&
              yaml_bool(yaml_get(node, "pin"), &rule->pin, err) &&
              yaml_bool(yaml_get(node, "negative"), &rule->negative, err) &&
              yaml_bool(yaml_get(node, "ends"), &rule->ends, err) &&
              yaml_bool(yaml_get(node, "restates"), &rule->restates, err) &&
              yaml_bool(yaml_get(node, "loose"), &rule->loose, err) &&
              yaml_choice(arena, yaml_get(node, "if"), condition_names, &condition, err) &&
              yaml_choice(arena, yaml_get(node, "forget"), forget_names, &forget, err);
    rule->condition = (RuleCondition)condition;
    rule->forget = (ForgetBy)forget;
    return ok;
}

static bool read_lists(const Loader *loader, const Yaml *root, Wording *wording)
{
    YAML_EACH (pair, yaml_get(root, "spellings")) {
        const Yaml *from = yaml_next(pair, NULL), *to = from ? yaml_next(pair, from) : NULL;
        Rewrite spelling = {compile(loader, to && to->text ? from : NULL, "", "")};
        if (!spelling.from || !to)
            return false;
        spelling.to = to->text;
        LIST_PUSH(loader->arena, &wording->spellings, spelling);
    }
    YAML_EACH (names, yaml_get(root, "subjects")) {
        Rewrite subject = {compile(loader, names, "\\A(?:", ")\\z"), names->key};
        if (!subject.from)
            return false;
        LIST_PUSH(loader->arena, &wording->subjects, subject);
    }
    YAML_EACH (node, yaml_get(root, "rules")) {
        WordingRule rule = {0};
        if (!read_rule(loader, node, &rule))
            return false;
        LIST_PUSH(loader->arena, &wording->rules, rule);
    }
    return true;
}

Wording *wording_load(Arena *arena, Error *err)
{
    Wording *wording = NEW(arena, Wording);
    wording->arena = arena;
    const Yaml *root = yaml_read_file(arena, path_of_data(arena, "facts.yaml"), err);
    if (!root || !file_map(arena, path_of_data(arena, "places"), &wording->places, err))
        return NULL;
    Loader loader = {arena, yaml_get(root, "words"), err};
    for (size_t i = 0; i < WORDING_PATTERNS; i++) {
        if (!(wording->patterns[i] = compile(&loader, yaml_get(root, pattern_names[i]), "", "")))
            return NULL;
    }
    return read_lists(&loader, root, wording) &&
                   yaml_strings(arena, yaml_get(root, "habits"), &wording->habits, err)
               ? wording
               : NULL;
}

bool wording_finds(Regex *pattern, Span text, size_t offset, RegexMatch *match)
{
    Error too_much_work;
    return !regex_find(pattern, text, offset, match, &too_much_work) || match->found;
}

char *wording_fill(Arena *arena, const char *form, const RegexMatch *match)
{
    Buf out = buf_new(arena);
    for (const char *at = form; *at; at++) {
        if (*at != '$' || !isdigit((unsigned char)at[1]))
            buf_add_char(&out, *at);
        else if (match->groups[*++at - '0'].data)
            buf_add_span(&out, match->groups[*at - '0']);
    }
    return out.data;
}

static Span rewrite_all(Arena *arena, const Rewrite *rewrite, Span text)
{
    RegexMatch match;
    if (!wording_finds(rewrite->from, text, 0, &match) || !match.found)
        return text;
    Buf out = buf_new(arena);
    size_t at = 0;
    do {
        Span found = match.groups[0];
        buf_add_bytes(&out, text.data + at, (size_t)(found.data - text.data) - at);
        buf_add(&out, wording_fill(arena, rewrite->to, &match));
        at = (size_t)(found.data - text.data) + found.size;
    } while (match.groups[0].size && wording_finds(rewrite->from, text, at, &match) && match.found);
    buf_add_bytes(&out, text.data + at, text.size - at);
    return buf_span(&out);
}

const char *wording_respell(const Wording *wording, Span clause)
{
    LIST_EACH (spelling, &wording->spellings)
        clause = rewrite_all(wording->arena, spelling, clause);
    return str_of(wording->arena, clause);
}

const char *wording_subject(const Wording *wording, const char *key)
{
    if (!key)
        return NULL;
    char *plain = str_copy(wording->arena, key);
    for (char *c = plain; *c; c++)
        *c = (char)(strchr("-_.", *c) ? ' ' : tolower((unsigned char)*c));
    RegexMatch match;
    LIST_EACH (subject, &wording->subjects) {
        if (wording_finds(subject->from, span_of(plain), 0, &match))
            return subject->to;
    }
    return str_starts(plain, "favorite ")
               ? str_format(wording->arena, "favourite%s", plain + strlen("favorite"))
               : plain;
}

static bool is_listed(const Wording *wording, Span name, utf8proc_option_t folding)
{
    utf8proc_uint8_t *plain;
    if (utf8proc_map((const utf8proc_uint8_t *)name.data, (utf8proc_ssize_t)name.size, &plain,
                     UTF8PROC_COMPOSE | UTF8PROC_STRIPMARK | folding) < 0)
        return false;
    Span line = span_of(str_format(wording->arena, "\n%s\n", (const char *)plain));
    free(plain);
    return memmem(wording->places.data, wording->places.size, line.data, line.size) != NULL;
}

bool wording_starts_with_place(const Wording *wording, Span text)
{
    const char *start = str_of(wording->arena, text), *end = start;
    for (int words = 0; words < PLACE_WORDS && *end; words++) {
        end += words > 0;
        end += strcspn(end, " ,.!;:()");
        Span name = {start, (size_t)(end - start)};
        /* "Boston Dynamics" is not Boston. */
        bool goes_on =
            *end == ' ' && isupper((unsigned char)end[1]) && islower((unsigned char)end[2]);
        if (!goes_on &&
            (is_listed(wording, name, UTF8PROC_CASEFOLD) || is_listed(wording, name, 0)))
            return true;
    }
    return false;
}
