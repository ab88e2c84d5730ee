#include "evidence/search/trim/trim.h"

#include "evidence/format/format.h"
#include "evidence/search/trim/judge.h"
#include "token/token.h"

#include <assert.h>
#include <string.h>

/* A passage bears on the task if its odds are at least this share of the best. A budget says how
 * much the caller wants to spend, so within one the bar is lower. */
#define LEAST_SHARE 0.05
#define BUDGET_SHARE 2.0 /* divided by the budget */

/* After so many that did not fit, the budget counts as spent. */
enum { MOST_MISFITS = 24, MOST_ROUNDS = 8, GAP_TOKENS = 2 };

typedef struct {
    Arena *arena;
    Tokenizer *tokenizer;
    ExcerptList excerpts;
    OfferList offers;
    LIST(size_t) added; /* what the last keep_with_needs added */
    LIST(size_t) taken; /* the offers that were, by their numbers from 1 */
    size_t turn;        /* the number of the last offer that was weighed */
    size_t spent, misfits;
} Trimmer;

static TextLayout layout_of(const Hit *hit)
{
    const Format *format = format_of(hit->document->doc);
    return hit->chunk.symbols || format->outline == outline_code ? LAYOUT_CODE
           : format->parse == outline_csv                        ? LAYOUT_CSV
                                                                 : LAYOUT_PROSE;
}

static bool is_kept(const Excerpt *excerpt, size_t place)
{
    return place < excerpt->passages.count && excerpt->states[place].kept_at;
}

static void keep(Trimmer *trimmer, Excerpt *excerpt, size_t place)
{
    if (place >= excerpt->passages.count || is_kept(excerpt, place))
        return;
    excerpt->states[place].kept_at = trimmer->turn;
    LIST_PUSH(trimmer->arena, &trimmer->added, place);
}

static void keep_with_needs(Trimmer *trimmer, Excerpt *excerpt, size_t place)
{
    const Passage *all = excerpt->passages.items;
    trimmer->added.count = 0;
    keep(trimmer, excerpt, place);
    for (size_t i = 0; i < trimmer->added.count; i++) {
        size_t at = trimmer->added.items[i];
        keep(trimmer, excerpt, all[at].parent);
        if (all[at].footnote)
            keep(trimmer, excerpt, all[at].footnote);
        if (all[at].needs_previous)
            keep(trimmer, excerpt, at - 1);
        /* A lead-in that is kept for one of its items needs no other. */
        if (all[at].needs_next &&
            (at == place || all[at + 1].parent != at || all[at + 1].needs_previous))
            keep(trimmer, excerpt, at + 1);
    }
}

static void take_back(const Trimmer *trimmer, Excerpt *excerpt)
{
    LIST_EACH (place, &trimmer->added)
        excerpt->states[*place].kept_at = 0;
}

/* About what the passages just added cost, with the gaps that they open or close. */
static size_t added_tokens(const Trimmer *trimmer, const Excerpt *excerpt)
{
    size_t tokens = 0;
    LIST_EACH (place, &trimmer->added) {
        tokens += token_count(trimmer->tokenizer, excerpt->passages.items[*place].text);
        bool alone = *place && *place + 1 < excerpt->passages.count &&
                     !is_kept(excerpt, *place - 1) && !is_kept(excerpt, *place + 1);
        tokens += alone ? GAP_TOKENS : 0;
    }
    return tokens;
}

static int by_value(const void *left, const void *right)
{
    const Offer *a = left, *b = right;
    int order = ORDER(b->value, a->value);
    order = order ? order : ORDER(a->excerpt, b->excerpt);
    return order ? order : ORDER(a->place, b->place);
}

