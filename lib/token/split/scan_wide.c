/* The scanner's quick path: every piece in 64 bytes of ASCII at once, by arithmetic on masks with
 * a bit for each byte. Whatever it cannot decide is left to scan_piece. */
#include "token/split/scan.h"

#include "base/ascii.h"

#ifdef __x86_64__
#include <immintrin.h>

#define WIDE __attribute__((target("avx2,bmi,bmi2,popcnt")))

typedef struct {
    uint64_t upper, lower, digit, white, newline, blank, slash, apostrophe, beyond_ascii;
} Masks;

typedef struct {
    __m256i low, high;
} Block;

WIDE static inline uint64_t top_bits(__m256i low, __m256i high)
{
    return (uint32_t)_mm256_movemask_epi8(low) | (uint64_t)(uint32_t)_mm256_movemask_epi8(high)
                                                     << 32;
}

WIDE static inline uint64_t equal_to(Block block, char byte)
{
    __m256i wanted = _mm256_set1_epi8(byte);
    return top_bits(_mm256_cmpeq_epi8(block.low, wanted), _mm256_cmpeq_epi8(block.high, wanted));
}

WIDE static inline uint64_t within(Block block, char first, char last)
{
    __m256i shift = _mm256_set1_epi8((char)(127 - last));
    __m256i floor = _mm256_set1_epi8((char)(126 - last + first));
    return top_bits(_mm256_cmpgt_epi8(_mm256_add_epi8(block.low, shift), floor),
                    _mm256_cmpgt_epi8(_mm256_add_epi8(block.high, shift), floor));
}

WIDE static inline Masks classify(const char *bytes)
{
    const __m256i *halves = (const __m256i *)(const void *)bytes;
    Block block = {_mm256_loadu_si256(halves), _mm256_loadu_si256(halves + 1)};
    uint64_t blank = equal_to(block, ' ');
    return (Masks){
        .upper = within(block, 'A', 'Z'),
        .lower = within(block, 'a', 'z'),
        .digit = within(block, '0', '9'),
        .white = within(block, '\t', '\r') | blank,
        .newline = equal_to(block, '\n') | equal_to(block, '\r'),
        .blank = blank,
        .slash = equal_to(block, '/'),
        .apostrophe = equal_to(block, '\''),
        .beyond_ascii = top_bits(block.low, block.high),
    };
}

static inline uint64_t number_starts(uint64_t digit)
{
    uint64_t starts = run_starts(digit), fourth = digit & digit << 1 & digit << 2 & digit << 3;
    for (uint64_t next = starts; (next = next << 3 & fourth);)
        starts |= next;
    return starts;
}

/* A run of white space breaks after its last newline, and before a final space. */
static inline uint64_t white_starts(uint64_t space, uint64_t newline)
{
    uint64_t white = space | newline, before_newline = 0;
    for (uint64_t next = newline; (next = next >> 1 & space);)
        before_newline |= next;
    return run_starts(white) | (space & newline << 1 & ~before_newline) | (space & ~(white >> 1));
}

/* Where pieces certainly start, other than at the block's first byte, where one is known to. */
WIDE static inline uint64_t piece_starts(Pattern pattern, Masks is)
{
    bool o200k = pattern == PATTERN_O200K;
    uint64_t letter = is.upper | is.lower, space = is.white & ~is.newline;
    uint64_t symbol = ~(letter | is.digit | is.white);

    /* The newlines that trail a run of symbols belong to it; a carry runs through them. */
    uint64_t may_trail = is.newline | (o200k ? is.slash : 0), first = is.newline & symbol << 1;
    uint64_t trailing = (((may_trail + first) ^ may_trail) | first) & may_trail;
    uint64_t symbol_starts = run_starts(symbol & ~trailing) & ~(is.blank << 1);
    uint64_t word_starts = run_starts(letter) & ~((space | symbol_starts) << 1);
    uint64_t starts = symbol_starts | word_starts | (o200k ? is.upper & is.lower << 1 : 0) |
                      number_starts(is.digit) | white_starts(space, is.newline & ~trailing);

    /* Stop short of a possible contraction or a wide character, and of white space whose end is
     * not in sight. */
    uint64_t hard = is.beyond_ascii | (is.apostrophe & (o200k ? letter << 1 : UINT64_MAX));
    uint64_t solid = ~is.white & (hard - 1) & ~hard;
    return starts & UINT64_MAX >> __builtin_clzll(solid | 1) & ~(uint64_t)1;
}

/* Writes eight edges at a time, wanted or not, which is quicker than a branch for each. */
WIDE static inline void write_edges(size_t *edges, size_t at, uint64_t starts)
{
    for (int round = 0; round < 2 || starts; round++, edges += 8) {
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++, starts = _blsr_u64(starts))
            edges[i] = at + _tzcnt_u64(starts);
    }
}

WIDE static size_t scan_blocks(Pattern pattern, Span text, size_t at, PieceBatch *pieces)
{
    size_t count = 0;
    while (count < SCAN_BATCH && text.size - at >= SCAN_BLOCK) {
        uint64_t starts = piece_starts(pattern, classify(text.data + at));
        if (starts) {
            write_edges(pieces->edges + count + 1, at, starts);
            count += (size_t)__builtin_popcountll(starts);
            at += (size_t)(63 - __builtin_clzll(starts));
        } else {
            at = (size_t)(scan_piece(pattern, text.data + at, text.data + text.size) - text.data);
            pieces->edges[++count] = at;
        }
    }
    pieces->count = count;
    return at;
}
#endif

void scan_pieces(Pattern pattern, Span text, size_t at, PieceBatch *pieces)
{
    pieces->count = 0;
    pieces->edges[0] = at;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
        at = scan_blocks(pattern, text, at, pieces);
#endif
    while (pieces->count < SCAN_BATCH && at < text.size) {
        at = (size_t)(scan_piece(pattern, text.data + at, text.data + text.size) - text.data);
        pieces->edges[++pieces->count] = at;
    }
}
