/* Relevance feedback: relevant texts resemble each other, so a hit gains by resembling the best. */
#ifndef CTX_EVIDENCE_SEARCH_SCORE_FEEDBACK_H
#define CTX_EVIDENCE_SEARCH_SCORE_FEEDBACK_H

#include "evidence/search/hit.h"

/* Raises those of the sorted hits that resemble the best, and sorts them again. Any after the
 * first `found` come from expansion, and stay only if they resemble the best enough. */
void hits_add_feedback(Arena *arena, HitList *hits, size_t found);

#endif
