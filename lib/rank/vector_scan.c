#include "rank/vector_scan.h"

#include <string.h>

static bool always(void)
{
    return true;
}

static void scan_portable(ScanWeights weights, const uint8_t *sketches, size_t count,
                          int32_t *scores)
{
    size_t size = weights.count / 8;
    memset(scores, 0, count * sizeof *scores);
    for (size_t block = 0; block < size; block += 8) {
        /* What each value of each of eight bytes adds. */
        int16_t sums[8][256];
        for (size_t byte = 0; byte < 8; byte++) {
            const int8_t *eight = weights.of + (block + byte) * 8;
            sums[byte][0] = 0;
            for (unsigned bits = 1; bits < 256; bits++)
                sums[byte][bits] =
                    (int16_t)(sums[byte][bits & (bits - 1)] + eight[__builtin_ctz(bits)]);
        }
        for (size_t i = 0; i < count; i++) {
            for (size_t byte = 0; byte < 8; byte++)
                scores[i] += sums[byte][sketches[i * size + block + byte]];
        }
    }
}

#ifdef __x86_64__
#include <immintrin.h>

/* Both keep 16-bit sums, each of which gains at most 254 from 64 dimensions (AVX-512) or 32
 * (AVX2): VECTOR_DIMENSION_LIMIT is what they can hold. */

static bool has_avx512(void)
{
    return __builtin_cpu_supports("avx512bw");
}

__attribute__((target("avx512bw"))) static void
scan_avx512(ScanWeights weights, const uint8_t *sketches, size_t count, int32_t *scores)
{
    for (size_t i = 0; i < count; i++) {
        __m512i sums = _mm512_setzero_si512();
        for (size_t at = 0; at < weights.count; at += 64, sketches += 8) {
            uint64_t bits;
            memcpy(&bits, sketches, sizeof bits);
            __m512i chosen = _mm512_maskz_loadu_epi8(bits, weights.of + at);
            sums = _mm512_add_epi16(sums, _mm512_maddubs_epi16(_mm512_set1_epi8(1), chosen));
        }
        scores[i] = _mm512_reduce_add_epi32(_mm512_madd_epi16(sums, _mm512_set1_epi16(1)));
    }
}

static bool has_avx2(void)
{
    return __builtin_cpu_supports("avx2");
}

__attribute__((target("avx2"))) static void scan_avx2(ScanWeights weights, const uint8_t *sketches,
                                                      size_t count, int32_t *scores)
{
    const int64_t each = 0x0101010101010101;
    const __m256i byte_of_lane = _mm256_set_epi64x(3 * each, 2 * each, each, 0);
    const __m256i bit_of_lane = _mm256_set1_epi64x((int64_t)0x8040201008040201U);
    for (size_t i = 0; i < count; i++) {
        __m256i sums = _mm256_setzero_si256();
        for (size_t at = 0; at < weights.count; at += 32, sketches += 4) {
            int32_t bits;
            memcpy(&bits, sketches, sizeof bits);
            __m256i lanes = _mm256_shuffle_epi8(_mm256_set1_epi32(bits), byte_of_lane);
            __m256i set =
                _mm256_min_epu8(_mm256_and_si256(lanes, bit_of_lane), _mm256_set1_epi8(1));
            __m256i of = _mm256_loadu_si256((const void *)(weights.of + at));
            sums = _mm256_add_epi16(sums, _mm256_maddubs_epi16(set, of));
        }
        __m256i eight = _mm256_madd_epi16(sums, _mm256_set1_epi16(1));
        __m128i four =
            _mm_add_epi32(_mm256_castsi256_si128(eight), _mm256_extracti128_si256(eight, 1));
        __m128i two = _mm_add_epi32(four, _mm_unpackhi_epi64(four, four));
        scores[i] = _mm_cvtsi128_si32(two) + _mm_extract_epi32(two, 1);
    }
}
#endif

const Scanner vector_scanners[] = {
#ifdef __x86_64__
    {"AVX-512", has_avx512, scan_avx512},
    {"AVX2", has_avx2, scan_avx2},
#endif
    {"portable", always, scan_portable},
    {0},
};
