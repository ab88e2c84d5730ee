/* Query expansion. Much that bears on a topic never has the word or two that name it, so a short
 * query that finds little also looks for the words that its matches share. */
#ifndef CTX_EVIDENCE_SEARCH_SCORE_EXPANSION_H
#define CTX_EVIDENCE_SEARCH_SCORE_EXPANSION_H

#include "evidence/search/state.h"

/* Appends hits that have none of the query's terms, with a score of 0, for feedback to judge. */
bool candidates_expand(const Retrieval *retrieval, size_t depth, HitPool *pool, Error *err);

#endif
