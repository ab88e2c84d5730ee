#include "memory/extract/revise.h"

#include <string.h>

static Belief *believe(Revision *revision, const Statement *said)
{
    Belief *belief = NEW(revision->wording->arena, Belief);
    belief->said = *said;
    belief->digest = fact_digest(revision->wording->arena, &said->fact);
    return belief;
}

bool revision_start(Revision *revision, const Wording *wording, const FactList *known, Error *err)
{
    *revision = (Revision){wording, analyzer_new(wording->arena, DEFAULT_LANGUAGE, err)};
    LIST_EACH (fact, known) {
        Statement said = statement_of_fact(wording, fact);
        Belief *belief = believe(revision, &said);
        belief->stored = true;
        LIST_PUSH(wording->arena, &revision->beliefs, belief);
    }
    return revision->analyzer != NULL;
}

static Strings telling_terms(const Revision *revision, const char *text)
{
    Arena *arena = revision->wording->arena;
    Terms terms = analyzer_terms(revision->analyzer, span_of(text ? text : ""));
    Strings telling = {0};
    for (size_t i = 0; i < terms.count; i++) {
        Span stem = terms.items[i].text;
        /* The stemmer leaves "allergi" of allergy, and "allerg" of allergic. */
        stem.size -= stem.size > 4 && stem.data[stem.size - 1] == 'i';
        if (!terms.items[i].common)
            LIST_PUSH(arena, &telling, str_of(arena, stem));
    }
    return telling;
}

/* Whether `text` has every telling term of `part`, which has some. */
static bool says_all_of(const Revision *revision, const char *text, const char *part)
{
    Strings said = telling_terms(revision, text), wanted = telling_terms(revision, part);
    LIST_EACH (term, &wanted) {
        if (!strings_have(&said, *term))
            return false;
    }
    return wanted.count > 0;
}

static bool share_a_topic(const Statement *a, const Statement *b)
{
    LIST_EACH (topic, &a->topics) {
        if (strings_have(&b->topics, *topic))
            return true;
    }
    return false;
}

static bool is_on_subject(const Statement *old, const char *subject)
{
    return old->subject ? str_equal(old->subject, subject) : strings_have(&old->topics, subject);
}

/* "No longer allergic to nuts" must not take "allergic to nuts and eggs" with it. */
static bool would_lose_more(const Revision *revision, const Statement *change, const Statement *old)
{
    bool lists =
        !old->subject && old->value &&
        (strstr(old->value, " and ") || strstr(old->value, " or ") || strchr(old->value, ','));
    return lists && !says_all_of(revision, change->value, old->value);
}

static bool is_ended_by(const Revision *revision, const Statement *old, const Statement *change)
{
    bool within_reach = change->topics.count ? share_a_topic(change, old)
                        : old->subject ? strings_have(&revision->wording->habits, old->subject)
                                       : old->value && !old->fact.pin;
    if (!change->ends || old->negative || !within_reach)
        return false;
    return !change->value || (says_all_of(revision, old->fact.text, change->value) &&
                              !would_lose_more(revision, change, old));
}

static bool are_opposites(const Revision *revision, const Statement *a, const Statement *b)
{
    return a->negative != b->negative &&
           (share_a_topic(a, b) || (!a->topics.count && !b->topics.count)) &&
           says_all_of(revision, a->value, b->value) && says_all_of(revision, b->value, a->value);
}

static bool conflicts(const Revision *revision, const Statement *old, const Statement *change)
{
    const Fact *a = &old->fact, *b = &change->fact;
    if (change->target && str_equal(change->target, a->id))
        return true;
    if (!str_equal(a->tier, b->tier) || !str_equal(fact_confined_to(a), fact_confined_to(b)))
        return false;
    return (change->subject && is_on_subject(old, change->subject)) ||
           is_ended_by(revision, old, change) || are_opposites(revision, old, change);
}

static bool is_live(const Belief *belief)
{
    return !belief->outdated && !belief->replaced && !belief->erased;
}

