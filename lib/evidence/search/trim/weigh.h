/* How likely each passage of the chosen hits is to be part of the answer. */
#ifndef CTX_EVIDENCE_SEARCH_TRIM_WEIGH_H
#define CTX_EVIDENCE_SEARCH_TRIM_WEIGH_H

#include "evidence/search/state.h"
#include "evidence/search/trim/passage.h"

/* What is known of one passage. */
typedef struct {
    uint64_t terms; /* a bit for each of the query's first terms, if it holds it */
    double odds;    /* of being part of the answer, as a logarithm */
    size_t kept_at; /* the number of the offer that kept it, from 1; 0 if it is not */
} PassageState;

/* A hit that is being trimmed. */
typedef struct {
    Hit *hit;
    PassageList passages;
    PassageState *states; /* one for each */
} Excerpt;

typedef LIST(Excerpt) ExcerptList;

/* A passage that might be kept. */
typedef struct {
    Excerpt *excerpt;
    size_t place;
    double value; /* for each token, as a logarithm */
} Offer;

typedef LIST(Offer) OfferList;

/* Sets the odds, by words. */
void excerpts_weigh(const Retrieval *retrieval, const ExcerptList *excerpts);

#endif
