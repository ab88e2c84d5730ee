#include "rank/postings.h"
#include "base/buf.h"

#include <assert.h>
#include <string.h>

/* A block is a count, that many terms, the end of each one's list, and then the lists. */
enum { BLOCK_BYTES = 2000, TERM_BYTES = sizeof(uint64_t) + sizeof(uint32_t) };

typedef struct {
    uint64_t term;
    uint32_t number;
    uint32_t count; /* 0 marks a free slot */
} Slot;

typedef struct {
    uint32_t term_number;
    Posting posting;
} Entry;

struct PostingsBuilder {
    Arena *arena;
    Arena *scratch; /* what finishing needs */
    Slot *slots;    /* placed by the term's highest bits, so they lie nearly in order */
    unsigned bits;
    uint32_t term_count;
    LIST(Entry) entries;
};

static size_t slot_count(const PostingsBuilder *builder)
{
    return (size_t)1 << builder->bits;
}

static void start_table(PostingsBuilder *builder, unsigned bits)
{
    builder->bits = bits;
    builder->slots = NEW_TABLE(builder->arena, Slot, slot_count(builder));
}

PostingsBuilder *postings_builder_new(Arena *arena)
{
    PostingsBuilder *builder = NEW(arena, PostingsBuilder);
    *builder = (PostingsBuilder){arena, arena_child(arena)};
    start_table(builder, 10);
    return builder;
}

static inline Slot *find_slot(const PostingsBuilder *builder, uint64_t term)
{
    for (size_t at = term >> (64 - builder->bits);; at++) {
        Slot *slot = &builder->slots[at & (slot_count(builder) - 1)];
        if (slot->term == term || !slot->count)
            return slot;
    }
}

static void grow_table(PostingsBuilder *builder)
{
    const Slot *old = builder->slots;
    size_t count = slot_count(builder);
    start_table(builder, builder->bits + 1);
    for (size_t i = 0; i < count; i++) {
        if (old[i].count)
            *find_slot(builder, old[i].term) = old[i];
    }
}

void postings_add(PostingsBuilder *builder, uint32_t item, uint8_t tiebreak, const uint64_t *terms,
                  const uint8_t *impacts, size_t count)
{
    assert(item <= POSTINGS_ITEM_LIMIT);
    while ((builder->term_count + count) * 3 > slot_count(builder) * 2)
        grow_table(builder);
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(&builder->slots[terms[i] >> (64 - builder->bits)]);
    for (size_t i = 0; i < count; i++) {
        Slot *slot = find_slot(builder, terms[i]);
        if (!slot->count)
            *slot = (Slot){terms[i], builder->term_count++};
        slot->count++;
        LIST_PUSH(
            builder->arena, &builder->entries,
            (Entry){slot->number, {{(uint8_t)item, (uint8_t)(item >> 8)}, impacts[i], tiebreak}});
    }
}

size_t postings_added(const PostingsBuilder *builder)
{
    return builder->entries.count;
}

/* Moves the terms to the front of the table. An insertion sort has little left to do. */
static void sort_terms(PostingsBuilder *builder)
{
    Slot *slots = builder->slots;
    for (size_t i = 0, sorted = 0; i < slot_count(builder); i++) {
        Slot slot = slots[i];
        if (!slot.count)
            continue;
        size_t at = sorted++;
        for (; at && slots[at - 1].term > slot.term; at--)
            slots[at] = slots[at - 1];
        slots[at] = slot;
    }
}

/* All the lists, one after another in the order of their terms. */
static const Posting *gather_lists(const PostingsBuilder *builder)
{
    uint32_t *next = NEW_ARRAY(builder->scratch, uint32_t, builder->term_count);
    for (uint32_t i = 0, start = 0; i < builder->term_count; i++) {
        next[builder->slots[i].number] = start;
        start += builder->slots[i].count;
    }
    Posting *lists = arena_alloc(builder->scratch, builder->entries.count * sizeof *lists);
    for (size_t i = 0; i < builder->entries.count; i++)
        lists[next[builder->entries.items[i].term_number]++] = builder->entries.items[i].posting;
    return lists;
}

static uint32_t terms_in_block(const Slot *slots, uint32_t most)
{
    size_t size = 0;
    for (uint32_t count = 0; count < most; count++) {
        size += TERM_BYTES + slots[count].count * sizeof(Posting);
        if (count && size > BLOCK_BYTES &&
            postings_key(slots[count].term) != postings_key(slots[count - 1].term))
            return count;
    }
    return most;
}

void postings_finish(PostingsBuilder *builder, PostingsSink *sink, void *context)
{
    sort_terms(builder);
    const Posting *lists = gather_lists(builder);
    Buf block = buf_new(builder->scratch);
    uint32_t done = 0;
    uint32_t first_key = 0;
    do {
        const Slot *slots = builder->slots + done;
        uint32_t count = terms_in_block(slots, builder->term_count - done);
        uint32_t end = 0;
        buf_resize(&block, 0);
        buf_add_bytes(&block, &count, sizeof count);
        for (uint32_t i = 0; i < count; i++)
            buf_add_bytes(&block, &slots[i].term, sizeof slots[i].term);
        for (uint32_t i = 0; i < count; i++) {
            end += slots[i].count;
            buf_add_bytes(&block, &end, sizeof end);
        }
        buf_add_bytes(&block, lists, end * sizeof *lists);
        lists += end;
        done += count;
        uint32_t last_key =
            done < builder->term_count ? postings_key(slots[count - 1].term) : UINT32_MAX;
        sink(context, first_key, last_key, buf_span(&block));
        first_key = last_key + 1;
    } while (done < builder->term_count);

    arena_reset(builder->scratch);
    builder->term_count = 0;
    builder->entries.count = 0;
    memset(builder->slots, 0, slot_count(builder) * sizeof *builder->slots);
}

bool postings_find(Span block, uint64_t term, Postings *postings)
{
    uint32_t count;
    *postings = (Postings){0};
    if (block.size < sizeof count)
        return false;
    memcpy(&count, block.data, sizeof count);
    size_t head = sizeof count + (size_t)count * TERM_BYTES;
    if (head > block.size)
        return false;
    const char *terms = block.data + sizeof count;
    const char *ends = terms + count * sizeof term;
    for (uint32_t i = 0, start = 0, end; i < count; i++, start = end) {
        memcpy(&end, ends + i * sizeof end, sizeof end);
        if (memcmp(terms + i * sizeof term, &term, sizeof term) != 0)
            continue;
        if (start > end || end > (block.size - head) / sizeof(Posting))
            return false;
        *postings = (Postings){(const Posting *)(block.data + head) + start, end - start};
        break;
    }
    return true;
}
