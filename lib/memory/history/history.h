/* A conversation's history file: turn records or OpenAI-style messages, as lines or one array. */
#ifndef CTX_MEMORY_HISTORY_HISTORY_H
#define CTX_MEMORY_HISTORY_HISTORY_H

#include "stream/memory.h"
#include "stream/request.h"
#include "stream/turn.h"

typedef struct {
    TurnList turns;
    SummaryList summaries;
    size_t system_messages; /* left out: a history never speaks as the system */
    bool is_lines;          /* so it can be appended to */
    Request request;        /* if the file is a stream */
    bool answered;          /* and has a response */
} History;

/* Records of other kinds are passed over, but a stream's failure is an error. */
bool history_parse(Arena *arena, Span text, const char *file, History *history, Error *err);
/* Also removes the copy that a killed append left, even if the history itself is gone. */
bool history_read(Arena *arena, const char *path, bool missing_ok, History *history, Error *err);

/* Appends `turns[first]` up to, not including, `turns[end]` as turn records. */
void turns_write(Buf *out, const TurnList *turns, size_t first, size_t end);

/* Keeps other writers of the history out until the arena is freed. */
bool history_lock(Arena *arena, const char *path, Error *err);

#endif
