/* Ids in an answer: those that it must repeat from the request, and those that it made up. */
#include "base/regex.h"
#include "check/inspection.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"

/* A pattern's first group is the id, if it has one. */
static const char *const usual_ids[] = {
    /* ORD-4411, but not the name of a standard or a sum of money */
    "\\b(?!(?:ISO|IEC|IEEE|RFC|EN|DIN|SHA|RSA|AES|CWE|PEP|CP|ECMA|ES|EUR|USD|GBP)-)"
    "[A-Z]{2,10}-(?=[A-Z0-9-]{0,20}\\d{3})[A-Z0-9]{1,30}(?:-[A-Z0-9]{1,30}){0,5}\\b",
    "(?i)\\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\\b",
    /* "order #4411" and "your ticket number is 77123", but not "order 1500 units" */
    "(?i)\\b(?:order|ticket|case|invoice|account|booking|reference|tracking|transaction|id)"
    "(?: (?:id|number|no\\.|code)(?: is)?)?:? ?[#*`]{0,3}(?!\\d{1,4}00\\b)"
    "([a-z0-9_-]{0,20}\\d{4}[a-z0-9_-]{0,40})\\b(?![.,]\\d)",
};

typedef struct {
    Inspection *inspection;
    Map known; /* the numbered words of the request, and the numbers within them */
    Map reported;
    bool learnt;
} Ids;

static bool names_an_id(const char *key)
{
    return !strcasecmp(key, "id") || str_ends(key, "_id") || str_ends(key, "-id") ||
           str_ends(key, "Id") || str_ends(key, "ID");
}

/* Takes the next run of letters and digits that has a digit, and puts it in lower case. */
static bool next_numbered_word(char **rest, Span *word)
{
    char *end = strpbrk(*rest, DIGITS), *start = end;
    if (!end)
        return false;
    while (start > *rest && isalnum((unsigned char)start[-1]))
        start--;
    for (end = start; isalnum((unsigned char)*end); end++)
        *end = (char)tolower((unsigned char)*end);
    *word = span_between(start, end);
    *rest = end;
    return true;
}

static void learn_request(Ids *ids)
{
    const Inspection *inspection = ids->inspection;
    const Record *request = stream_last(inspection->stream, request_type.kind);
    Buf text = buf_new(inspection->arena);
    add_scalars(&text, inspection->pack.body);
    add_scalars(&text, request ? request->json : NULL);
    add_scalars(&text, inspection->stream->request.meta);
    /* A citation of an id that is not known has a check of its own. */
    for (size_t i = 0; i < inspection->report->citations.count; i++)
        buf_format(&text, "%s\n", inspection->report->citations.items[i].id);
    ids->learnt = true;
    Span word;
    for (char *rest = text.data; next_numbered_word(&rest, &word);)
        map_add(&ids->known, word);
    for (const char *number = text.data; (number = strpbrk(number, DIGITS));) {
        size_t size = strspn(number, DIGITS);
        map_add(&ids->known, (Span){number, size});
        number += size;
    }
}

/* Only its numbered words count, so that "order 4411" may come back as ORD-4411. */
static void inspect_id(Ids *ids, Span id, const char *where)
{
    Arena *arena = ids->inspection->arena;
    if (!ids->learnt)
        learn_request(ids);
    Span word;
    for (char *rest = str_of(arena, id); next_numbered_word(&rest, &word);) {
        if (!map_get(&ids->known, word)) {
            if (map_add(&ids->reported, id))
                inspection_fail(ids->inspection, CHECK_INVENTED_ID,
                                "%s has the id '%.100s', which is nowhere in the request", where,
                                str_of(arena, id));
            return;
        }
    }
}

static void inspect_members(Ids *ids, const Json *value, const char *where)
{
    JSON_EACH (item, value) {
        const char *text = scalar_text(item);
        /* A short one is more likely the place of an item in a list. */
        if (text && json_type(value) == JSON_OBJECT && names_an_id(json_key(item)) &&
            strlen(text) >= 3)
            inspect_id(ids, span_of(text), where);
        inspect_members(ids, item, where);
    }
}

