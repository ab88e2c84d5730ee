#include "test.h"

#include "rank/fuse.h"
#include "rank/vector.h"
#include "rank/vector_scan.h"

#include <math.h>

static const size_t dimensions[] = {3, 64, 256, 384, 1000, VECTOR_DIMENSION_LIMIT};

/* With most of its weight in the first dimensions, as a model's vectors have. */
static float *random_vector(size_t dimension)
{
    float *vector = NEW_ARRAY(test_arena, float, dimension);
    double squares = 0;
    for (size_t i = 0; i < dimension; i++) {
        vector[i] = ((float)test_random(2001) - 1000.5F) / sqrtf((float)i + 1);
        squares += (double)vector[i] * vector[i];
    }
    for (size_t i = 0; i < dimension; i++)
        vector[i] /= (float)sqrt(squares);
    return vector;
}

TEST_EACH(every_scanner_gives_the_plain_sum, COUNT_OF(dimensions))
{
    enum { SKETCHES = 37 };
    size_t size = vector_sketch_size(dimensions[_i]);
    int8_t *weights = NEW_ARRAY(test_arena, int8_t, size * 8);
    uint8_t *sketches = NEW_ARRAY(test_arena, uint8_t, size * SKETCHES + 1) + 1;
    for (int extreme = 0; extreme < 2; extreme++) {
        for (size_t i = 0; i < size * 8; i++)
            weights[i] = (int8_t)(extreme ? -127 : (int)test_random(255) - 127);
        for (size_t i = 0; i < size * SKETCHES; i++)
            sketches[i] = (uint8_t)(i < size ? 255 : test_random(256));
        for (const Scanner *scanner = vector_scanners; scanner->name; scanner++) {
            int32_t scores[SKETCHES];
            if (!scanner->supported())
                continue;
            scanner->scan((ScanWeights){weights, size * 8}, sketches, SKETCHES, scores);
            for (size_t n = 0; n < SKETCHES; n++) {
                int32_t sum = 0;
                for (size_t bit = 0; bit < size * 8; bit++)
                    sum += (sketches[n * size + bit / 8] >> bit % 8 & 1) * weights[bit];
                ASSERT(scores[n] == sum, "%s: %d, not %d", scanner->name, scores[n], sum);
            }
        }
    }
}

TEST_EACH(codes_keep_the_cosine, COUNT_OF(dimensions))
{
    size_t dimension = dimensions[_i];
    char *code = arena_alloc(test_arena, vector_code_size(dimension));
    const float *wanted = random_vector(dimension);
    const VectorQuery *query = vector_query(test_arena, wanted, dimension);
    for (int round = 0; round < 50; round++) {
        const float *vector = round ? random_vector(dimension) : wanted;
        double cosine = 0;
        for (size_t i = 0; i < dimension; i++)
            cosine += (double)wanted[i] * vector[i];
        vector_encode(vector, dimension, NULL, code);
        ck_assert_double_eq_tol(vector_similarity(query, code), cosine, 0.003);
    }
    vector_encode(NEW_ARRAY(test_arena, float, dimension), dimension, NULL, code);
    ck_assert(vector_similarity(query, code) == 0);
}

/* Indexes hold these bytes. */
TEST(the_encoding_is_fixed)
{
    float vector[96] = {0.6F, [90] = -0.8F};
    uint64_t sketch[2];
    vector_encode(vector, COUNT_OF(vector), sketch, arena_alloc(test_arena, vector_code_size(96)));
    ck_assert_uint_eq(sketch[0] ^ sketch[1], 6744449901862991427U);
}

TEST(fusion_prefers_what_both_measures_like)
{
    const double words[] = {8, 7, 0, 0};
    const double meaning[] = {0.1, 0.7, 0.8, 0.1};
    double fused[4];
    fuse_scores(words, meaning, 4, 0.5, fused);
    ck_assert(fused[1] <= 1 && fused[1] > fused[0] && fused[1] > fused[2]);
    ck_assert(fused[0] > fused[3] && fused[2] > fused[3] && fused[3] >= 0);
}

TEST(fusion_weighs_shares_of_the_best_and_ignores_opposites)
{
    const double words[] = {8, 2, 0};
    const double meaning[] = {-0.3, 0.2, 0.4};
    double fused[3];
    fuse_scores(words, meaning, 3, 0.25, fused);
    ck_assert_double_eq_tol(fused[0], 0.75, 1e-12);
    ck_assert_double_eq_tol(fused[1], 0.3125, 1e-12);
    ck_assert_double_eq_tol(fused[2], 0.25, 1e-12);

    const double no_words[] = {0, 0, 0};
    const double unrelated[] = {0.003, -0.5, 0};
    fuse_scores(no_words, unrelated, 3, 0.25, fused);
    ck_assert(fused[0] == 0 && fused[1] == 0 && fused[2] == 0);
}
