/* Vectors as stores keep them, and the search over them. Each has a sketch of one bit a
 * dimension, to scan, and a code of one byte a dimension, to rescore the best. The arithmetic is
 * in integers, so every processor gives the same results. */
#ifndef CTX_RANK_VECTOR_H
#define CTX_RANK_VECTOR_H

#include "base/str.h"

enum { VECTOR_DIMENSION_LIMIT = 4096 };

/* In bytes. Neither needs aligning. */
size_t vector_sketch_size(size_t dimension);
size_t vector_code_size(size_t dimension);

/* True too of a vector with no dimensions. */
bool vector_is_zero(const float *vector, size_t dimension);

/* `vector` has length 1 or 0. `sketch` may be NULL. */
void vector_encode(const float *vector, size_t dimension, void *sketch, void *code);

typedef struct VectorQuery VectorQuery;

NEVER_NULL VectorQuery *vector_query(Arena *arena, const float *vector, size_t dimension);

/* A rough score for each of `count` sketches that lie one after another; higher is nearer. The
 * nearest ten are almost always among the vector_shortlist(10) best of these. */
void vector_scan(const VectorQuery *query, const void *sketches, size_t count, int32_t *scores);
size_t vector_shortlist(size_t wanted);

/* The cosine, to about three decimals. */
double vector_similarity(const VectorQuery *query, const void *code);

#endif
