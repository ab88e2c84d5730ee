#include "token/bpe.h"

#include "token/unicode.h"

#include <string.h>

/* Merging takes time quadratic in what is merged at once, so a long piece is taken STEP bytes at a
 * time. The lowest rank is sought LANES pairs at a time. */
enum { STEP = 48, LANES = 16, PLACE_BITS = 32 - VALUE_BITS, MEMO_BITS = 16 };
_Static_assert(BPE_REACH <= 1 << PLACE_BITS, "a place must fit beside a rank");

#define NO_PAIR ((uint32_t)ABSENT << PLACE_BITS)

/* A token in the making, kept at the place of its first byte. */
typedef struct {
    uint32_t id;
    uint16_t previous, next;
} Part;

typedef struct {
    uint32_t id;
    uint32_t size;
} Token;

typedef struct Window {
    size_t capacity;
    char *bytes;
    Part *parts;
    uint32_t *pairs;  /* the rank of joining each part to the next, above the part's place */
    LIST(Token) open; /* a long piece's latest tokens, which what follows may yet change */
} Window;

void bpe_expect_more(Bpe *bpe)
{
    bpe->memo = NEW_ARRAY(bpe->arena, uint64_t, (size_t)1 << MEMO_BITS);
}

static Window *load_window(Bpe *bpe, const char *bytes, size_t size)
{
    Window *window = bpe->window ? bpe->window : (bpe->window = NEW(bpe->arena, Window));
    if (size + KEY_SLACK + LANES > window->capacity) {
        window->capacity = 2 * (size + STEP + KEY_SLACK + LANES);
        window->bytes = NEW_ARRAY(bpe->arena, char, window->capacity);
        window->parts = NEW_ARRAY(bpe->arena, Part, window->capacity);
        window->pairs = NEW_ARRAY(bpe->arena, uint32_t, window->capacity);
    }
    memcpy(window->bytes, bytes, size);
    return window;
}

static uint32_t look_up_rank(Vocab *vocab, TokenPair pair, const char *bytes, size_t size)
{
    if (vocab->ranked_by_id)
        return table_find(&vocab->tokens, bytes, size);
    TokenPair key[KEY_SLACK / sizeof pair] = {pair};
    return table_find(&vocab->merges, (const char *)key, sizeof pair);
}

/* The entry of `pairs` for the parts at `left` and `right`, which end at `end`. */
static inline uint32_t rank_pair(Bpe *bpe, const Window *window, size_t left, size_t right,
                                 size_t end)
{
    TokenPair pair = {window->parts[left].id, window->parts[right].id};
    uint64_t name = ((uint64_t)pair.left << VALUE_BITS | pair.right) + 1, unkept = 0;
    uint64_t *memo =
        bpe->memo ? &bpe->memo[name * 0x9e3779b97f4a7c15U >> (64 - MEMO_BITS)] : &unkept;
    if (*memo >> VALUE_BITS != name)
        *memo =
            name << VALUE_BITS | look_up_rank(&bpe->vocab, pair, window->bytes + left, end - left);
    return (uint32_t)*memo << PLACE_BITS | (uint32_t)left;
}

static inline uint32_t lowest_pair(const uint32_t *pairs, size_t size)
{
    uint32_t lowest = NO_PAIR;
    for (size_t at = 0; at < size; at += LANES) {
        for (size_t i = 0; i < LANES; i++)
            lowest = pairs[at + i] < lowest ? pairs[at + i] : lowest;
    }
    return lowest;
}

/* Leaves the tokens of the window's `size` bytes as the parts that are linked from place 0. */
static void merge(Bpe *bpe, Window *window, size_t size)
{
    Part *parts = window->parts;
    uint32_t *pairs = window->pairs;
    for (size_t i = 0; i < size; i++)
        parts[i] = (Part){bpe->vocab.byte_ids[(uint8_t)window->bytes[i]], (uint16_t)(i - 1),
                          (uint16_t)(i + 1)};
    for (size_t i = 0; i + 1 < size; i++)
        pairs[i] = rank_pair(bpe, window, i, i + 1, i + 2);
    memset(pairs + size - 1, 0xff, LANES * sizeof *pairs);

    for (uint32_t best; (best = lowest_pair(pairs, size)) < NO_PAIR;) {
        size_t at = best & ((1U << PLACE_BITS) - 1), gone = parts[at].next, end = parts[gone].next;
        parts[at].id = bpe->vocab.ranked_by_id
                           ? best >> PLACE_BITS
                           : table_find(&bpe->vocab.tokens, window->bytes + at, end - at);
        parts[at].next = (uint16_t)end;
        parts[end].previous = (uint16_t)at;
        pairs[gone] = NO_PAIR;
        pairs[at] = end < size ? rank_pair(bpe, window, at, end, parts[end].next) : NO_PAIR;
        if (at)
            pairs[parts[at].previous] = rank_pair(bpe, window, parts[at].previous, at, end);
    }
}

