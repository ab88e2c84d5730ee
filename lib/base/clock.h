/* Times, to the second and always in UTC. */
#ifndef CTX_BASE_CLOCK_H
#define CTX_BASE_CLOCK_H

#include "base/str.h"

enum { SECONDS_PER_DAY = 24 * 60 * 60 };

/* A zeroed Time is "none", which 1970-01-01 is not. */
typedef struct {
    int64_t seconds;
    bool set;
} Time;

static inline Time time_at(int64_t seconds)
{
    return (Time){seconds, true};
}

/* Reads RFC 3339, a plain date, and the other spellings that can be read only one way, such as
 * 2026/02/01 and 1 Feb 2026. With no zone it is UTC. The caller adds the place to an error. */
bool time_parse(const char *text, Time *time, Error *err);

NEVER_NULL const char *time_format(Arena *arena, Time time);      /* 2026-02-01T09:30:00Z */
NEVER_NULL const char *time_format_date(Arena *arena, Time time); /* 2026-02-01 */

/* A number and a unit: 90s, 15m, 12h, 30d, 2w, 1y. */
bool duration_parse(const char *text, int64_t *seconds, Error *err);

/* Fills an unset `*now` from SOURCE_DATE_EPOCH, if there is one. */
bool clock_pin(Time *now, Error *err);

/* `pinned` if it is set, else the real time. */
Time clock_now(Time pinned);

/* Milliseconds from an arbitrary start, for measuring. */
double clock_ms(void);

#endif