/* A heading or a table's head is worth nothing by itself, unless the chunk has no more. */
static void make_offers(Trimmer *trimmer)
{
    LIST_EACH (excerpt, &trimmer->excerpts) {
        for (size_t i = 0; i < excerpt->passages.count; i++) {
            PassageKind kind = excerpt->passages.items[i].kind;
            if ((kind != PASSAGE_HEADING && kind != PASSAGE_TABLE_HEAD) ||
                i + 1 == excerpt->passages.count)
                LIST_PUSH(trimmer->arena, &trimmer->offers,
                          (Offer){excerpt, i, excerpt->states[i].odds});
        }
    }
}

static void sort_offers(OfferList *offers)
{
    LIST_EACH (offer, offers)
        offer->value = round(offer->value * 1e4) / 1e4;
    LIST_SORT(offers, by_value);
}

static void drop_poor_offers(OfferList *offers, size_t budget)
{
    double least = log(budget ? fmin(LEAST_SHARE, BUDGET_SHARE / (double)budget) : LEAST_SHARE);
    while (offers->count && offers->items[offers->count - 1].value < offers->items[0].value + least)
        offers->count--;
}

static void take_offers(Trimmer *trimmer, size_t budget)
{
    while (trimmer->turn < trimmer->offers.count && trimmer->misfits < MOST_MISFITS) {
        const Offer *offer = &trimmer->offers.items[trimmer->turn++];
        keep_with_needs(trimmer, offer->excerpt, offer->place);
        size_t tokens = budget ? added_tokens(trimmer, offer->excerpt) : 0;
        if (trimmer->spent + tokens <= budget) {
            trimmer->spent += tokens;
            LIST_PUSH(trimmer->arena, &trimmer->taken, trimmer->turn);
        } else {
            take_back(trimmer, offer->excerpt);
            trimmer->misfits++;
        }
    }
}

static const char *end_of(const Passage *passage)
{
    return passage->text.data + passage->text.size;
}

/* What stands between a passage and the gap beside it: a line end, unless they share a line. */
static char separator(const Passage *before, const Passage *after)
{
    return memchr(end_of(before), '\n', (size_t)(after->text.data - end_of(before))) ? '\n' : ' ';
}

/* Empty if nothing is kept. */
static Span excerpt_text(Arena *arena, const Excerpt *excerpt)
{
    const Passage *all = excerpt->passages.items;
    size_t count = excerpt->passages.count;
    Buf text = buf_new(arena);
    for (size_t first = 0, end = 0; first < count; first = ++end) {
        while (is_kept(excerpt, end))
            end++;
        if (end == first)
            continue;
        if (end - first == count)
            return excerpt->hit->chunk.text;
        if (first) {
            buf_add(&text, text.size ? "" : GAP_MARK);
            buf_add_char(&text, separator(&all[first - 1], &all[first]));
        }
        buf_add_bytes(&text, all[first].text.data,
                      (size_t)(end_of(&all[end - 1]) - all[first].text.data));
        if (end < count)
            buf_format(&text, "%c" GAP_MARK, separator(&all[end - 1], &all[end]));
    }
    return buf_span(&text);
}

static size_t excerpt_tokens(const Trimmer *trimmer, const Excerpt *excerpt)
{
    return token_count(trimmer->tokenizer, excerpt_text(trimmer->arena, excerpt));
}

/* Token counts do not add up, so the last offers are undone until the texts as written fit. True
 * if any was, and then the turn is back at that one, whose room may suit later ones. */
static bool fit_budget(Trimmer *trimmer, size_t budget)
{
    trimmer->spent = 0;
    LIST_EACH (excerpt, &trimmer->excerpts)
        trimmer->spent += excerpt_tokens(trimmer, excerpt);
    bool over = trimmer->spent > budget;
    while (trimmer->spent > budget) {
        assert(trimmer->taken.count);
        trimmer->turn = trimmer->taken.items[--trimmer->taken.count];
        const Excerpt *excerpt = trimmer->offers.items[trimmer->turn - 1].excerpt;
        trimmer->spent -= excerpt_tokens(trimmer, excerpt);
        for (size_t i = 0; i < excerpt->passages.count; i++)
            excerpt->states[i].kept_at *= excerpt->states[i].kept_at != trimmer->turn;
        trimmer->spent += excerpt_tokens(trimmer, excerpt);
    }
    return over;
}