/* A row of tokens is the encoding of its bytes exactly if every two neighbours are the encoding of
 * theirs. So the next `more` bytes are merged along with the last few tokens, and if the first of
 * those comes out as it went in, all before it stand as well. */
static void extend(Bpe *bpe, const char *piece, size_t done, size_t more)
{
    Window *window = bpe->window;
    size_t kept = window->open.count, start = done;
    for (size_t back = 1;; back *= 2) {
        for (size_t i = 0; i < back && kept; i++)
            start -= window->open.items[--kept].size;
        if (done + more - start > BPE_REACH) {
            bpe->overreached = true;
            return;
        }
        merge(bpe, load_window(bpe, piece + start, done + more - start), done + more - start);
        if (!start || window->parts[0].next == window->open.items[kept].size)
            break;
    }
    window->open.count = kept;
    for (uint32_t at = 0; at < done + more - start; at = window->parts[at].next)
        LIST_PUSH(bpe->arena, &window->open,
                  (Token){window->parts[at].id, window->parts[at].next - at});
}

static void settle(Window *window, size_t count, TokenSink *sink)
{
    for (size_t i = 0; i < count; i++)
        sink_add(sink, window->open.items[i].id);
    window->open.count -= count;
    if (window->open.count)
        memmove(window->open.items, window->open.items + count, window->open.count * sizeof(Token));
}

/* Leaves the last tokens of `piece` open. */
static Window *merge_long(Bpe *bpe, Span piece, TokenSink *sink)
{
    Window *window = load_window(bpe, piece.data, 0);
    window->open.count = 0;
    for (size_t done = 0; done < piece.size && !bpe->overreached; done += STEP) {
        extend(bpe, piece.data, done, piece.size - done < STEP ? piece.size - done : STEP);
        if (window->open.count > 3 * (size_t)BPE_REACH)
            settle(window, BPE_REACH, sink);
    }
    return window;
}

static void merge_piece(Bpe *bpe, Span piece, TokenSink *sink)
{
    if (piece.size > STEP) {
        Window *window = merge_long(bpe, piece, sink);
        settle(window, window->open.count, sink);
    } else if (piece.size) {
        Window *window = load_window(bpe, piece.data, piece.size);
        merge(bpe, window, piece.size);
        for (size_t at = 0; at < piece.size; at = window->parts[at].next)
            sink_add(sink, window->parts[at].id);
    }
}

static void merge_known_bytes(Bpe *bpe, Span piece, TokenSink *sink)
{
    Arena *scratch = arena_new();
    Buf known = buf_new(scratch);
    for (size_t i = 0; i < piece.size; i++) {
        if (bpe->vocab.byte_ids[(uint8_t)piece.data[i]] != ABSENT)
            buf_add_char(&known, piece.data[i]);
    }
    merge_piece(bpe, buf_span(&known), sink);
    arena_free(scratch);
}

static bool knows_every_byte(const Vocab *vocab, Span piece)
{
    for (size_t i = 0; !vocab->ranked_by_id && i < piece.size; i++) {
        if (vocab->byte_ids[(uint8_t)piece.data[i]] == ABSENT)
            return false;
    }
    return true;
}

void bpe_encode(Bpe *bpe, Span piece, TokenSink *sink)
{
    uint32_t whole = ABSENT;
    if (bpe->whole_first && piece.size <= KEY_LIMIT)
        whole = table_find(&bpe->vocab.tokens, load_window(bpe, piece.data, piece.size)->bytes,
                           piece.size);
    if (whole != ABSENT)
        sink_add(sink, whole);
    else if (knows_every_byte(&bpe->vocab, piece))
        merge_piece(bpe, piece, sink);
    else
        merge_known_bytes(bpe, piece, sink);
}

size_t bpe_last_cut(Bpe *bpe, Span piece)
{
    const Window *window = merge_long(bpe, piece, &(TokenSink){0});
    size_t at = piece.size;
    for (size_t i = window->open.count; i-- && (at -= window->open.items[i].size) > BPE_REACH;) {
        if (piece.size - at > BPE_REACH && !is_continuation(piece.data[at]))
            return at;
    }
    return 0;
}
