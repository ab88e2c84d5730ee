#include "fuzz.h"

#include "stream/dropped.h"
#include "stream/instructions.h"
#include "stream/knowledge.h"
#include "stream/memory.h"
#include "stream/pack.h"
#include "stream/response.h"
#include "stream/stream.h"

/* Whatever is read as a record can be written, and read again. */
void fuzz(Arena *arena, Span bytes, Error *err)
{
    static const RecordType *const types[] = {
        &instruction_type, &example_type, &evidence_type, &tool_type, &memory_type,   &summary_type,
        &turn_type,        &dropped_type, &request_type,  &pack_type, &response_type, &verdict_type,
    };
    Stream stream = stream_new(arena);
    if (!stream_add(&stream, bytes, "input", err))
        return;
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        size_t count;
        const char *records = stream_collect(&stream, types[i], &count, err);
        Buf written = buf_new(arena);
        for (size_t n = 0; records && n < count; n++)
            record_write(&written, types[i], records + n * types[i]->size);
        Stream again = stream_new(arena);
        if (written.size && !stream_add(&again, buf_span(&written), "output", err))
            abort();
    }
}
