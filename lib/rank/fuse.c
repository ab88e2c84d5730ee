#include "rank/fuse.h"

#define MEANING_WEIGHT 0.5

void fuse_scores(const double *words, const double *meaning, size_t count, double *fused)
{
    double best_words = 0;
    double nearest = -1;
    double farthest = 1;
    for (size_t i = 0; i < count; i++) {
        best_words = words[i] > best_words ? words[i] : best_words;
        nearest = meaning[i] > nearest ? meaning[i] : nearest;
        farthest = meaning[i] < farthest ? meaning[i] : farthest;
    }
    for (size_t i = 0; i < count; i++) {
        double by_words = best_words > 0 ? words[i] / best_words : 0;
        double by_meaning = nearest > farthest ? (meaning[i] - farthest) / (nearest - farthest) : 1;
        fused[i] = (1 - MEANING_WEIGHT) * by_words + MEANING_WEIGHT * by_meaning;
    }
}