/* With little of the budget left, another round would cost more time than it is worth. */
static void spend_budget(Trimmer *trimmer, size_t budget)
{
    for (size_t round = 0; round < MOST_ROUNDS; round++) {
        trimmer->misfits = 0;
        take_offers(trimmer, budget);
        if (!budget || !fit_budget(trimmer, budget) || trimmer->spent > budget - budget / 8)
            return;
    }
}

static uint32_t line_ends(const char *from, const char *to)
{
    uint32_t count = 0;
    for (; (from = memchr(from, '\n', (size_t)(to - from))); from++)
        count++;
    return count;
}

/* Where the text's lines are not the file's, as in a converted file, the chunk's range stands. */
static void narrow_lines(const Excerpt *excerpt)
{
    Chunk *chunk = &excerpt->hit->chunk;
    const char *start = chunk->text.data, *end = start + chunk->text.size;
    const Passage *all = excerpt->passages.items;
    size_t first = 0, last = excerpt->passages.count - 1;
    uint32_t span = chunk->last_line - chunk->first_line;
    /* A table that was cut repeats its head, which is not among its lines. */
    if (all[0].kind == PASSAGE_TABLE_HEAD && last && line_ends(all[1].text.data, end) == span)
        start = all[++first].text.data;
    while (first < last && !is_kept(excerpt, first))
        first++;
    while (last > first && !is_kept(excerpt, last))
        last--;
    if (!chunk->first_line || line_ends(start, end) != span)
        return;
    chunk->first_line += line_ends(start, all[first].text.data);
    chunk->last_line -= line_ends(end_of(&all[last]), end);
}

static void apply(const Trimmer *trimmer, HitList *chosen)
{
    LIST_EACH (offer, &trimmer->offers)
        offer->excerpt->hit->reason = "budget";
    chosen->count = 0;
    LIST_EACH (excerpt, &trimmer->excerpts) {
        Hit *hit = excerpt->hit;
        Span text = excerpt_text(trimmer->arena, excerpt);
        hit->chosen = text.size > 0;
        if (!hit->chosen) {
            hit->detail = hit->reason ? "what bears on the task did not fit beside better passages"
                                      : "no part of it bears on the task";
            hit->reason = hit->reason ? hit->reason : "trim";
            continue;
        }
        hit->reason = NULL;
        chosen->items[chosen->count++] = hit;
        if (text.data == hit->chunk.text.data)
            continue;
        narrow_lines(excerpt);
        hit->chunk.text = text;
        hit->trimmed = true;
    }
}

bool hits_trim(Retrieval *retrieval, HitList *chosen, Error *err)
{
    Arena *arena = retrieval->arena;
    size_t budget = retrieval->options->token_budget;
    Trimmer trimmer = {arena, retrieval->retriever->tokenizer};
    LIST_EACH (hit, chosen) {
        PassageList passages = passages_of(arena, (*hit)->chunk.text, layout_of(*hit));
        passages_link(&passages);
        LIST_PUSH(arena, &trimmer.excerpts,
                  (Excerpt){*hit, passages, NEW_ARRAY(arena, PassageState, passages.count)});
    }
    excerpts_weigh(retrieval, &trimmer.excerpts);
    make_offers(&trimmer);
    sort_offers(&trimmer.offers);
    if (!offers_judge(retrieval, &trimmer.offers, err))
        return false;
    sort_offers(&trimmer.offers);
    drop_poor_offers(&trimmer.offers, budget);
    spend_budget(&trimmer, budget);
    apply(&trimmer, chosen);
    return tokenizer_check(trimmer.tokenizer, err);
}
