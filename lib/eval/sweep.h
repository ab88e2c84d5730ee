/* A suite under every combination of some settings: accuracy against tokens. */
#ifndef CTX_EVAL_SWEEP_H
#define CTX_EVAL_SWEEP_H

#include "eval/trial.h"

typedef struct {
    Strings settings; /* KEY=VALUE */
    Totals totals;
} SweepPoint;

typedef struct {
    LIST(SweepPoint) points;
    const SweepPoint *smallest; /* of fewest tokens among those where all pass, or NULL */
} Sweep;

/* Each axis is KEY=VALUE,VALUE,... The suite is left with the last settings. */
bool sweep_run(Arena *arena, Suite *suite, const TrialOptions *options, const Strings *axes,
               Sweep *sweep, Error *err);

void sweep_table(const Sweep *sweep, Buf *out);
void sweep_records(const Sweep *sweep, Buf *out);

#endif