static bool is_newer(const Statement *a, const Statement *b)
{
    return fact_time(&a->fact).seconds > fact_time(&b->fact).seconds;
}

static bool is_strangers(const Revision *revision, const Statement *statement)
{
    Place a = revision->stranger, b = statement->fact.place;
    return a.file && a.line == b.line && str_equal(a.file, b.file);
}

static bool may_replace(Revision *revision, const Statement *change, const Statement *old)
{
    if (change->condition == IF_FIRST && str_equal(change->subject, "name") &&
        !says_all_of(revision, old->fact.text, change->value) &&
        !says_all_of(revision, change->fact.text, old->value))
        revision->stranger = change->fact.place;
    return change->condition != IF_FIRST && !is_strangers(revision, change) &&
           (!change->qualifier || says_all_of(revision, old->fact.text, change->qualifier));
}

static void add_fact(Revision *revision, const Statement *statement)
{
    Arena *arena = revision->wording->arena;
    Belief *belief = believe(revision, statement);
    LIST_EACH (each, &revision->beliefs) {
        Belief *old = *each;
        bool repeats = old->digest == belief->digest;
        if (!is_live(old) || !(repeats || conflicts(revision, &old->said, statement)))
            continue;
        if ((old->stored && statement->heard_before) ||
            (!repeats && !may_replace(revision, statement, &old->said)))
            return;
        belief->outdated |= is_newer(&old->said, statement);
        LIST_PUSH(arena, &belief->replaces, old);
    }
    if (statement->condition == IF_KNOWN && !belief->replaces.count)
        return;
    /* A proposal changes nothing until it is approved, and old news changes nothing at all. */
    if (fact_is_pending(&statement->fact) || belief->outdated)
        belief->replaces.count = 0;
    LIST_EACH (old, &belief->replaces)
        (*old)->replaced = true;
    LIST_PUSH(arena, &revision->beliefs, belief);
}

/* With the versions before it. */
static void erase(Belief *belief, bool stored_too)
{
    belief->erased = stored_too || !belief->stored;
    LIST_EACH (old, &belief->replaces)
        erase(*old, stored_too);
}

static bool is_named(const Statement *old, const Statement *request)
{
    if (request->target)
        return str_equal(request->target, old->fact.id);
    for (size_t i = 0; request->forget == FORGET_SUBJECT && i < request->topics.count; i++) {
        if (is_on_subject(old, request->topics.items[i]) && (old->subject || !old->negative))
            return true;
    }
    return false;
}

static bool is_described(const Revision *revision, const Statement *old, const Statement *request)
{
    /* "My address" is not "my e-mail address", nor "always address me as Dr". */
    if (request->forget == FORGET_SUBJECT &&
        (old->subject || str_equal(old->fact.type, TYPE_PROCEDURAL)))
        return false;
    if (request->forget == FORGET_STATEMENT && request->topics.count && old->topics.count &&
        !share_a_topic(request, old))
        return false;
    return says_all_of(revision, old->fact.text, request->value);
}

static bool forget(Revision *revision, const Statement *request)
{
    Arena *arena = revision->wording->arena;
    Beliefs named = {0}, described = {0};
    LIST_EACH (each, &revision->beliefs) {
        const Statement *old = &(*each)->said;
        if ((*each)->replaced || (*each)->erased || is_newer(old, request))
            continue;
        if (is_named(old, request))
            LIST_PUSH(arena, &named, *each);
        else if (is_described(revision, old, request))
            LIST_PUSH(arena, &described, *each);
    }
    if (!named.count && (described.count == 1 || request->forget == FORGET_MENTION))
        named = described;
    LIST_EACH (each, &named)
        erase(*each, !request->heard_before);
    return named.count || request->heard_before;
}

bool revise(Revision *revision, const Statement *statement)
{
    if (statement->forget)
        return forget(revision, statement);
    add_fact(revision, statement);
    return true;
}
