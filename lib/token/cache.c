#include "token/cache.h"

#include "base/map.h"

#include <string.h>

enum {
    START_AFTER_BYTES = 64 * 1024,
    SHORT_PIECE = KEY_SLACK - 1,
    FIRST_SLOT_BITS = 15,
    MOST_SLOT_BITS = 19,
    LONG_PIECE = 256,
    MOST_LONG_PIECES = 16 * 1024,
};

/* A short piece as its KeyHead, in which the last byte gives way to the number of its tokens. A
 * free slot has 0 there. */
typedef union {
    KeyHead key;
    uint8_t bytes[KEY_SLACK];
} Slot;

typedef struct {
    size_t count;
    uint32_t ids[];
} LongPiece;

struct PieceCache {
    Arena *arena;
    Bpe *bpe;
    size_t bytes_seen;
    bool has_ids; /* counting alone does without them */

    Arena *short_arena;
    Slot *slots;
    unsigned slot_bits;
    size_t slots_used;
    uint32_t *first_ids; /* for each slot, where its tokens start in `ids` */
    TokenIds ids;

    Map long_pieces;
    TokenIds scratch;
};

PieceCache *cache_new(Arena *arena, Bpe *bpe)
{
    PieceCache *cache = NEW(arena, PieceCache);
    *cache = (PieceCache){arena, bpe};
    return cache;
}

static inline KeyHead key_of(const Slot *slot)
{
    static const Slot last_byte = {.bytes[SHORT_PIECE] = 0xff};
    return (KeyHead){slot->key.low, slot->key.high | last_byte.key.high};
}

static inline bool holds(const Slot *slot, KeyHead key)
{
    KeyHead held = key_of(slot);
    return !((held.low ^ key.low) | (held.high ^ key.high));
}

static inline size_t home_of(KeyHead key, unsigned bits)
{
    return (size_t)((key.low ^ key.high * 0xc2b2ae3d27d4eb4fU >> 7) * 0x9e3779b97f4a7c15U >>
                    (64 - bits));
}

/* The slot that holds `key`, or else the free one for it. */
static inline size_t find_slot(const PieceCache *cache, KeyHead key)
{
    size_t at = home_of(key, cache->slot_bits);
    while (cache->slots[at].bytes[SHORT_PIECE] && !holds(&cache->slots[at], key))
        at = (at + 1) & (((size_t)1 << cache->slot_bits) - 1);
    return at;
}

static void make_slots(PieceCache *cache, unsigned bits)
{
    cache->slot_bits = bits;
    cache->slots = NEW_ARRAY(cache->short_arena, Slot, (size_t)1 << bits);
    if (cache->has_ids)
        cache->first_ids = NEW_ARRAY(cache->short_arena, uint32_t, (size_t)1 << bits);
}

static void forget_short_pieces(PieceCache *cache, unsigned bits)
{
    arena_reset(cache->short_arena);
    cache->ids = (TokenIds){0};
    cache->slots_used = 0;
    make_slots(cache, bits);
}

static void make_room(PieceCache *cache)
{
    if (cache->slot_bits == MOST_SLOT_BITS) {
        forget_short_pieces(cache, MOST_SLOT_BITS);
        return;
    }
    PieceCache old = *cache;
    make_slots(cache, old.slot_bits + 2);
    for (size_t from = 0; from < (size_t)1 << old.slot_bits; from++) {
        if (!old.slots[from].bytes[SHORT_PIECE])
            continue;
        size_t to = find_slot(cache, key_of(&old.slots[from]));
        cache->slots[to] = old.slots[from];
        if (cache->has_ids)
            cache->first_ids[to] = old.first_ids[from];
    }
}

static inline void add_tokens(TokenSink *sink, const uint32_t *ids, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sink_add(sink, ids[i]);
}

static size_t learn_short(PieceCache *cache, Span piece, KeyHead key)
{
    if (++cache->slots_used > (size_t)1 << (cache->slot_bits - 1))
        make_room(cache);
    size_t at = find_slot(cache, key);
    if (cache->has_ids)
        cache->first_ids[at] = (uint32_t)cache->ids.count;
    TokenSink learnt = {0, cache->short_arena, cache->has_ids ? &cache->ids : NULL};
    bpe_encode(cache->bpe, piece, &learnt);
    cache->slots[at].key = key;
    cache->slots[at].bytes[SHORT_PIECE] = (uint8_t)learnt.count;
    return at;
}

