/* The kinds of 64 bytes at once, as masks with a bit for each byte. Finding words by these costs
 * no branch for each letter. */
#ifndef CTX_BASE_ASCII_H
#define CTX_BASE_ASCII_H

#include <stdint.h>
#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { ASCII_BLOCK = 64 };

typedef struct {
    char bytes[ASCII_BLOCK];
} AsciiBlock;

/* Filled up with spaces, if the text ends first. */
static inline AsciiBlock ascii_block(const char *at, const char *end)
{
    AsciiBlock block;
    if (end - at >= ASCII_BLOCK)
        memcpy(block.bytes, at, ASCII_BLOCK);
    else
        memcpy(memset(block.bytes, ' ', ASCII_BLOCK), at, (size_t)(end - at));
    return block;
}

/* The range holds fewer than 256 values. */
static inline uint64_t bytes_within(const AsciiBlock *block, uint8_t first, uint8_t last)
{
    uint64_t mask = 0;
#ifdef __SSE2__
    __m128i shift = _mm_set1_epi8((char)(127 - last));
    __m128i floor = _mm_set1_epi8((char)(126 - last + first));
#pragma GCC unroll 4
    for (unsigned i = 0; i < ASCII_BLOCK; i += 16) {
        __m128i bytes = _mm_loadu_si128((const void *)(block->bytes + i));
        mask |= (uint64_t)_mm_movemask_epi8(_mm_cmpgt_epi8(_mm_add_epi8(bytes, shift), floor)) << i;
    }
#else
    for (unsigned i = 0; i < ASCII_BLOCK; i++)
        mask |= (uint64_t)((uint8_t)(block->bytes[i] - first) <= last - first) << i;
#endif
    return mask;
}

static inline uint64_t run_starts(uint64_t mask)
{
    return mask & ~(mask << 1);
}

/* The place of the first clear bit from `start` on; ASCII_BLOCK if there is none. */
static inline unsigned run_end(uint64_t mask, unsigned start)
{
    uint64_t clear = ~mask & UINT64_MAX << start;
    return clear ? (unsigned)__builtin_ctzll(clear) : ASCII_BLOCK;
}

#endif