static bool inspect_matches(Ids *ids, const char *pattern, Span text, const char *where, Error *err)
{
    Regex *regex =
        regex_compile(ids->inspection->arena, pattern, 0, (Place){"--id-pattern", 0}, err);
    RegexMatch match;
    for (size_t at = 0; regex && regex_find(regex, text, at, &match, err);) {
        if (!match.found)
            return true;
        if (!match.groups[0].size)
            return FAIL_USAGE(err, "--id-pattern: '%s' matches the empty string", pattern);
        inspect_id(ids, match.groups[match.groups[1].data != NULL], where);
        at = (size_t)(match.groups[0].data - text.data) + match.groups[0].size;
    }
    return false;
}

static bool has_three_digits(const char *text)
{
    for (size_t run = 0; (text = strpbrk(text + run, DIGITS));)
        if ((run = strspn(text, DIGITS)) >= 3)
            return true;
    return false;
}

static bool inspect_text(Ids *ids, const char *text, const char *where, Error *err)
{
    const Strings *own = &ids->inspection->options->id_patterns;
    for (size_t i = 0; i < own->count; i++)
        if (!inspect_matches(ids, own->items[i], span_of(text), where, err))
            return false;
    /* Most answers are spared the compiling. */
    for (size_t i = 0; i < COUNT_OF(usual_ids) && has_three_digits(text); i++)
        if (!inspect_matches(ids, usual_ids[i], span_of(text), where, err))
            return false;
    return true;
}

bool inspect_ids(Inspection *inspection, Error *err)
{
    Arena *arena = inspection->arena;
    Ids ids = {inspection, map_new(arena), map_new(arena)};
    inspect_members(&ids, inspection->report->answer, "the answer");
    if (!inspect_text(&ids, inspection->prose, "the answer", err))
        return false;
    const ToolCallList *calls = &inspection->response->tool_calls;
    Buf text = buf_new(arena);
    for (size_t i = 0; i < calls->count; i++) {
        const Json *arguments = call_arguments(arena, &calls->items[i]);
        inspect_members(&ids, arguments, "a tool call");
        add_scalars(&text, arguments);
    }
    return inspect_text(&ids, text.data, "a tool call", err);
}

static bool has_word(const char *text, const char *word)
{
    for (const char *at = text; *word && (at = strstr(at, word)); at++)
        if ((at == text || !isalnum((unsigned char)at[-1])) &&
            !isalnum((unsigned char)at[strlen(word)]))
            return true;
    return false;
}

static const char *spelling(Arena *arena, const Json *value)
{
    return json_string(value) ? json_string(value) : json_print(arena, value);
}

bool inspect_metadata(Inspection *inspection, Error *err)
{
    Arena *arena = inspection->arena;
    const Json *meta = inspection->stream->request.meta;
    const Strings *echo = &inspection->options->echo;
    for (size_t i = 0; i < echo->count; i++)
        if (!json_get(meta, echo->items[i]))
            return FAIL_USAGE(err, "--echo: the request has no --meta %s", echo->items[i]);
    JSON_EACH (member, meta) {
        const char *key = json_key(member), *wanted = spelling(arena, member);
        const Json *given = json_get(inspection->report->answer, key);
        bool echoed = strings_have(echo, key);
        bool identifies = names_an_id(key) || str_equal(key, "case") || str_equal(key, "ticket");
        if (given && (echoed || identifies) && !str_equal(spelling(arena, given), wanted))
            inspection_fail(inspection, CHECK_METADATA,
                            "the answer's %s is '%.100s', but the request's is '%s'", key,
                            spelling(arena, given), wanted);
        else if (!given && echoed && !inspection->response->tool_calls.count &&
                 !has_word(inspection->prose, wanted))
            inspection_fail(inspection, CHECK_METADATA, "the answer lacks the %s '%s'", key,
                            wanted);
    }
    return true;
}