static inline void encode_short(PieceCache *cache, Span piece, KeyHead key, TokenSink *sink)
{
    size_t at = find_slot(cache, key);
    if (!cache->slots[at].bytes[SHORT_PIECE])
        at = learn_short(cache, piece, key);
    size_t count = cache->slots[at].bytes[SHORT_PIECE];
    if (sink->ids)
        add_tokens(sink, cache->ids.items + cache->first_ids[at], count);
    else
        sink->count += count;
}

static void encode_long(PieceCache *cache, Span piece, TokenSink *sink)
{
    LongPiece *known = map_get(&cache->long_pieces, piece);
    if (!known) {
        Arena *arena = cache->long_pieces.arena;
        if (cache->long_pieces.count == MOST_LONG_PIECES) {
            arena_reset(arena);
            cache->long_pieces = map_new(arena);
        }
        cache->scratch.count = 0;
        bpe_encode(cache->bpe, piece, &(TokenSink){0, cache->arena, &cache->scratch});
        size_t ids_size = cache->scratch.count * sizeof known->ids[0];
        known = arena_alloc(arena, sizeof *known + ids_size + piece.size);
        known->count = cache->scratch.count;
        for (size_t i = 0; i < known->count; i++)
            known->ids[i] = cache->scratch.items[i];
        const char *key = memcpy((char *)known->ids + ids_size, piece.data, piece.size);
        *map_slot(&cache->long_pieces, (Span){key, piece.size}) = known;
    }
    add_tokens(sink, known->ids, known->count);
}

/* Is the cache in use, now that `size` more bytes have come? */
static inline bool prepare(PieceCache *cache, size_t size, const TokenSink *sink)
{
    if (!cache->slots) {
        cache->bytes_seen += size;
        if (cache->bytes_seen < START_AFTER_BYTES)
            return false;
        cache->short_arena = arena_child(cache->arena);
        cache->long_pieces = map_new(arena_child(cache->arena));
        bpe_expect_more(cache->bpe);
    }
    if (!cache->slots || (sink->ids && !cache->has_ids)) {
        cache->has_ids = sink->ids != NULL;
        forget_short_pieces(cache, FIRST_SLOT_BITS);
    }
    return true;
}

void cache_encode(PieceCache *cache, Span piece, TokenSink *sink)
{
    if (!piece.size || piece.size > LONG_PIECE || !prepare(cache, piece.size, sink)) {
        bpe_encode(cache->bpe, piece, sink);
    } else if (piece.size > SHORT_PIECE) {
        encode_long(cache, piece, sink);
    } else {
        char padded[KEY_SLACK] = {0};
        memcpy(padded, piece.data, piece.size);
        encode_short(cache, piece, key_head(padded, piece.size), sink);
    }
}

/* Counts the pieces that lie in their home slots, and lists the others. It has no branch to
 * mispredict, so the processor fetches many slots at once. */
static size_t count_known(const PieceCache *cache, const char *text, const Pieces *pieces,
                          uint16_t *others, TokenSink *sink)
{
    const Slot *slots = cache->slots;
    unsigned bits = cache->slot_bits;
    size_t tokens = 0, left = 0;
    for (size_t i = 0, count = pieces->count; i < count; i++) {
        size_t size = pieces->edges[i + 1] - pieces->edges[i];
        /* A long piece's key has no 0xff for its last byte, so no slot holds it. */
        KeyHead key = key_head(text + pieces->edges[i], size < KEY_SLACK ? size : KEY_SLACK);
        const Slot *slot = &slots[home_of(key, bits)];
        size_t found = slot->bytes[SHORT_PIECE] & -(size_t)holds(slot, key);
        tokens += found;
        others[left] = (uint16_t)i;
        left += !found;
    }
    sink->count += tokens;
    return left;
}

void cache_encode_all(PieceCache *cache, Span text, const Pieces *pieces, TokenSink *sink)
{
    const size_t *edges = pieces->edges;
    bool quick =
        cache->slots && text.size - edges[pieces->count] >= KEY_SLACK && prepare(cache, 0, sink);
    bool listed = quick && !sink->ids;
    uint16_t others[COUNT_OF(pieces->edges)];
    size_t left = listed ? count_known(cache, text.data, pieces, others, sink) : pieces->count;
    for (size_t n = 0; n < left; n++) {
        size_t i = listed ? others[n] : n;
        Span piece = {text.data + edges[i], edges[i + 1] - edges[i]};
        if (quick && piece.size <= SHORT_PIECE)
            encode_short(cache, piece, key_head(piece.data, piece.size), sink);
        else
            cache_encode(cache, piece, sink);
    }
}
