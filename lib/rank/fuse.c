#include "rank/fuse.h"

/* Quantised vectors that have nothing in common still give a cosine of a few thousandths. */
#define COSINE_NOISE 0.01

static double highest(const double *scores, size_t count)
{
    double best = 0;
    for (size_t i = 0; i < count; i++)
        best = scores[i] > best ? scores[i] : best;
    return best;
}

void fuse_scores(const double *words, const double *meaning, size_t count, double weight,
                 double *fused)
{
    double best_words = highest(words, count);
    double nearest = highest(meaning, count);
    for (size_t i = 0; i < count; i++) {
        double by_words = words[i] > 0 ? words[i] / best_words : 0;
        double by_meaning = meaning[i] > COSINE_NOISE ? meaning[i] / nearest : 0;
        fused[i] = (1 - weight) * by_words + weight * by_meaning;
    }
}
