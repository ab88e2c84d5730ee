/* One score from words and meaning, the same way for evidence, tools and memory. */
#ifndef CTX_RANK_FUSE_H
#define CTX_RANK_FUSE_H

#include <stddef.h>

/* For each candidate: `words` is its BM25 score, 0 for no match, and `meaning` its cosine. The
 * candidates are the best by either measure. Each measure counts as a share of its best, meaning
 * with `weight` and words with the rest, so `fused` gets scores from 0 to 1. */
void fuse_scores(const double *words, const double *meaning, size_t count, double weight,
                 double *fused);

#endif
