#include "text/words/spellings.h"

#include "base/hash.h"

#include <ctype.h>

enum { FIRST_SLOT_BITS = 6 };

static void make_slots(Spellings *spellings, unsigned bits)
{
    spellings->slot_bits = bits;
    spellings->slots = NEW_TABLE(spellings->arena, Spelling, (size_t)1 << bits);
}

void spellings_init(Spellings *spellings, Arena *arena, WordFolder *folder)
{
    *spellings =
        (Spellings){arena, folder, map_new(arena), map_new(arena), map_new(arena), buf_new(arena)};
    make_slots(spellings, FIRST_SLOT_BITS);
}

/* The slot that holds `key`, or else the free one for it. */
static inline Spelling *find_slot(const Spellings *spellings, const uint64_t key[2], uint64_t hash)
{
    size_t last = ((size_t)1 << spellings->slot_bits) - 1;
    for (size_t at = hash >> (64 - spellings->slot_bits);; at = (at + 1) & last) {
        Spelling *slot = &spellings->slots[at];
        if (!((slot->key[0] ^ key[0]) | (slot->key[1] ^ key[1])) || !slot->key[0])
            return slot;
    }
}

static void remember(Spellings *spellings, Spelling spelling)
{
    *find_slot(spellings, spelling.key, spelling_hash(spelling.key)) = spelling;
    size_t count = (size_t)1 << spellings->slot_bits;
    if (++spellings->slots_used * 2 < count)
        return;
    const Spelling *old = spellings->slots;
    make_slots(spellings, spellings->slot_bits + 2);
    for (size_t i = 0; i < count; i++) {
        if (old[i].key[0])
            *find_slot(spellings, old[i].key, spelling_hash(old[i].key)) = old[i];
    }
}

static const Term *intern(Spellings *spellings, Span text)
{
    Term *term = map_get(&spellings->vocabulary, text);
    if (!term && text.size) {
        term = NEW(spellings->arena, Term);
        *term = (Term){{str_of(spellings->arena, text), text.size},
                       hash64(text, 0),
                       (uint32_t)spellings->vocabulary.count,
                       .figure = isdigit((uint8_t)text.data[0]) ||
                                 isdigit((uint8_t)text.data[text.size - 1])};
        *map_slot(&spellings->vocabulary, term->text) = term;
    }
    return term;
}

static inline void add_term(Spellings *spellings, const Term *term, uint32_t position, bool common)
{
    if (term)
        LIST_PUSH(spellings->arena, &spellings->terms,
                  (Term){term->text, term->hash, term->number, position, common, term->figure});
}

static void add_plain_term(Spellings *spellings, Span word, uint32_t position)
{
    add_term(spellings, map_get(&spellings->plain_terms, word), position, false);
}

static void map_word(Map *map, Span word, const Term *term)
{
    *map_slot(map, (Span){str_of(map->arena, word), word.size}) = (void *)term;
}

static bool learn_plain(Spellings *spellings, Span word, const Term *own)
{
    bool common;
    if (word.size > IDENTIFIER_LIMIT || !word_plain(word, &spellings->plain))
        return false;
    const Term *term =
        intern(spellings, word_fold(spellings->folder, buf_span(&spellings->plain), &common));
    if (term != own)
        map_word(&spellings->plain_terms, word, term);
    return term != own;
}

static Spelling learn(Spellings *spellings, Span word)
{
    Spelling spelling = {0};
    spelling.term = intern(spellings, word_fold(spellings->folder, word, &spelling.common));
    spelling.special = learn_plain(spellings, word, spelling.term);
    if (word.size <= SPELLING_BYTES) {
        memcpy(spelling.key, word.data, word.size);
        remember(spellings, spelling);
    }
    return spelling;
}

static Span word_of(const QueuedWord *queued)
{
    const char *word = (const char *)queued->key;
    return (Span){word, strnlen(word, SPELLING_BYTES)};
}

void spellings_flush(Spellings *spellings)
{
    struct {
        const Term *term;
        bool common, special;
    } found[SPELLING_QUEUE];
    const QueuedWord *queue = spellings->queue;
    size_t count = spellings->queued;
    for (size_t i = 0; i < count; i++) {
        Spelling learnt;
        const Spelling *slot = find_slot(spellings, queue[i].key, queue[i].hash);
        if (!slot->key[0]) {
            learnt = learn(spellings, word_of(&queue[i]));
            slot = &learnt;
        }
        found[i].term = slot->term;
        found[i].common = slot->common;
        found[i].special = slot->special;
        __builtin_prefetch(slot->term);
    }
    for (size_t i = 0; i < count; i++) {
        add_term(spellings, found[i].term, queue[i].position, found[i].common);
        if (found[i].special)
            add_plain_term(spellings, word_of(&queue[i]), queue[i].position);
    }
    spellings->queued = 0;
}

void spellings_add_long(Spellings *spellings, Span word, uint32_t position)
{
    spellings_flush(spellings);
    const Term *term = map_get(&spellings->long_words, word);
    if (!term && (term = learn(spellings, word).term) && word.size <= IDENTIFIER_LIMIT)
        map_word(&spellings->long_words, word, term);
    add_term(spellings, term, position, false);
    add_plain_term(spellings, word, position);
}
