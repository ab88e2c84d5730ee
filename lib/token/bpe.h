/* Byte-pair encoding of one piece of text: join the adjacent pair of lowest rank, the leftmost if
 * several tie, until no pair has a rank. */
#ifndef CTX_TOKEN_BPE_H
#define CTX_TOKEN_BPE_H

#include "token/token.h"
#include "token/vocab.h"

/* Where tokens go. They are always counted, and also kept unless `ids` is NULL. */
typedef struct {
    size_t count;
    Arena *arena;
    TokenIds *ids;
} TokenSink;

static inline void sink_add(TokenSink *sink, uint32_t id)
{
    sink->count++;
    if (sink->ids)
        LIST_PUSH(sink->arena, sink->ids, id);
}

/* The most bytes at the end of a piece whose tokens may change when the piece grows. */
enum { BPE_REACH = 4096 };

typedef struct {
    Arena *arena;
    Vocab vocab;
    bool whole_first; /* a piece that is a token is not merged up from its bytes */
    bool overreached; /* BPE_REACH was not enough, so some tokens were wrong */
    uint64_t *memo;   /* the ranks of recent pairs, once bpe_expect_more was called */
    struct Window *window;
} Bpe;

/* Takes time in proportion to the size of `piece`. A byte that has no token is left out. */
void bpe_encode(Bpe *bpe, Span piece, TokenSink *sink);

/* The last place between two tokens and two characters of `piece` that is out of reach of both its
 * ends, or 0. Each byte must have a token. */
size_t bpe_last_cut(Bpe *bpe, Span piece);

/* Spends memory on speed, which only a long text repays. */
void bpe_expect_more(Bpe *bpe);

#endif
