/* A model's opinion of the passages that are best by words. */
#ifndef CTX_EVIDENCE_SEARCH_TRIM_JUDGE_H
#define CTX_EVIDENCE_SEARCH_TRIM_JUDGE_H

#include "evidence/search/trim/weigh.h"

/* Changes the values of the sorted offers, the first of which are judged by the search's reranker
 * or else its embedder. With neither it does nothing. */
bool offers_judge(Retrieval *retrieval, const OfferList *offers, Error *err);

#endif
